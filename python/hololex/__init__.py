"""Holographic word vectors (HHM, BEAGLE) and random indexing.

The examples in this package's help share this run, and its first level:

>>> import hololex
>>> text = ["eagles soar over trees", "birds fly over trees", "squirrels live in trees", "birds soar in spring"]
>>> sentences = [line.split() for line in text]
>>> run = hololex.train(sentences, levels=2, dim=512)
>>> level = run[1]
>>> level.similar("eagles", n=1)[0].word
'birds'
"""

from ._evaluation import evaluate, evaluate_all, report
from ._level import Filler, Level, Match, combine
from ._run import Run, load, prepare, train, words
from ._space import Space, index

__all__ = [
    "Filler",
    "Level",
    "Match",
    "Run",
    "Space",
    "combine",
    "evaluate",
    "evaluate_all",
    "index",
    "load",
    "prepare",
    "report",
    "train",
    "words",
]
