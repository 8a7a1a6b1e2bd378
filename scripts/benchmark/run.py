#!/usr/bin/env python3
"""Print the tables of docs/results/performance.md. Run it on an idle machine: all parts take about 40 minutes.

NOVELS is a folder of 50 million words or more. WORK needs 20 GB, and keeps the inputs for the next run.
"""

import argparse
from pathlib import Path

import commands
import training
from bench import Bench

PARTS = {"training": training.ratios, "steps": training.steps, "scaling": training.scaling, "commands": commands.table}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=Path, metavar="NOVELS")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--gold", type=Path, required=True, help="the folder that scripts/fetch-gold.sh fills")
    parser.add_argument("--treebank", type=Path, required=True, help="a folder of .conllu.gz files")
    parser.add_argument("--yardstick", type=Path, help="a program to time in place of benches/yardstick")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    bench = Bench(args.novels, args.work, args.gold, args.treebank, args.yardstick)
    for part in args.parts:
        print(f"\n{part}\n")
        PARTS[part](bench)


if __name__ == "__main__":
    main()
