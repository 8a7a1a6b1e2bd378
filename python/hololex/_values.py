"""Arguments that may be one item or many, and answers as the rows of a table."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

Path: TypeAlias = "str | os.PathLike[str]"
Row: TypeAlias = dict[str, Any]
# What was found or None, the words that the level lacks, and the message about those.
Answer: TypeAlias = tuple[Any, list[str], str]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def listed(items: Any) -> list[Any]:
    """A string as a list of one, and anything else as the list of its items."""
    if hasattr(items, "columns"):
        raise TypeError("give one column of the table, not all of it")
    return [items] if isinstance(items, str) else list(items)


def zipped(*columns: str | Iterable[str]) -> list[tuple[str, ...]]:
    """The rows of columns of one length. A string stands for a column that repeats it."""
    lists = [listed(column) for column in columns]
    lengths = {len(items) for items, column in zip(lists, columns, strict=True) if not isinstance(column, str)}
    if len(lengths) > 1:
        raise ValueError(f"the lists have different lengths: {sorted(lengths)}")
    length = lengths.pop() if lengths else 1
    return list(zip(*(items * length if len(items) == 1 else items for items in lists), strict=True))


def source_of(source: Any) -> list[Any] | Iterator[Any]:
    """A list of paths, or else an iterator of values."""
    if is_path(source):
        return [source]
    items = iter(source)
    first = list(itertools.islice(items, 1))
    if first and is_path(first[0]):
        return [*first, *items]
    return itertools.chain(first, items)


def keywords(options: Mapping[str, Any], **more: Any) -> dict[str, Any]:
    """A dict for the native module to use up, with this package's objects unwrapped and its collections as lists."""

    def plain(value: Any) -> Any:
        if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not hasattr(value, "_native"):
            return list(value)
        return getattr(value, "_native", value)

    return {name: plain(value) for name, value in {**options, **more}.items()}


def only(answers: list[Answer]) -> Any:
    """The answer to a single question, which must have one."""
    found, missing, message = answers[0]
    if missing:
        raise KeyError(message)
    return found


def table(questions: Iterable[Row], answers: list[Answer], fields: Iterable[str]) -> list[Row]:
    """A row for each question, with the `fields` of its answer. One with no answer names its missing words."""
    empty = dict.fromkeys(fields)
    return [
        {**question, **(found or empty), "missing": " ".join(missing) or None}
        for question, (found, missing, _) in zip(questions, answers, strict=True)
    ]


def ranked(questions: Iterable[Row], answers: list[Answer], value: str = "cosine") -> list[Row]:
    """A row for each word of each question's list. A question with no list keeps one row."""
    rows = []
    for question, (found, missing, _) in zip(questions, answers, strict=True):
        for rank, match in enumerate(found or [], 1):
            rows.append({**question, "rank": rank, **match, "missing": None})
        if not found:
            rows.append({**question, "rank": None, "word": None, value: None, "missing": " ".join(missing) or None})
    return rows
