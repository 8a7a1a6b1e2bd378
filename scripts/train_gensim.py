#!/usr/bin/env python3
"""Train gensim's word2vec or fastText on the output of `hololex dump`, and write vectors for `hololex import`."""

import argparse
import os
import time

from gensim.models import FastText, Word2Vec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", help="a sentence on each line")
    parser.add_argument("output", help="the vectors, in word2vec's binary format")
    parser.add_argument("--fasttext", action="store_true")
    parser.add_argument("--skip-gram", action="store_true", help="in place of CBOW")
    for name, default in {"dim": 256, "window": 2, "epochs": 5, "seed": 0, "threads": os.cpu_count()}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()

    start = time.perf_counter()
    model = (FastText if args.fasttext else Word2Vec)(
        corpus_file=args.sentences,
        sg=int(args.skip_gram),
        vector_size=args.dim,
        window=args.window,
        epochs=args.epochs,
        min_count=1,
        seed=args.seed,
        workers=args.threads,
    )
    print(f"trained in {time.perf_counter() - start:.1f} s, with {time.process_time():.1f} s of processor time")
    model.wv.save_word2vec_format(args.output, binary=True)


if __name__ == "__main__":
    main()
