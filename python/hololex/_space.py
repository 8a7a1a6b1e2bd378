"""Utterance spaces: words and constructions in one vector."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._values import Path, Row, keywords, listed, source_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._level import Floats
    from ._options import Attending, Indexing


class _Sentence(NamedTuple):
    text: str
    words: list[tuple[str, str, str, str, str, int | None, str]]
    id: str
    document: str | None
    facts: list[tuple[str, str]]


def _is_spacy(item: object) -> bool:
    return hasattr(item, "sents")


def _parse(span: Any) -> list[tuple[str, str, str, str, str, int | None, str]]:
    """The words of a spaCy span. spaCy makes tokens of line breaks too, and those are no words."""
    tokens = [token for token in span if not token.is_space]
    places = {token.i: place for place, token in enumerate(tokens)}
    return [(t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), places.get(t.head.i), t.dep_) for t in tokens]


def _sentences(document: Any) -> Iterator[_Sentence]:
    """The sentences of a spaCy document or span, of such a one with a dict of facts, or of a dict with a `text`."""
    given: Mapping[str, Any] = {}
    if isinstance(document, tuple) and len(document) == 2:
        document, given = document
    if _is_spacy(document):
        is_divided = document.doc is document and document.has_annotation("SENT_START")
        parses = [(span.text, _parse(span)) for span in (document.sents if is_divided else [document])]
        parses = [(" ".join(text.split()), words) for text, words in parses if words]
    elif isinstance(document, Mapping) and "text" in document:
        given = document
        parses = [(document["text"], [])]
    else:
        raise TypeError(f"expected a spaCy document or a dict with a 'text', not {type(document).__name__}")
    # pandas has NaN for an empty cell, and that differs from itself.
    known = {str(key): str(value) for key, value in given.items() if value is not None and value == value}
    name = known.get("id", "")
    facts = [fact for fact in known.items() if fact[0] not in ("id", "text")]
    for place, (text, words) in enumerate(parses):
        own_name = f"{name}.{place + 1}" if name and len(parses) > 1 else name
        yield _Sentence(text, words, own_name, None if place else name, [] if place else facts)


def _query(query: Any) -> Any:
    if isinstance(query, str):
        return query
    return list(_sentences(query)) if _is_spacy(query) else operator.index(query)


class Space:
    """A vector for each utterance. `hololex.index` and `Space.load` give one.

    A query is a text, a spaCy document, or the row of a stored utterance. `families` and `without` choose families
    of features, as in "words,roles".

    >>> space = hololex.index([{"text": "The owl slept."}, {"text": "We could not leave.", "id": "b"}])
    >>> len(space), space[1]["id"], space.search("an owl", n=1)[0]["text"]
    (2, 'b', 'The owl slept.')
    """

    def __init__(self, native: _native.Space, summary: str = "") -> None:
        if not isinstance(native, _native.Space):
            raise TypeError("use Space.load for a space's file")
        self._native = native
        self.summary = summary

    @classmethod
    def load(cls, path: Path) -> Space:
        """The space in a file."""
        return cls(_native.Space.open(path))

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes the space's file, which the program reads too."""
        self._native.save(path, overwrite)

    def __len__(self) -> int:
        return self._native.rows()

    def __getitem__(self, row: int) -> Row:
        return dict(zip(["id", "text", "features"], self._native.stored(range(len(self))[row]), strict=True))

    def __repr__(self) -> str:
        return f"<hololex space: {len(self)} utterances>"

    def overview(self) -> Row:
        """Its size and its families."""
        return self._native.overview()

    def features(self, start: str = "") -> list[Row]:
        """The features whose names begin with `start`, the most frequent first."""
        return self._native.features(start)

    def vectors(self, *, normalize: bool = False, **options: Unpack[Attending]) -> Floats:
        """The utterances' vectors, a row for each."""
        return self._native.vectors(normalize, keywords(options))

    def search(
        self,
        queries: Any = (),
        n: int = 10,
        *,
        features: Iterable[str] = (),
        rank_all: bool = False,
        **options: Unpack[Attending],
    ) -> list[Row]:
        """The `n` utterances nearest to each query, among those with all `features`. With no query, those are it."""
        is_one = _is_spacy(queries) or not isinstance(queries, Iterable)
        asked = [_query(query) for query in ([queries] if is_one else listed(queries))]
        answers = self._native.search(asked, keywords(options, n=n, features=listed(features), rank_all=rank_all))
        return [
            {"query": answer["query"], "rank": rank, **hit}
            for answer in answers
            for rank, hit in enumerate(answer["hits"], 1)
        ]

    def explain(self, *queries: Any, **options: Unpack[Attending]) -> Row:
        """The features that can be read from the vector of one utterance, or that two share."""
        return self._native.explain([_query(query) for query in queries], keywords(options))

    def recovery(self, dims: Iterable[int] = (), sample: int = 1000) -> list[Row]:
        """How well features can be read back from a `sample` of vectors, at each of `dims`."""
        return self._native.recovery(list(dims), sample)

    def ablate(self, labels: Iterable[str | None] | None = None, **options: Any) -> Row:
        """What each family is worth in telling `labels`, one for each utterance, or the fact `by_fact`, or the files.

        Options: `base`, `test`, `folds`, `independent`, `seed`, `merge_labels`.
        """
        return self._native.ablate(keywords(options, labels=labels))


def index(text: Any, **options: Unpack[Indexing]) -> Space:
    """Makes a `Space`, with the options of `hololex utterances index`.

    `text` is paths, or an iterable of documents. A document is spaCy's, whose parse gives roles, tense and negation;
    or that with a dict of facts, as from `nlp.pipe(..., as_tuples=True)`; or a dict with one sentence under `text`,
    and facts beside it. The fact `id` names a document.
    """
    source = source_of([text] if _is_spacy(text) else text)
    if not isinstance(source, list):
        source = (sentence for document in source for sentence in _sentences(document))
    return Space(*_native.Space.index(source, keywords(options)))
