"""What a user would write in NumPy, SciPy or gensim. Each starts from the files in the working folder."""

import os
from pathlib import Path

import h5py
import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse, stats


def gold(name: str) -> list[list[str]]:
    return [line.split() for line in Path(os.environ["GOLD"], name).read_text().splitlines()]


def level() -> tuple[dict[str, int], np.ndarray]:
    with h5py.File("run/level-1.h5") as file:
        return {word: row for row, word in enumerate(file["vocabulary/words"].asstr()[:])}, file["memory"][:]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors).clip(1e-30))[:, None]


def similar(queries: int) -> object:
    memory = level()[1]
    return np.argpartition(memory[:queries] @ memory.T / np.sqrt(np.einsum("ij,ij->i", memory, memory)), -11)[:, -11:]


def matrix() -> None:
    with h5py.File("run/level-1.h5") as file:
        units = unit(file["memory"][:1000])
    np.savetxt(os.devnull, units @ units.T, "%.7g", ",")


def whiten() -> None:
    units = unit(level()[1])
    units -= units.mean(0)
    variance, directions = np.linalg.eigh(units.T @ units)
    np.save("c.npy", units @ (directions * variance.clip(1e-9) ** -0.35 @ directions.T))


def pos() -> object:
    rows, memory = level()
    tagged = [(rows[word], tag) for word, tag in gold("brill-tags.tsv") if word in rows]
    units, tags = unit(memory[[row for row, _ in tagged]]), np.unique([t for _, t in tagged], return_inverse=True)[1]
    prototypes = unit(np.eye(tags.max() + 1, dtype="f4")[tags].T @ units)
    return ((units @ prototypes.T).argmax(1) == tags).mean()


def types() -> object:
    rows, memory = level()
    known = [row for row in gold("pmb-supertags.tsv") if len(row) == 3 and row[0] in rows]
    words, kinds, counts = zip(*known, strict=True)
    (names, down), across = np.unique(words, return_inverse=True), np.unique(kinds, return_inverse=True)[1]
    profiles = unit(sparse.coo_matrix((np.array(counts, "f4"), (down, across))).toarray())
    units, upper = unit(memory[[rows[name] for name in names]]), np.triu_indices(len(names), 1)
    return stats.spearmanr((units @ units.T)[upper], (profiles @ profiles.T)[upper])


def similarity() -> object:
    rows, memory = level()
    pairs = [row for row in gold("SimLex-999.txt")[1:] if row[0] in rows and row[1] in rows]
    first, second = (unit(memory[[rows[pair[side]] for pair in pairs]]) for side in (0, 1))
    return stats.spearmanr((first * second).sum(1), [float(pair[3]) for pair in pairs])


def analogy() -> None:
    rows, memory = level()
    questions = [[rows.get(word.lower(), -1) for word in row] for row in gold("questions-words.txt") if len(row) == 4]
    units, known = unit(memory), np.array([row for row in questions if min(row) >= 0])
    for a, b, c, _ in (known[first : first + 1000].T for first in range(0, len(known), 1000)):
        ((units[b] - units[a] + units[c]) @ units.T).argmax(1)


def save(binary: bool = False) -> None:
    rows, memory = level()
    with h5py.File("run/level-1.h5") as file:
        count = (file["vocabulary/counts"][:] >= (1 if binary else 100)).sum()
    vectors = KeyedVectors(memory.shape[1])
    vectors.add_vectors(list(rows)[:count], memory[:count])
    vectors.save_word2vec_format("peer.out", binary=binary)


def load(path: str) -> object:
    return KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))


def search() -> object:
    """Two sparse products on the stored factors, which is quicker than one on the vectors themselves."""
    with h5py.File("s.h5") as file:
        ids, places = file["lists/features"][:], file["features/places"][:]
        holds = sparse.csr_matrix((file["features/weights"][:][ids], ids, file["lists/starts"][:]))
        starts = np.arange(0, places.size + 1, places.shape[1])
        index = sparse.csr_matrix((file["features/signs"][:].ravel(), places.ravel(), starts))
        products = holds @ (index @ (holds[7] @ index).toarray().ravel())
        return np.argpartition(products / file["lists/norms"][:].clip(1e-30), -11)
