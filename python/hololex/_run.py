"""Text, training and runs."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._evaluation import compare_levels, evaluate, evaluate_all, report
from ._level import Level
from ._values import Path, Row, keywords, source_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import Preparing, Training

    Text = Path | Iterable[Path] | Iterable[Iterable[str]]
    Progress = bool | Callable[[str, int, int], object]


class Run:
    """Levels that were trained on each other. `run[2]` is level 2, which is read when it is first used.

    `notes` has what the program would have logged about its training, such as how many words were new.

    >>> run.levels, run[-1] is run[2]
    ([0, 1, 2], True)
    """

    def __init__(self, native: _native.Run) -> None:
        if not isinstance(native, _native.Run):
            raise TypeError("use hololex.load for a run's folder")
        self._native = native
        self.notes: list[str] = []
        self._loaded: dict[int, Level] = {}

    @property
    def levels(self) -> list[int]:
        """The numbers of its levels."""
        return self._native.numbers()

    def __getitem__(self, number: int) -> Level:
        if number < 0:
            number = self.levels[number]
        if number not in self.levels:
            raise IndexError(f"the run has the levels {self.levels}, not {number}")
        if number not in self._loaded:
            self._loaded[number] = Level(self._native.level(number))
        return self._loaded[number]

    def __iter__(self) -> Iterator[Level]:
        return (self[number] for number in self.levels)

    def __len__(self) -> int:
        return len(self.levels)

    def __repr__(self) -> str:
        return f"<hololex run: levels {self.levels}>"

    def add(self, text: Text, **options: Any) -> Run:
        """A new run that has also read `text`. The options are those of `train`, but the model stays as it is.

        >>> "owls" in run.add([["owls", "fly"]])[1]
        True
        """
        return train(text, continue_=self, **options)

    def forget(self, text: Text, **options: Any) -> Run:
        """A new run without `text`, which this one has read. Only the first trained level can forget.

        >>> "squirrels" in run.forget([["squirrels", "live", "in", "trees"]], levels=1)[1]
        False
        """
        return train(text, continue_=self, forget=True, **options)

    def evaluate(self, name: str, gold: Any = None, **options: Any) -> list[Row]:
        """Each level's result in one evaluation: see `hololex.evaluate`."""
        return evaluate(self, name, gold, **options)

    def compare_levels(self, name: str, gold: Any = None, **options: Any) -> list[Row]:
        """Evaluates as `evaluate` does, and gives the paired tests between each level and the one below it.

        >>> tags = {"eagles": "N", "birds": "N", "squirrels": "N", "soar": "V", "fly": "V", "live": "V"}
        >>> list(run.compare_levels("pos", tags, min_count=1)[0])
        ['lower', 'upper', 'measure', 'over', 'n', 'difference', 'p']
        """
        return compare_levels(self, name, gold, options)

    def evaluate_all(self, gold: Path | None = None, **options: Any) -> list[Row]:
        """Each level's main score in every evaluation: see `hololex.evaluate_all`."""
        return evaluate_all(self, gold, **options)

    def report(self, output: Path = "report.html", **options: Any) -> Row:
        """Writes one page of the results that are saved in its folder: see `hololex.report`."""
        return report(self, output, **options)


def load(path: Path) -> Any:
    """The `Level` in a file, or the `Run` in a folder."""
    return Run(_native.Run.open(path)) if os.path.isdir(path) else Level(_native.Level.open(path))


class _ProgressLine:
    """A line on standard error that is rewritten in place, as notebooks allow too. A short job shows none."""

    def __init__(self) -> None:
        self.due = time.monotonic() + 1
        self.shown = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        line = f"{stage}: {100 * done // max(total, 1)}%"
        if time.monotonic() >= self.due and line != self.shown:
            self.show(line)
            self.due = time.monotonic() + 0.25

    def show(self, line: str) -> None:
        print(f"\r{line:{len(self.shown)}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.shown = line


def train(text: Text, *, progress: Progress = True, **options: Unpack[Training]) -> Run:
    """Trains a run on paths (text, or one corpus file) or on any iterable of token lists, which is read once.

    The options are those of `hololex train`, with `_` for `-`: `model`, `levels`, `dim`, `seed`, `window`, `min_count`
    and so on. `from_` takes a `Level`, `continue_` a `Run`, and `stop_words`, `vocabulary` and `keep` take words.
    The run stays in memory, unless `output` names a folder, where it also resumes after Ctrl-C.

    `progress` may be false, or a function of the stage's name, the tokens read and their total.

    >>> beagle = hololex.train([["we", "left", "New York"]], model="beagle", dim=256)
    >>> "New York" in beagle[1]
    True
    """
    line = _ProgressLine()
    listener = line if progress is True else progress
    notes: list[str] = []

    def advance(first: int, last: int, done: int, total: int) -> None:
        if listener:
            listener(f"level {first}" if first == last else f"levels {first} to {last}", done, total)

    try:
        run = Run(_native.train(source_of(text), keywords(options), advance, notes.append))
    finally:
        if line.shown:
            line.show("")
    run.notes = notes
    return run


def prepare(text: Text, output: Path, **options: Unpack[Preparing]) -> Row:
    """Writes a corpus file, to train on many times, and gives the summary. `text` is as for `train`.

    >>> hololex.prepare(sentences, "birds.corpus")["tokens"]
    16
    >>> hololex.train("birds.corpus", levels=1, dim=512)[1].digest == level.digest
    True
    """
    return _native.prepare(source_of(text), output, keywords(options))


def words(text: str, *, language: str | None = None, keep_case: bool = False) -> list[str]:
    """The words of `text`, as a corpus would hold them.

    >>> hololex.words("She didn't half-believe it.")
    ['she', "didn't", 'half', 'believe', 'it']
    """
    return _native.words(text, {"language": language, "keep_case": keep_case})
