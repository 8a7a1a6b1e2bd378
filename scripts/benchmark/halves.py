#!/usr/bin/env python3
"""Print the tables of `cloze` and `compare` in docs/results/studies.md, from two random halves of a corpus.

It runs the `hololex` that is on the path.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from bench import heading, hololex, row

BLANKS = 1000
COMMON = 150  # this many of the most frequent words are common, and the rest are rarer
SWAPS = {"horse": "letter", "letter": "horse", "candle": "pistol", "pistol": "candle"}
MODELS = {"HHM, level 1": ["--levels", "1"], "random indexing": ["--model", "ri", "--dim", "1024"]}

Sentences = list[list[str]]


def train(sentences: Sentences, run: Path, options: list[str]) -> Path:
    text = run.with_suffix(".txt")
    text.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    hololex("train", text, "-o", run, "--tokenized", "--sentences", "lines", *options)
    return run


def cloze(run: Path, learned: Sentences, unseen: Sentences, stream: random.Random) -> None:
    """Blanks one word in each of some unseen sentences, and counts how often each ranking finds it."""
    blanked, answers = [], []
    for words in stream.sample([words for words in unseen if len(words) > 1 and "<unk>" not in words], BLANKS):
        at = stream.randrange(len(words))
        blanked.append(" ".join([*words[:at], "_", *words[at + 1 :]]))
        answers.append(words[at])

    counts = Counter(word for words in learned for word in words if word != "<unk>")
    common = [word for word, _ in counts.most_common(COMMON)]
    rankings = {"the words' counts alone": [common[:10]] * BLANKS}
    for by in ("cosine", "frequency"):
        replies = json.loads(hololex("cloze", run, "--by", by, "--allow-unknown", "--json", "--", *blanked))
        rankings[f"`--by {by}`"] = [[filler["word"] for filler in reply["words"]] for reply in replies]

    rarer = [at for at, answer in enumerate(answers) if answer not in common]
    heading("ranking", "right word first", "among the first ten", f"the same, for the {len(rarer)} rarer words")
    for name, ranked in rankings.items():
        first = [words[:1] == [answer] for words, answer in zip(ranked, answers, strict=True)]
        among = [answer in words for words, answer in zip(ranked, answers, strict=True)]
        among_rarer = [among[at] for at in rarer]
        row(name, *(f"{sum(hits) / len(hits):.1%}" for hits in (first, among, among_rarer)))


def compare(name: str, first: Path, second: Path) -> None:
    judged = json.loads(hololex("compare", first, second, "--all", "--neighbours", "1", "--json"))
    words = [entry["word"] for entry in judged]
    flagged = [sum(entry["p"] < threshold for entry in judged) for threshold in (0.01, 0.001)]
    row(name, len(judged), *flagged, ", ".join(str(words.index(word) + 1) for word in SWAPS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="X.corpus")
    args = parser.parse_args()

    stream = random.Random(0)
    sentences = [line.split() for line in hololex("dump", args.corpus).splitlines()]
    stream.shuffle(sentences)
    first = sentences[: len(sentences) // 2]
    second = sentences[len(sentences) // 2 :]
    swapped = [[SWAPS.get(word, word) for word in words] for words in second]

    with tempfile.TemporaryDirectory() as work:
        heading("model", "words judged", "with `p` < 0.01", "with `p` < 0.001", f"ranks of {', '.join(SWAPS)}")
        for at, (name, options) in enumerate(MODELS.items()):
            first_run = train(first, Path(work, f"first-{at}"), options)
            second_run = train(swapped, Path(work, f"second-{at}"), options)
            compare(name, first_run, second_run)
        print()
        cloze(Path(work, "first-0"), first, second, stream)


if __name__ == "__main__":
    main()
