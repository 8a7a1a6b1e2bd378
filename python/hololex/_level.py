"""A level: its tables, its questions and its algebra."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from . import _native
from ._evaluation import evaluate
from ._values import Answer, Path, Row, keywords, listed, only, ranked, table, zipped

# NumPy is imported only where it is used, so that the program starts without it.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from ._options import Asking

    Floats = NDArray[np.float32]
    Sequences = str | Iterable[str | Iterable[str | None]]


class Match(NamedTuple):
    """A word, and the cosine of its vector with the question's."""

    word: str
    cosine: float


class Filler(NamedTuple):
    """A word, and its estimated share of the times that a blank was filled."""

    word: str
    share: float


def _constant(values: Any, dtype: str) -> Any:
    import numpy as np

    array = np.array(values, dtype)
    array.flags.writeable = False
    return array


def _shaped(rows: Floats, *given: Any) -> Floats:
    """`rows`, or the only one if each argument was a single vector."""
    import numpy as np

    return rows[0] if all(np.ndim(vectors) == 1 for vectors in given) else rows


def _lists(asked: str | Iterable[str], ask: Any, kind: Any = Match) -> Any:
    """The list for one question, or the table for many."""
    questions = listed(asked)
    answers: list[Answer] = ask(questions)
    if isinstance(asked, str):
        return [kind(**match) for match in only(answers)]
    return ranked(({"query": question} for question in questions), answers, kind._fields[1])


class Level:
    """A vector for each word, in memory. `hololex.load`, a `Run` and the `from_` methods give one.

    A question about one item raises `KeyError` for a word that the level lacks. A question about many gives a list of
    dicts for `pandas.DataFrame`, where such a word spoils only its own row, and is named under `missing`.

    Most questions take `table` (which vectors to compare), `min_count` (answer only with words this frequent) and
    `unseen` (give an unknown word a vector from its spelling).

    >>> level["eagles"].shape, level[["eagles", "birds"]].shape, "owls" in level
    ((512,), (2, 512), False)
    """

    def __init__(self, native: _native.Level) -> None:
        if not isinstance(native, _native.Level):
            raise TypeError("use hololex.load for a level's file, or Level.from_array for an array")
        self._native = native

    @classmethod
    def from_array(cls, vectors: ArrayLike, words: Iterable[str], **options: Any) -> Level:
        """A level with a copy of `vectors`, a row for each of `words`.

        Options: `counts`, or a `corpus` file to count in; `seed`; `keep_first`; `fold_case`.

        >>> hololex.Level.from_array([[1, 0], [0, 2]], ["sun", "moon"]).cosine("sun", "moon")
        0.0
        """
        return cls(_native.Level.from_array(vectors, listed(words), keywords(options)))

    @classmethod
    def from_file(cls, path: Path, **options: Any) -> Level:
        """Imports word2vec, GloVe, CSV or .npy, with the options of `hololex import`."""
        return cls(_native.Level.from_file(path, keywords(options)))

    @classmethod
    def from_gensim(cls, vectors: Any, **options: Any) -> Level:
        """A level from gensim's `KeyedVectors`, with the options of `from_array`.

        Their counts are left behind, since gensim makes some up for a file that has none. Give `counts` if you have them.
        """
        return cls.from_array(vectors.vectors, vectors.index_to_key, **options)

    def to_gensim(self) -> Any:
        """A copy of the memory vectors as gensim's `KeyedVectors`, without `<unk>` and words that never occurred.

        >>> level.to_gensim().most_similar("eagles")[0][0]
        'birds'
        """
        from gensim.models import KeyedVectors

        rows = self._native.usable_rows(1)
        vectors = KeyedVectors(self.dim)
        vectors.add_vectors([self.words[row] for row in rows], self.memory[rows])
        if self.settings["counted"]:
            vectors.expandos["count"] = self.counts[rows]
        return vectors

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes the level's file, which the program reads too.

        >>> level.save("saved.h5")
        >>> hololex.load("saved.h5").digest == level.digest
        True
        """
        self._native.save(path, overwrite)

    def export(self, path: Path, *, overwrite: bool = False, **options: Any) -> None:
        """Writes the vectors for other tools. Options: `format`, `table`, `min_count`, `unit`, `skip_unfit`."""
        self._native.export(path, overwrite, keywords(options))

    @cached_property
    def words(self) -> list[str]:
        """The word of each row of the tables."""
        return self._native.words()

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurred, or zeros if that is not known."""
        return _constant(self._native.counts(), "int64")

    @cached_property
    def memory(self) -> Floats:
        """The memory vectors, words × dim. Like the other tables, it is a read-only view and no copy."""
        return self._native.table("memory")

    @property
    def environment(self) -> Floats | None:
        """The vectors that the level was built from, if it was trained."""
        return self._native.table("environment")

    @property
    def order(self) -> Floats | None:
        """The order information, where `memory` is not that alone."""
        return self._native.table("order")

    @property
    def context(self) -> Floats | None:
        """BEAGLE's context information."""
        return self._native.table("context")

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return self.memory.shape[1]

    @property
    def settings(self) -> Row:
        """How the level was made."""
        return self._native.settings()

    @property
    def history(self) -> list[Row]:
        """The texts that it has learned and forgotten."""
        return self._native.history()

    @property
    def digest(self) -> str:
        """The digest of the memory vectors. Equal digests mean equal bits."""
        return self._native.digest()

    def index(self, word: str) -> int:
        """The row of `word`, under the level's rules for case and spelling."""
        return self._native.row(word)

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        return self.memory[self.index(words) if isinstance(words, str) else [self.index(w) for w in listed(words)]]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._native.has(word)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.memory)

    def __repr__(self) -> str:
        return f"<hololex level {self.settings['level']}: {self.settings['model']}, {len(self)} words × {self.dim}>"

    @overload
    def similar(self, words: str, n: int = 10, **options: Unpack[Asking]) -> list[Match]: ...  # type: ignore[overload-overlap]
    @overload
    def similar(self, words: Iterable[str], n: int = 10, **options: Unpack[Asking]) -> list[Row]: ...
    def similar(self, words: Any, n: int = 10, **options: Any) -> Any:
        """The `n` words with the most similar vectors.

        >>> [(row["query"], row["word"], row["missing"]) for row in level.similar(["eagles", "owls"], n=1)]
        [('eagles', 'birds', None), ('owls', None, 'owls')]
        """
        return _lists(words, lambda asked: self._native.similar(asked, keywords(options, n=n)))

    def nearest(self, vectors: ArrayLike, n: int = 10, **options: Unpack[Asking]) -> Any:
        """As `similar`, for a vector or rows of vectors.

        >>> level.nearest(level["soar"], n=1)[0].word
        'soar'
        """
        import numpy as np

        answers = self._native.nearest(vectors, keywords(options, n=n))
        if np.ndim(vectors) == 1:
            return [Match(**match) for match in only(answers)]
        return ranked(({"query": row} for row in range(len(answers))), answers)

    @overload
    def cosine(self, first: str, second: str, **options: Unpack[Asking]) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def cosine(self, first: Iterable[str], second: Iterable[str], **options: Unpack[Asking]) -> list[Row]: ...
    def cosine(self, first: Any, second: Any, **options: Any) -> Any:
        """The cosine of two words, or of each pair from two lists. One word goes with each word of a list.

        >>> level.cosine("eagles", "birds") > level.cosine("eagles", "trees")
        True
        >>> list(level.cosine("eagles", ["birds", "trees"])[0])
        ['word1', 'word2', 'cosine', 'missing']
        """
        pairs = zipped(first, second)
        answers = self._native.cosine(pairs, keywords(options))
        if isinstance(first, str) and isinstance(second, str):
            return only(answers)
        named = [({"cosine": cosine}, missing, message) for cosine, missing, message in answers]
        return table(({"word1": a, "word2": b} for a, b in pairs), named, [])

    def fluency(self, responses: Iterable[str], **options: Unpack[Asking]) -> list[Row]:
        """The cosine of each response of one participant, from the second on, with the one before it.

        >>> [row["word2"] for row in level.fluency(["eagles", "birds", "squirrels"])]
        ['birds', 'squirrels']
        """
        words = listed(responses)
        return self.cosine(words[:-1], words[1:], **options)

    def matrix(self, words: Iterable[str], **options: Unpack[Asking]) -> Floats:
        """The cosine of each of `words` with each. A word that the level lacks has NaN.

        >>> level.matrix(["eagles", "owls"]).round(2).tolist()
        [[1.0, nan], [nan, nan]]
        """
        return self._native.matrix(listed(words), keywords(options))

    def analogy(
        self, a: Iterable[str], b: Iterable[str], c: Iterable[str], n: int = 10, **options: Unpack[Asking]
    ) -> Any:
        """The `n` words that best end "a is to b as c is to …". Each of the three is a word or a list."""
        terms = zipped(a, b, c)
        answers = self._native.analogy(terms, keywords(options, n=n))
        if all(isinstance(term, str) for term in (a, b, c)):
            return [Match(**match) for match in only(answers)]
        return ranked((dict(zip("abc", words, strict=True)) for words in terms), answers)

    def cloze(
        self,
        sentences: str | Iterable[str],
        n: int = 10,
        *,
        by: Literal["cosine", "frequency"] = "cosine",
        allow_unknown: bool = False,
        min_count: int = 1,
    ) -> Any:
        """The `n` words that fill the blank: those most typical of it or, `by="frequency"`, most often in it.

        >>> level.cloze("squirrels _ in trees", n=1)[0].word
        'live'
        """
        options = {"n": n, "by": by, "allow_unknown": allow_unknown, "min_count": min_count}
        return _lists(sentences, lambda asked: self._native.cloze(asked, options), Match if by == "cosine" else Filler)

    def before(self, words: str | Iterable[str], n: int = 10, *, min_count: int = 1) -> Any:
        """The `n` words that most often come just before a word.

        >>> level.before("live", n=1)[0].word
        'squirrels'
        """
        return _lists(words, lambda asked: self._native.beside(asked, False, {"n": n, "min_count": min_count}))

    def after(self, words: str | Iterable[str], n: int = 10, *, min_count: int = 1) -> Any:
        """The `n` words that most often come just after a word."""
        return _lists(words, lambda asked: self._native.beside(asked, True, {"n": n, "min_count": min_count}))

    def score(
        self,
        texts: str | Iterable[str],
        *,
        side: Literal["both", "left"] = "both",
        rows: Literal["sentences", "words"] = "sentences",
        allow_unknown: bool = False,
    ) -> list[Row]:
        """How well each text fits the level: its `score`, and under `words` each word's `cosine`, `rank` and `score`.

        With `rows="words"`, the items are the words or regions of one running text. A text with a word that the level
        lacks has no score.

        >>> good, bad = level.score(["squirrels live in trees", "trees in live squirrels"])
        >>> good["score"] > bad["score"], good["words"][1]["rank"]
        (True, 1)
        """
        asked = listed(texts)
        scored = self._native.score(asked, {"side": side, "rows": rows, "allow_unknown": allow_unknown})
        return [
            {"text": text, **row, "missing": " ".join(lack["word"] for lack in row["missing"]) or None}
            for text, row in zip(asked, scored, strict=True)
        ]

    def measures(self, words: str | Iterable[str] | None = None, n: int = 20, **options: Unpack[Asking]) -> list[Row]:
        """For each word, or for all: its count, its vector's length, and the mean cosine of its `n` neighbours.

        >>> level.measures("trees")[0]["count"]
        3
        """
        if words is None:
            words = [self.words[row] for row in self._native.usable_rows(options.get("min_count", 1))]
        asked = listed(words)
        answers = self._native.measures(asked, keywords(options, n=n))
        if isinstance(words, str):
            only(answers)
        return table(({"word": word} for word in asked), answers, ["count", "length", "density"])

    def compare(self, other: Level, words: str | Iterable[str] | None = None, **options: Any) -> list[Row]:
        """How the use of each word differs in `other`, a level of the same model and seed on another corpus.

        By default it lists all words that can be judged, the most different first. Options: `min_count`, `threshold`,
        `neighbours`.
        """
        given = None if words is None else listed(words)
        asked, answers = self._native.compare(getattr(other, "_native", other), given, keywords(options))
        if isinstance(words, str):
            only(answers)
        fields = ["count_a", "count_b", "cosine", "z", "p", "flagged", "neighbours_a", "neighbours_b"]
        return table(({"word": word} for word in asked), answers, fields)

    def evaluate(self, name: str, gold: Any = None, **options: Any) -> Row:
        """This level's result in one evaluation: see `hololex.evaluate`."""
        return evaluate(self, name, gold, **options)[0]

    @cached_property
    def placeholder(self) -> Floats:
        """Φ, which stands for a word in its own n-grams."""
        return _constant(self._native.placeholder(), "float32")

    def bind(self, left: ArrayLike, right: ArrayLike) -> Floats:
        """`(P_before left) * right`. Each is a vector or rows of vectors, and a single one goes with each row.

        >>> eagles, soar = level.environment[[level.index("eagles"), level.index("soar")]]
        >>> bound = level.bind(eagles, soar)
        >>> level.nearest(level.unbind(bound, eagles), n=1, table="environment")[0].word
        'soar'
        """
        return _shaped(self._native.convolve(left, right, None), left, right)

    def unbind(self, bound: ArrayLike, known: ArrayLike, *, wanted: Literal["left", "right"] = "right") -> Floats:
        """An estimate of what `bound` holds to the right of `known` or, with `wanted="left"`, to its left.

        >>> before = level.unbind(level["live"], level.placeholder, wanted="left")
        >>> level.nearest(before, n=1, table="environment")[0].word
        'squirrels'
        """
        return _shaped(self._native.convolve(bound, known, wanted or ""), bound, known)

    def permute(
        self, vectors: ArrayLike, permutation: Literal["before", "group"] = "before", *, inverse: bool = False
    ) -> Floats:
        """`P_before` or `P_group`, or its inverse, of a vector or rows of vectors.

        >>> bool((level.permute(level.permute(level["soar"]), inverse=True) == level["soar"]).all())
        True
        """
        import numpy as np

        array = np.asarray(vectors, np.float32)
        if array.shape[-1:] != (self.dim,):
            raise ValueError(f"the level's vectors have {self.dim} values, and these have the shape {array.shape}")
        return array.take(self._native.permutation(permutation, inverse), axis=-1)

    def ngram(self, sequences: Sequences) -> Floats:
        """The words' environment vectors, bound from left to right. `_` stands for the placeholder.

        A string is one sequence. A list is many, each a string or a list of tokens with `None` for the blank.

        >>> level.ngram("eagles _").shape, level.ngram([["eagles", None], "birds fly over"]).shape
        ((512,), (2, 512))
        """
        return self._encode(sequences, whole=True)

    def encode(self, sequences: Sequences) -> Floats:
        """The sum of a sequence's n-grams, for sequences as in `ngram`.

        With a blank, that is what training adds to a word in its place. Without, it has every run of `min_n` to
        `max_n` words.

        >>> level.nearest(level.encode("squirrels _ in trees"), n=1)[0].word
        'live'
        """
        return self._encode(sequences, whole=False)

    def _encode(self, sequences: Sequences, whole: bool) -> Floats:
        rows = self._native.encode([item if isinstance(item, str) else list(item) for item in listed(sequences)], whole)
        return rows[0] if isinstance(sequences, str) else rows


def combine(levels: Iterable[Level], **options: Any) -> Level:
    """One level from several, with the words of the first. Options: `weights`, `root`, `centre`, `whiten`, `reduce`.

    >>> hololex.combine([run[1], run[2]], weights=[2, 1]).dim
    512
    """
    return Level(_native.combine([getattr(level, "_native", level) for level in levels], keywords(options)))
