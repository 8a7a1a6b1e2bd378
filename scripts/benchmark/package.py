"""Times the Python package beside gensim, SciPy and the program.

Usage: package.py questions | binds | training TEXT PROGRAM

Each time is a median. TEXT is a file or a folder, of a few million words.
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import scipy.fft

import hololex


def seconds(work: Callable[[], object], repeat: int) -> float:
    return float(np.median(timeit.repeat(work, number=1, repeat=repeat)))


def show(task: str, ours: float, theirs: float) -> None:
    print(f"{task}: {1000 * ours:.2f} ms against {1000 * theirs:.2f} ms, {theirs / ours:.2f} times as fast", flush=True)


def questions(dim: int) -> None:
    words = [f"w{number}" for number in range(100_000)]
    level = hololex.Level.from_array(np.random.default_rng(0).standard_normal((len(words), dim), np.float32), words)
    keyed = level.to_gensim()
    show(
        f"the first similar at {dim}",
        seconds(lambda: level.similar("w0"), 1),
        seconds(lambda: keyed.most_similar("w0"), 1),
    )
    asked = words[::100]
    ours = np.median([seconds(partial(level.similar, word), 1) for word in asked[:200]])
    theirs = np.median([seconds(partial(keyed.most_similar, word), 1) for word in asked[:200]])
    show(f"one similar at {dim}", float(ours), float(theirs))

    # gensim has no batch, so it is asked 1,000 times. NumPy can do better with one product.
    batch = seconds(lambda: level.similar(asked), 3)
    show(f"1,000 similar at {dim}", batch, seconds(lambda: [keyed.most_similar(word) for word in asked], 1))
    units = keyed.get_normed_vectors()
    show("  beside NumPy", batch, seconds(lambda: np.argpartition(units[::100] @ units.T, -11)[:, -11:], 3))


def binds(dim: int) -> None:
    level = hololex.Level.from_array(np.eye(1, dim), ["word"])
    a, b = np.random.default_rng(0).standard_normal((2, 20_000, dim), np.float32)
    before = level.permute(np.arange(dim)).astype(int)

    def with_scipy() -> np.ndarray:
        spectra = scipy.fft.rfft(a.take(before, axis=1), workers=-1)
        spectra *= scipy.fft.rfft(b, workers=-1)
        return scipy.fft.irfft(spectra, dim, workers=-1)

    assert np.allclose(level.bind(a, b), with_scipy(), atol=1e-3)
    show(f"20,000 binds at {dim}", seconds(lambda: level.bind(a, b), 11), seconds(with_scipy, 11))


def training(text: str, program: str) -> None:
    def run(*arguments: str | Path) -> bytes:
        return subprocess.run([program, *arguments], check=True, capture_output=True).stdout

    def in_python(source: str | Path | list[list[str]]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            hololex.train(source, levels=1, output=folder, progress=False)

    def by_program(*source: str | Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            run("train", *source, "--levels", "1", "-o", folder)

    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "text.corpus")
        lines = Path(folder, "tokens.txt")
        print(hololex.prepare(text, corpus)["tokens"], "words")
        lines.write_bytes(run("dump", corpus))
        sentences = [line.split() for line in lines.read_text().splitlines()]
        for name, ours, theirs in [
            ("a corpus", partial(in_python, corpus), partial(by_program, corpus)),
            ("paths", partial(in_python, text), partial(by_program, text)),
            ("token lists", partial(in_python, sentences), partial(by_program, lines, "--tokenized")),
        ]:
            # They take turns, so that both meet the same noise.
            times = [(seconds(ours, 1), seconds(theirs, 1)) for _ in range(3)]
            show(f"training a level from {name}", *np.median(times, axis=0))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["questions"]:
            questions(300)
            questions(1024)
        case ["binds"]:
            binds(300)
            binds(1024)
        case ["training", text, program]:
            training(text, program)
        case _:
            sys.exit(__doc__)
