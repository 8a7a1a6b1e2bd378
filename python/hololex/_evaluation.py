"""The evaluations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import _native
from ._values import Row, is_path, keywords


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

    A file also takes `columns`, and a treebank `xpos`.

    >>> tags = {"eagles": "N", "birds": "N", "squirrels": "N", "soar": "V", "fly": "V", "live": "V"}
    >>> [(result["level"], result["words"]) for result in hololex.evaluate(run, "pos", tags, min_count=1)]
    [(0, 6), (1, 6), (2, 6)]
    """
    natives = [getattr(model, "_native", model) for model in ([models] if hasattr(models, "_native") else models)]
    runs = [native if isinstance(native, _native.Run) else _native.Run.of(native) for native in natives]
    return _native.evaluate(name, runs, _rows(gold), keywords(options))


def _rows(gold: Any) -> Any:
    if gold is None or is_path(gold):
        return gold
    if isinstance(gold, Mapping):
        return list(gold.items())
    if hasattr(gold, "itertuples"):
        gold = gold.itertuples(index=False)
    return [row if isinstance(row, str) else tuple(row) for row in gold]
