"""One level on the usual corpus, beside the yardstick."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench import Bench, heading, row, seconds, shell

TRAIN = "hololex train usual/x.corpus -o run --levels 1"
FRESH = "rm -rf run"
# On a shared machine speed drifts from minute to minute. So a ratio is taken within a round, and its median is given.
ROUNDS = 3


def tokens() -> int:
    return int(json.loads(shell("hololex info usual/x.corpus --json"))["tokens"])


def yardstick(bench: Bench, window: int = 5, dim: int = 1024) -> float:
    """Its tokens a second, on sentences from all over the corpus that take it a few seconds."""
    step = round(tokens() / 300_000 * dim / 1024 * min(window, 16) / 5)
    if not Path(f"sample-{step}.corpus").exists():
        shell(f"awk 'NR % {step} == 0' usual/lines.txt >sample-{step}.txt")
        shell(f"hololex prepare sample-{step}.txt --sentences lines -o sample-{step}.corpus")
    if bench.has_yardstick:
        return float(shell(f'"$YARDSTICK" sample-{step}.txt {window} {dim}').split()[0])
    line = bench.cargo_bench("yardstick", f'"$PWD/sample-{step}.corpus" --alone --window {window} --dim {dim}')
    return float(json.loads(shell(line))["yardstick"]["tokens_per_second"])


def speeds(line: str) -> tuple[float, float]:
    """The tokens a second of the whole process, and of its training loop."""
    whole = seconds(line, FRESH)
    parts = json.loads(Path("run/times.json").read_text())["level-1"]["seconds"]
    return tokens() / whole, tokens() / (parts["compute"] + parts["waiting"] + parts["reduce"])


def ratios(bench: Bench) -> None:
    print(f"{tokens():,} tokens\n")
    heading("setting", "yardstick, tokens/s", "whole process, tokens/s", "ratio", "ratio of the training loop")
    for name, line, window, dim in [
        ("window 5", TRAIN, 5, 1024),
        ("window 10", f"{TRAIN} --window 10", 10, 1024),
        ("window `sentence`", f"{TRAIN} --window sentence", 99, 1024),
        ("window 5, held to AVX2", f"HOLOLEX_SIMD=avx2 {TRAIN}", 5, 1024),
        ("window 5, `--engine fftw`", f"{TRAIN} --engine fftw", 5, 1024),
        ("window 5, dimension 512", f"{TRAIN} --dim 512", 5, 512),
        ("window 5, dimension 2048", f"{TRAIN} --dim 2048", 5, 2048),
        ("BEAGLE", f"{TRAIN} --model beagle", 5, 1024),
        ("context information", f"{TRAIN} --information context", 5, 1024),
        ("random indexing", f"{TRAIN} --model ri", 5, 1024),
    ]:
        rounds, after = [], yardstick(bench, window, dim)
        for _ in range(ROUNDS):
            whole, loop = speeds(f"{line} --threads 1")
            before, after = after, yardstick(bench, window, dim)
            plain = (before + after) / 2
            rounds.append((whole / plain, loop / plain, whole, plain))
        ratio, of_loop, own, plain = sorted(rounds)[ROUNDS // 2]
        row(name, f"{plain:,.0f}", f"{own:,.0f}", f"{ratio:.1f}", f"{of_loop:.1f}")
    own = tokens() / seconds("hololex prepare usual/books -o again.corpus --threads 1")
    row("`prepare`", f"{plain:,.0f}", f"{own:,.0f}", f"{own / plain:.0f}", "")
    line = '"$PROJECT/scripts/train_gensim.py" usual/lines.txt w2v.bin --dim 1024 --window 5 --epochs 1 --threads 1'
    own = tokens() / float(shell(line).split()[-2])
    row("gensim's word2vec (CBOW), window 5, one epoch", f"{plain:,.0f}", f"{own:,.0f}", f"{own / plain:.1f}", "")


def steps(bench: Bench) -> None:
    heading("model", "transforms a token", "ns a transform", "share of the peak")
    for name, options in [
        ("11-gram", "--window 5"),
        ("5-gram", "--window 5 --max-n 5"),
        ("21-gram", "--window 10"),
        ("4-grams only", "--window 10 --min-n 4 --max-n 4"),
        ("7-grams only", "--window 10 --min-n 7 --max-n 7"),
        ("BEAGLE's order", "--window 6 --max-n 7"),
    ]:
        found = json.loads(shell(bench.cargo_bench("yardstick", f'"$PWD/usual/x.corpus" {options}')))
        transforms, lanes = found["transforms_per_token"], found["lanes"]
        row(name, f"{transforms:.1f}", f"{lanes['ns_per_transform']:.0f}", f"{lanes['share_of_peak']:.0%}")


def scaling(bench: Bench) -> None:
    plain: list[float] = []
    lines = {"two threads": f"{TRAIN} --threads 2", "two ranks": f"mpirun -n 2 {TRAIN} --threads 1"}
    gains: dict[str, list[tuple[float, float]]] = {name: [] for name in lines}
    for _ in range(2 * ROUNDS + 1):
        alone = yardstick(bench)
        with ThreadPoolExecutor(2) as pool:
            plain.append(sum(pool.map(yardstick, [bench] * 2)) / alone)
        one = speeds(f"{TRAIN} --threads 1")
        for name, line in lines.items():
            whole, loop = speeds(line)
            gains[name].append((whole / one[0], loop / one[1]))
    heading("gain over one core: median (range)", "whole process", "training loop")
    row("two copies of the yardstick", "", spread(plain))
    for name, both in gains.items():
        row(name, *map(spread, zip(*both, strict=True)))


def spread(values: Sequence[float]) -> str:
    return f"{median(values):.2f} ({min(values):.2f} to {max(values):.2f})"
