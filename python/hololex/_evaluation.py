"""The evaluations, and the report of their results."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._values import Path, Row, is_path, keywords, listed


def evaluate(models: Any, name: str, gold: Any = None, **options: Any) -> list[Row]:
    """Scores a level, a run or a list of them, on the words that all have. Gives the program's JSON for each level.

    `gold` is a file, as for `hololex eval`, or rows: a list, a dict, or a DataFrame with just these columns.

    | name          | a row of gold data         | options
    | pos           | word, tag                  | min_count
    | pairs         | word, tag; or no data      | count, min_count, below
    | types         | word, type, count          | min_count
    | similarity    | word, word, rating         |
    | analogy       | a, b, c, answer            | max_words
    | choice        | cue, answer, [distractors] |
    | minimal-pairs | good sentence, bad one     |
    | order         | sentence                   | by="resonance", exhaustive, beam
    | order         | sentence                   | corpus (a file) or exemplars (sentences), hold_out, min_count,
    | sentence      | sentence; or no data       |   exponent, positions, samples, sample_size, seed, exhaustive, beam

    A file also takes `columns`, and a treebank `xpos`. `save=True` stores each result beside its level, for `report`.

    >>> tags = {"eagles": "N", "birds": "N", "squirrels": "N", "soar": "V", "fly": "V", "live": "V"}
    >>> [(result["level"], result["words"]) for result in hololex.evaluate(run, "pos", tags, min_count=1)]
    [(0, 6), (1, 6), (2, 6)]
    """
    runs = _runs(models)
    results = _native.evaluate(name, runs, _rows(gold), keywords(options), False)
    return [{"run": run, **result} if len(runs) > 1 else result for run, result in results]


def compare_levels(run: Any, name: str, gold: Any, options: Row) -> list[Row]:
    return _native.evaluate(name, _runs(run), _rows(gold), keywords(options), True)


def evaluate_all(
    models: Any, gold: Path | None = None, *, corpus: Path | None = None, only: str | Iterable[str] = ()
) -> list[Row]:
    """Runs every evaluation, or `only` some, on the published files in the folder `gold`. Gives the main scores.

    `models` are as for `evaluate`, and a run's snapshots are scored too. Each whole result is saved beside its level, if
    that has a file. `corpus` is the file that exemplars come from, if not the run's own.

    An evaluation whose data is not there is skipped with a warning. One that fails raises `ValueError`, after the others.
    """
    options = {"gold": gold, "corpus": corpus, "only": listed(only)}
    results, skipped, failed = _native.evaluate_all(_runs(models), options)
    for task in skipped:
        warnings.warn(f"skipped {task}", stacklevel=2)
    if failed:
        raise ValueError("\n  ".join(["these evaluations failed:", *failed]))
    for result in results:
        score = result.pop("score") or dict.fromkeys(["measure", "value", "interval", "items"])
        result.update(score, gold=result["gold"]["name"])
    return results


def report(runs: Any, output: Path = "report.html", *, words: Any = None, **options: Any) -> Row:
    """Writes one page of the results that are saved in the folders of a run, or of a list of runs.

    Gives the `scores` and the paper's `findings`, each a list of rows, and the results that were `left_out`.
    `words` are mapped in place of the commonest: a file, a list, or rows of a word and its group.
    Options: `figures` (their folder), and `columns` for a file of words.
    """
    words = _rows(words)
    if isinstance(words, list):
        words = [(row, None) if isinstance(row, str) else row for row in words]
    parts = _native.write_report(_runs(runs), output, words, keywords(options))
    return dict(zip(["scores", "findings", "left_out"], parts, strict=True))


def _runs(models: Any) -> list[_native.Run]:
    """A level, a run or a list of them, each as a run."""
    natives = [getattr(model, "_native", model) for model in ([models] if hasattr(models, "_native") else models)]
    if not natives or not all(isinstance(native, _native.Run | _native.Level) for native in natives):
        raise TypeError("expected a level, a run or a list of them; hololex.load opens a path")
    return [native if isinstance(native, _native.Run) else _native.Run.of(native) for native in natives]


def _rows(gold: Any) -> Any:
    if gold is None or is_path(gold):
        return gold
    if isinstance(gold, Mapping):
        return list(gold.items())
    if hasattr(gold, "itertuples"):
        gold = gold.itertuples(index=False)
    return [row if isinstance(row, str) else tuple(row) for row in gold]
