#!/usr/bin/env python3
"""Print the table of passage search in docs/results/studies.md: how often a paragraph is found from some of its words.

It runs the `hololex` that is on the path.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse
from bench import heading, hololex, row

SHORTEST = 30  # words in a paragraph that is sought
TOP = 10


def paragraphs_of(space: Path) -> list[list[str]]:
    with h5py.File(space) as file:
        utf8 = file["utterances/texts/utf8"][:].tobytes()
        starts = file["utterances/texts/starts"][:]
    texts = (utf8[start:end].decode().lower().replace("’", "'") for start, end in pairwise(starts))
    return [re.findall(r"[^\W_]+(?:'[^\W_]+)*", text) for text in texts]


def nearest_neighbours(level: Path, words: set[str]) -> dict[str, str]:
    """The nearest other word to each of `words` that the level has."""
    with h5py.File(level) as file:
        labels = file["labels"][:].tobytes().decode().split("\0")
        memory = file["memory"][:]
    memory /= np.maximum(np.linalg.norm(memory, axis=1, keepdims=True), 1e-30)
    rows = np.array([at for at, label in enumerate(labels[: len(memory)]) if label in words])
    neighbours = {}
    for block in np.array_split(rows, len(rows) // 256 + 1):
        cosines = memory[block] @ memory.T
        cosines[np.arange(len(block)), block] = -1
        neighbours.update({labels[at]: labels[other] for at, other in zip(block, cosines.argmax(axis=1), strict=True)})
    return neighbours


def search_space(space: Path, queries: list[list[str]]) -> list[list[int]]:
    texts = [f"--text={' '.join(query)}" for query in queries]
    answers = json.loads(hololex("utterances", "search", space, "--top", TOP, "--json", *texts))
    return [[hit["row"] for hit in answer["hits"]] for answer in answers]


def search_tf_idf(paragraphs: list[list[str]], queries: list[list[str]]) -> list[list[int]]:
    """Cosines of (1 + ln tf) × ln(N / df), with a dimension for each word."""
    holding = Counter(word for paragraph in paragraphs for word in set(paragraph))
    column = {word: at for at, word in enumerate(holding)}

    def vectors(texts: list[list[str]]) -> scipy.sparse.csr_array:
        rows, columns, values = [], [], []
        for at, text in enumerate(texts):
            counts = Counter(word for word in text if word in holding)
            weights = np.array([(1 + np.log(n)) * np.log(len(paragraphs) / holding[w]) for w, n in counts.items()])
            rows += [at] * len(counts)
            columns += [column[word] for word in counts]
            values += list(weights / np.linalg.norm(weights))
        return scipy.sparse.csr_array((values, (rows, columns)), shape=(len(texts), len(column)))

    cosines = (vectors(queries) @ vectors(paragraphs).T).toarray()
    return [list(np.argsort(-scores, kind="stable")[:TOP]) for scores in cosines]


def found(rankings: list[list[int]], sought: list[int]) -> list[str]:
    """The shares of the paragraphs that come first, and among the top."""
    first = np.mean([ranking[0] == at for ranking, at in zip(rankings, sought, strict=True)])
    among = np.mean([at in ranking for ranking, at in zip(rankings, sought, strict=True)])
    return [f"{first:.3f}", f"{among:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", type=Path, metavar="LEVEL.h5", help="the word vectors to search with")
    parser.add_argument("novels", type=Path, nargs="+", metavar="NOVEL")
    parser.add_argument("--neighbours", type=Path, metavar="LEVEL.h5", help="take the neighbours from another level")
    parser.add_argument("--queries", type=int, default=300)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        searches = {
            "`--unit passage --families words`": ["--unit", "passage", "--families", "words"],
            "`--meaning`": ["--meaning", args.level],
            "`--meaning --families words,dense`": ["--meaning", args.level, "--families", "words,dense"],
        }
        spaces = {name: Path(work, f"{at}.h5") for at, name in enumerate(searches)}
        for name, options in searches.items():
            hololex("utterances", "index", *args.novels, "-o", spaces[name], *options)
        paragraphs = paragraphs_of(spaces["`--meaning`"])

        stream = random.Random(0)
        sought = stream.sample([at for at, words in enumerate(paragraphs) if len(words) >= SHORTEST], args.queries)
        thirds = [stream.sample(paragraphs[at], len(paragraphs[at]) // 3) for at in sought]
        neighbours = nearest_neighbours(args.neighbours or args.level, {word for third in thirds for word in third})
        replaced = [[neighbours[word] for word in third if word in neighbours] for third in thirds]

        print(f"{len(sought)} of {len(paragraphs)} paragraphs\n")
        heading("search", "own words: first", f"top {TOP}", "neighbours: first", f"top {TOP}")
        rankings = {"tf-idf": search_tf_idf(paragraphs, thirds + replaced)}
        rankings.update({name: search_space(space, thirds + replaced) for name, space in spaces.items()})
        for name, ranked in rankings.items():
            row(name, *found(ranked[: len(sought)], sought), *found(ranked[len(sought) :], sought))


if __name__ == "__main__":
    main()
