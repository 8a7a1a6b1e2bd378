"""Times the Python package beside gensim, SciPy and the program.

Usage: package.py questions | binds | training CORPUS PROGRAM
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable

import numpy as np
import scipy.fft

import hololex


def seconds(work: Callable[[], object], repeat: int) -> float:
    return float(np.median(timeit.repeat(work, number=1, repeat=repeat)))


def show(task: str, ours: float, theirs: float) -> None:
    print(f"{task}: {1000 * ours:.2f} ms against {1000 * theirs:.2f} ms, {theirs / ours:.2f} times as fast", flush=True)


def questions(dim: int) -> None:
    words = [f"w{number}" for number in range(100_000)]
    level = hololex.Level.from_array(np.random.default_rng(0).standard_normal((len(words), dim), np.float32), words)
    keyed = level.to_gensim()
    show(
        f"the first similar at {dim}",
        seconds(lambda: level.similar("w0"), 1),
        seconds(lambda: keyed.most_similar("w0"), 1),
    )
    show(
        f"one similar at {dim}", seconds(lambda: level.similar("w1"), 31), seconds(lambda: keyed.most_similar("w1"), 31)
    )
    # gensim has no batch, so its time is that of 100 single questions, times ten.
    theirs = 10 * seconds(lambda: [keyed.most_similar(word) for word in words[:100]], 1)
    show(f"1,000 similar at {dim}", seconds(lambda: level.similar(words[:1000]), 3), theirs)


def binds(dim: int) -> None:
    level = hololex.Level.from_array(np.eye(1, dim), ["word"])
    a, b = np.random.default_rng(0).standard_normal((2, 20_000, dim), np.float32)
    before = level.permute(np.arange(dim)).astype(int)

    def with_scipy() -> object:
        spectra = scipy.fft.rfft(a.take(before, axis=1), workers=-1)
        spectra *= scipy.fft.rfft(b, workers=-1)
        return scipy.fft.irfft(spectra, dim, workers=-1)

    show(f"20,000 binds at {dim}", seconds(lambda: level.bind(a, b), 5), seconds(with_scipy, 5))


def training(corpus: str, program: str) -> None:
    def in_python() -> None:
        with tempfile.TemporaryDirectory() as folder:
            hololex.train(corpus, levels=1, output=folder)

    def by_program() -> None:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([program, "train", corpus, "--levels", "1", "-o", folder], check=True, capture_output=True)

    for _ in range(3):
        show("training a level", seconds(in_python, 1), seconds(by_program, 1))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["questions"]:
            questions(300)
            questions(1024)
        case ["binds"]:
            binds(300)
            binds(1024)
        case ["training", corpus, program]:
            training(corpus, program)
        case _:
            sys.exit(__doc__)
