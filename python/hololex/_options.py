"""The keyword arguments, for type checkers and editors. Each is the program's option of that name."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from ._level import Level
from ._run import Run
from ._values import Path


class Asking(TypedDict, total=False):
    table: Literal["memory", "environment", "order", "context"]
    min_count: int
    unseen: bool


class Reading(TypedDict, total=False):
    format: str
    text_column: str
    speakers: Iterable[str]
    sentences: Literal["auto", "prose", "lines"]
    encoding: str
    language: str


class Preparing(Reading, total=False):
    keep_case: bool
    tokenized: bool
    word_list: Path
    lengths: bool
    max_words: int
    min_count: int
    keep: Iterable[str]
    vocabulary: Iterable[str]


class Training(Preparing, total=False):
    model: Literal["hhm", "beagle", "ri"]
    levels: int
    dim: int
    seed: int
    window: int | Literal["sentence"]
    min_n: int
    max_n: int
    open: bool
    boundaries: bool
    information: Literal["order", "context", "both", "direction"]
    stop_words: Iterable[str]
    stop_top: int
    nonzeros: int
    frequency_weight: float
    distance_weight: float
    spelling: float
    engine: Literal["auto", "fftw", "lanes"]
    from_: Level
    continue_: Run
    forget: bool
    online: bool
    snapshots: Iterable[int]
    output: Path
    overwrite: bool
    checkpoint_every: float


class Attending(TypedDict, total=False):
    families: str
    without: str


class Indexing(Reading, Attending, total=False):
    unit: Literal["sentence", "passage", "document"]
    weights: Iterable[str]
    tags: str
    facts: Iterable[str]
    word_lists: Path
    patterns: Path
    dense: Level
    word_classes: Level
    clusters: int
    dim: int
    nonzeros: int
    seed: int
