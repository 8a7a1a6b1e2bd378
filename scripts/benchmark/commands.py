"""Every command on three sizes of input, with all cores, beside NumPy, SciPy or gensim."""

import os
import time
from collections.abc import Callable

import peers
from bench import SIZES, Bench, heading, row, seconds, shell

# How many copies of the treebank each size has. Sixty of UD English-EWT are a million sentences.
TREEBANKS = {"small": 1, "usual": 6, "tenfold": 60}

SETUP = """
gzip -1k lines.txt; zstd -q lines.txt; xz -0k -T0 lines.txt; bzip2 -1k lines.txt
hololex dump x.corpus --words | cut -f1 >list.txt
awk 'NR == FNR { id[$1] = NR; next } { for (i = 1; i <= NF; i++) $i = id[$i]; print }' list.txt lines.txt >indexed.txt
grep -v '<unk>' list.txt | sed -n 1,1000p >words.txt
awk 'NF == 7 && !/<unk>/ && n++ < 1000 { $4 = "_"; print }' lines.txt >cloze.txt
"""
LEVEL, ORDER = "run/level-1.h5", "--tests $GOLD/kelly-ordering-sentences.txt --corpus x.corpus"

Peer = Callable[[], object]
COMMANDS: list[tuple[str, str, Peer | None]] = [
    ("`prepare`, prose", "prepare books -o y.corpus", None),
    ("`prepare`, lines", "prepare lines.txt -o y.corpus", None),
    *((f"`prepare`, .{end}", f"prepare lines.txt.{end} -o y.corpus", None) for end in ["gz", "zst", "xz", "bz2"]),
    ("`prepare`, indexed", "prepare indexed.txt --word-list list.txt -o y.corpus", None),
    ("`prepare`, CoNLL-U", "prepare x.conllu -o y.corpus", None),
    ("`train --model ri`", "train x.corpus -o run --model ri", None),
    ("`train --information context`", "train x.corpus -o run --levels 1 --information context", None),
    ("`train --model beagle --dim 256`", "train x.corpus -o run --model beagle --dim 256", None),
    ("`train`, one level", "train x.corpus -o run --levels 1", None),
    ("`info`", f"info {LEVEL}", None),
    ("`similar`", f"similar {LEVEL} the", lambda: peers.similar(1)),
    ("`similar`, 1,000 words", f"similar {LEVEL} -f words.txt", lambda: peers.similar(1000)),
    ("`matrix`, 1,000 words", f"matrix {LEVEL} -f words.txt", peers.matrix),
    ("`cosine`", f"cosine {LEVEL} he she", None),
    ("`analogy`", f"analogy {LEVEL} he his she", None),
    ("`cloze`, 1,000 sentences", f"cloze {LEVEL} -f cloze.txt", None),
    ("`after`, 1,000 words", f"after {LEVEL} -f words.txt", None),
    ("`combine --whiten`", f"combine {LEVEL} --whiten 0.35 -o c.h5 --overwrite", peers.whiten),
    ("`eval pos`", f"eval pos {LEVEL} --tags $GOLD/brill-tags.tsv --save", peers.pos),
    ("`eval pairs`", f"eval pairs {LEVEL} --below run/level-0.h5 --min-count 100", None),
    ("`eval types`", f"eval types {LEVEL} --supertags $GOLD/pmb-supertags.tsv", peers.types),
    ("`eval order`", f"eval order {LEVEL} {ORDER} --save", None),
    ("`eval sentence`", f"eval sentence {LEVEL} --corpus x.corpus 'he had not been there'", None),
    ("`eval similarity`", f"eval similarity {LEVEL} --pairs $GOLD/SimLex-999.txt --save", peers.similarity),
    ("`eval analogy`", f"eval analogy {LEVEL} --questions $GOLD/questions-words.txt", peers.analogy),
    ("`report`", "report run", None),
    ("`export`, binary", f"export {LEVEL} -o v.bin --overwrite", lambda: peers.save(binary=True)),
    ("`import`, binary", "import v.bin -o v.h5 --overwrite", lambda: peers.load("v.bin")),
    ("`export`, text, words seen 100 times", f"export {LEVEL} -o v.txt --min-count 100 --overwrite", peers.save),
    ("`import`, text, words seen 100 times", "import v.txt -o v.h5 --overwrite", lambda: peers.load("v.txt")),
    ("`utterances index`, prose", "utterances index books -o s.h5 --overwrite", None),
    ("`utterances index`, CoNLL-U", "utterances index x.conllu -o s.h5 --overwrite", None),
    ("`utterances search`", "utterances search s.h5 --row 7", peers.search),
    ("`utterances explain`", "utterances explain s.h5 --row 7", None),
    ("`utterances export`", "utterances export s.h5 -o s.npz --overwrite", None),
]


def table(_: Bench) -> None:
    cells: dict[str, list[str]] = {name: [] for name, _, _ in COMMANDS}
    for size in SIZES:
        os.chdir(size)
        if not os.path.exists("x.conllu"):
            shell(f'{SETUP}\nfor _ in $(seq {TREEBANKS[size]}); do zcat "$TREEBANK"/*.conllu.gz; done >x.conllu')
        for name, line, peer in COMMANDS:
            cell = f"{seconds(f'hololex {line}', 'rm -rf run' if line.startswith('train') else ''):.2f}"
            if peer:
                start = time.perf_counter()
                peer()
                cell += f" ({time.perf_counter() - start:.2f})"
            cells[name].append(cell)
        os.chdir("..")
    heading("command", *SIZES)
    for name, times in cells.items():
        row(name, *times)
