"""Writes small stand-ins for all that the manual's examples fetch, under the same names and with the same headings."""

import random
from pathlib import Path

random.seed(0)

# The words that the examples ask about, and enough others for `compare` to judge.
ASKED = "walked mother he his head ran road doctor lawyer ill tea wine drank desk truck car put gay want train"
WORDS = ASKED.split() + [first + last for first in ["ba", "de", "fi", "go", "ku", "ly"] for last in "bcdfghklmnprst"]


def write(name, lines):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines))


def sentence():
    return " ".join(random.choices(WORDS, k=4))


def novels():
    for number, row in enumerate(Path("scripts/novels-145m.tsv").read_text().splitlines()[1:41]):
        title = Path(row.split("\t")[2]).stem
        lines = [sentence() for _ in range(250)] + ["he pushed his way through the deep valley"]
        write(f"novels/{number:04} {title}.txt", lines)


def tags():
    write("gold/brill-tags.tsv", ["word\ttag"] + [f"{word}\t{random.choice(['NN', 'VB'])}" for word in WORDS])


def priming():
    lines = ["Subj,CC,trial,Q,F,P,Pword,Item,rt,Score"]
    for trial, target in enumerate([*WORDS, "pordly"]):
        condition = random.choice(["rel", "unr"])
        time = random.randint(400, 800)
        lines.append(f"S01,cc1,{trial},clr,HF,{condition},{random.choice(WORDS)},{target.upper()},{time},C")
    write("gold/masson-priming.csv", lines)


def reading_times():
    lines = ["word\tzone\titem\tgmeanItemRT"]
    for story in [1, 2]:
        for zone in range(1, 30):
            lines.append(f"{random.choice(WORDS)}\t{zone}\t{story}\t{random.randint(250, 400)}")
    write("gold/natural-stories.tsv", lines)


def transcripts():
    lines = ["@UTF8", "@Begin", "@Participants:\tCHI Target_Child, MOT Mother, FAT Father, INV Investigator"]
    # The last snapshot is at 90,000 words of the adults.
    lines += [f"*{speaker}:\t{sentence()} ." for speaker in ["CHI", "MOT", "FAT", "INV"] * 7600]
    write("Peter/010908.cha", [*lines, "@End"])


def treebank():
    for genre in ["reviews", "answers"]:
        for number in range(10):
            verb = random.choice(WORDS)
            lines = [
                f"# newdoc id = {genre}-{number}",
                "1\tI\tI\tPRON\tPRP\t_\t2\tnsubj\t_\t_",
                f"2\t{verb}\t{verb}\tVERB\tVBD\tTense=Past\t0\troot\t_\t_",
                "",
            ]
            write(f"UD_English-EWT/not-to-release/sources/{genre}/{number}.conllu", lines)


for make in [novels, tags, priming, reading_times, transcripts, treebank]:
    make()
