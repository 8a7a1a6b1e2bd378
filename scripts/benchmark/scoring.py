#!/usr/bin/env python3
"""Print the figures on Natural Stories in docs/results/recipes.md: reading times, and `score` beside batched NumPy.

Usage: scoring.py ORDER.h5 natural-stories.tsv     ORDER.h5 is from scripts/recipe-order.sh; hololex must be on the PATH
"""

import csv
import io
import json
import shlex
import sys
import tempfile
import time
from statistics import median

import h5py
import numpy as np
import pandas as pd
from bench import heading, row, shell
from numpy.typing import NDArray
from scipy import fft

Floats = NDArray[np.float32]
BATCH = 2048


def reading_times(words: pd.DataFrame) -> None:
    words = words.dropna(subset="rank")
    words = words.assign(length=words.word.str.len(), frequency=np.log(words["count"]), rank=np.log(words["rank"]))
    words = words.merge(words.assign(zone=words.zone + 1), on=["item", "zone"], suffixes=("", "_before"))
    times = 100 * np.log(words.gmeanItemRT.to_numpy())
    controls = words[["zone", "length", "length_before", "frequency", "frequency_before"]]
    controls = controls.join(pd.get_dummies(words.item)).to_numpy(float)
    print(f"{len(words)} words, R² {1 - np.linalg.lstsq(controls, times)[1][0] / times.var() / len(times):.3f}\n")
    heading("measure", "of the word", "of the one before", "R²")
    for measure in ["score", "cosine", "rank"]:
        both = words[[measure, f"{measure}_before"]].to_numpy()
        design = np.hstack([both / both.std(0), controls])
        inverse = np.linalg.pinv(design)
        slopes = inverse @ times
        residuals = times - design @ slopes
        by_story = pd.DataFrame(inverse.T * residuals[:, None]).groupby(words.item.to_numpy()).sum().to_numpy()
        errors = np.sqrt((by_story**2).sum(0) * len(by_story) / (len(by_story) - 1))
        cells = [f"{slopes[i]:+.1f}% ({slopes[i] / errors[i]:.1f})" for i in range(2)]
        row(measure, *cells, f"{1 - residuals.var() / times.var():.3f}")


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-20)[:, None]
    return scaled


def batched(path: str, sentences: list[list[str]]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Each word's score and rank from the left, in single precision."""
    with h5py.File(path) as file:
        ids = {word: at for at, word in enumerate(file["vocabulary/words"].asstr())}
        counts = file["vocabulary/counts"][:]
        placeholder = file["placeholder"][:]
        before = file["permutations/before"][:]
        environment = np.vstack([file["environment"][:], placeholder[file["permutations/group"][:]], placeholder])
        memories = {2: unit(file["order"][:]), 3: file["trigrams"][:]}
    edge = len(ids)
    padded = [[edge, edge, *(ids.get(word, ids["<unk>"]) for word in sentence)] for sentence in sentences]
    triples = np.array([words[at : at + 3] for words in padded for at in range(len(words) - 2)])

    def probes(ngrams: NDArray[np.int64], blank: int) -> Floats:
        rows = ngrams.copy()
        rows[:, blank] = edge + 1
        gram = environment[rows[:, 0]]
        for column in rows.T[1:]:
            spectra = fft.rfft(gram.take(before, axis=1), workers=-1) * fft.rfft(environment[column], workers=-1)
            gram = fft.irfft(spectra, workers=-1)
        return unit(gram)

    def resonance(ngrams: NDArray[np.int64]) -> NDArray[np.float64]:
        memory = memories[ngrams.shape[1]]
        members = ngrams.clip(max=edge - 1)
        weights = counts[members] ** -0.5 * (ngrams != edge)
        cosines = [np.einsum("ij,ij->i", probes(ngrams, at), unit(memory[own])) for at, own in enumerate(members.T)]
        sums = (weights * np.transpose(cosines)).sum(1) / np.linalg.norm(weights, axis=1)
        return np.where(ngrams[:, 1] == edge, 0, sums * np.sqrt(len(placeholder)))

    scores = []
    ranks = []
    for batch in np.split(triples, range(BATCH, len(triples), BATCH)):
        frequency = np.log(np.where(batch[:, 2] == ids["<unk>"], counts.min(), counts[batch[:, 2]]) / counts.sum())
        bigram = np.arcsinh(resonance(batch[:, 1:]) / 2)
        scores.append(bigram + 0.7 * np.arcsinh(resonance(batch) / 2) + 0.25 * frequency)
        cosines = probes(batch[:, 1:], 1) @ memories[2].T
        own = cosines[np.arange(len(batch)), batch[:, 2]]
        cosines[:, ids["<unk>"]] = -1
        ranks.append(1 + np.count_nonzero(cosines > own[:, None], axis=1))
    return np.concatenate(scores), np.concatenate(ranks)


def speed(level: str, words: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/stories.txt", "w", encoding="utf-8") as stories:
            stories.write("\n\n".join(words.sort_values("zone").groupby("item").word.agg(" ".join)))
        shell(f"cd {folder}; hololex prepare stories.txt -o x.corpus; hololex dump x.corpus >sentences.txt")
        line = f"hololex score {shlex.quote(level)} --file {folder}/sentences.txt --side left --allow-unknown --json"
        rounds = []
        for _ in range(3):
            start = time.perf_counter()
            printed = shell(line)
            ours = time.perf_counter() - start
            scored = json.loads(printed)
            start = time.perf_counter()
            scores, ranks = batched(level, [[word["word"] for word in sentence["words"]] for sentence in scored])
            rounds.append((ours, time.perf_counter() - start))
    own = pd.DataFrame(word for sentence in scored for word in sentence["words"])
    print(f"\n{len(own)} tokens; scores differ by {np.abs(own.score - scores).max():.1g} at most,", end=" ")
    print(f"and ranks by {np.abs(own['rank'] - ranks).max()}")
    print("hololex {:.1f} s, NumPy {:.1f} s".format(*map(median, zip(*rounds, strict=True))))


def main(level: str, table: str) -> None:
    scored = shell(f"hololex score {shlex.quote(level)} --file {shlex.quote(table)} --side left --tsv")
    words = pd.read_table(io.StringIO(scored), quoting=csv.QUOTE_NONE, keep_default_na=False, na_values="")
    reading_times(words)
    speed(level, words)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
