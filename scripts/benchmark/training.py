"""One level on the usual corpus, beside the yardstick."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import Bench, heading, row, seconds, shell

TRAIN = "hololex train usual/x.corpus -o run --levels 1"
FRESH = "rm -rf run"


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
        ("context information", f"{TRAIN} --information context", 5, 1024),
        ("random indexing", f"{TRAIN} --model ri", 5, 1024),
    ]:
        before, own = yardstick(bench, window, dim), tokens() / seconds(f"{line} --threads 1", FRESH)
        plain = (before + yardstick(bench, window, dim)) / 2
        loop = tokens() / json.loads(Path("run/times.json").read_text())["level-1"]["seconds"]["compute"]
        row(name, f"{plain:,.0f}", f"{own:,.0f}", f"{own / plain:.1f}", f"{loop / plain:.1f}")
    own = tokens() / seconds("hololex prepare usual/books -o again.corpus --threads 1")
    row("`prepare`", f"{plain:,.0f}", f"{own:,.0f}", f"{own / plain:.0f}", "")
    line = '"$PROJECT/scripts/train_gensim.py" usual/lines.txt w2v.bin --dim 1024 --window 5 --epochs 1 --threads 1'
    own = tokens() / float(shell(line).split()[-2])
    row("gensim's word2vec (CBOW), window 5, one epoch", f"{plain:,.0f}", f"{own:,.0f}", f"{own / plain:.1f}", "")


def steps(bench: Bench) -> None:
    print(shell(bench.cargo_bench("steps", '"$PWD/usual/x.corpus"')))


def scaling(bench: Bench) -> None:
    heading("on two cores", "gain over one")
    alone = yardstick(bench)
    with ThreadPoolExecutor(2) as pool:
        row("two copies of the yardstick", f"{sum(pool.map(yardstick, [bench] * 2)) / alone:.2f}")
    lines = [f"{TRAIN} --threads 1", f"{TRAIN} --threads 2", f"mpirun -n 2 {TRAIN} --threads 1"]
    times: list[list[tuple[float, float]]] = [[], [], []]
    for _ in range(2):
        for line, own in zip(lines, times, strict=True):
            whole = seconds(line, FRESH)
            parts = json.loads(Path("run/times.json").read_text())["level-1"]["seconds"]
            own.append((whole, parts["compute"] + parts["waiting"] + parts["reduce"]))
    one, *others = map(min, times)
    for name, two in zip(["two threads", "two ranks"], others, strict=True):
        row(name, f"{one[0] / two[0]:.2f} (whole process), {one[1] / two[1]:.2f} (training loop)")
