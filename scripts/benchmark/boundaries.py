#!/usr/bin/env python3
"""Scores the sentence boundaries of `hololex prepare` against a treebank.

    boundaries.py HOLOLEX de_pud-ud-test.conllu [--errors] [OPTION OF PREPARE...]

The sentences of each document are joined into one paragraph, or five at a time where no documents are marked. Only
boundaries inside a paragraph are scored, since its end is given. A boundary's place is the number of letters before it.
"""

import itertools
import re
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path


def paragraphs(treebank: Path) -> list[list[str]]:
    lines = treebank.read_text(encoding="utf-8").splitlines()
    has_documents = any(line.startswith("# newdoc") for line in lines)
    found: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("# newdoc") or (not has_documents and len(found[-1]) == 5):
            found.append([])
        if line.startswith("# text = "):
            found[-1].append(line.removeprefix("# text = "))
    return [paragraph for paragraph in found if paragraph]


def letters(text: str) -> str:
    text = re.sub(r"https?://\S+", "<unk>", text)  # as `prepare` has a web address
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalpha())


def ends(texts: list[str]) -> set[int]:
    return set(itertools.accumulate(len(letters(text)) for text in texts))


def prepared(program: str, text: str, options: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        corpus = f"{folder}/x.corpus"
        subprocess.run(
            [program, "prepare", "-", "-o", corpus, *options], input=text.encode(), check=True, capture_output=True
        )
        return subprocess.check_output([program, "dump", corpus]).decode().splitlines()


def main() -> None:
    program, treebank, *options = [argument for argument in sys.argv[1:] if argument != "--errors"]
    gold = paragraphs(Path(treebank))
    joined = [" ".join(paragraph) for paragraph in gold]
    sentences = prepared(program, "\n\n".join(joined), options)
    all_letters = letters("".join(joined))
    if letters("".join(sentences)) != all_letters:
        sys.exit("the corpus has other letters than the treebank, so places cannot be compared")
    right = ends([sentence for paragraph in gold for sentence in paragraph]) - ends(joined)
    found = ends(sentences) - ends(joined)
    if "--errors" in sys.argv:
        for place in sorted(right ^ found):
            before = all_letters[max(place - 30, 0) : place]
            print("missed" if place in right else "false ", before, "|", all_letters[place : place + 30])
    hits = len(right & found)
    print(f"{len(right)} boundaries, precision {hits / len(found):.3f}, recall {hits / len(right):.3f}")


if __name__ == "__main__":
    main()
