"""Boundaries and scores as their definitions read: an n-gram at a time, in double precision."""

from itertools import permutations

import h5py
import numpy as np

EDGE = None


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


class Level:
    def __init__(self, path):
        with h5py.File(path) as file:
            words = list(file["vocabulary/words"].asstr())

            def table(name):
                return dict(zip(words, file[name][:].astype(float), strict=True))

            self.settings = dict(file.attrs)
            self.counts = dict(zip(words, file["vocabulary/counts"][:].tolist(), strict=True))
            self.environment = table("environment")
            self.learned = table("order" if "order" in file else "memory")
            self.trigrams = table("trigrams") if "trigrams" in file else None
            self.placeholder = file["placeholder"][:].astype(float)
            self.before = file["permutations/before"][:]
            self.environment[EDGE] = self.placeholder[file["permutations/group"][:]]
        self.shares = {word: count / sum(self.counts.values()) for word, count in self.counts.items()} | {EDGE: 0.05}
        self.edge = [EDGE] if self.settings.get("boundaries") else []

    def ngram(self, words, blank):
        vectors = [self.placeholder if at == blank else self.environment[word] for at, word in enumerate(words)]
        gram = vectors[0]
        for vector in vectors[1:]:
            gram = np.fft.ifft(np.fft.fft(gram[self.before]) * np.fft.fft(vector)).real
        return gram

    def learns(self, size, blank):
        in_window = max(blank, size - 1 - blank) <= self.settings["window"]
        return in_window and self.settings["min_n"] <= size <= self.settings["max_n"]

    def blank(self, words, at):
        """The n-grams that the word at this place learns, each as its words and the word's place there."""
        window = self.settings["window"]
        ends = range(at + 1, min(len(words), at + window + 1) + 1)
        spans = [(start, end) for start in range(max(0, at - window), at + 1) for end in ends]
        return [(words[start:end], at - start) for start, end in spans if self.learns(end - start, at - start)]

    def resonance(self, words):
        apart = len(words) == 3 and self.trigrams
        memory = apart or self.learned
        members = [(at, word) for at, word in enumerate(words) if apart or self.learns(len(words), at)]
        members = [(at, word) for at, word in members if word is not EDGE]
        if not members:
            return 0
        weights = np.array([self.counts[word] ** -0.5 for _, word in members])
        cosines = [cosine(memory[word], self.ngram(words, at)) for at, word in members]
        return np.sqrt(len(self.placeholder)) * weights @ cosines / np.linalg.norm(weights)

    def scores(self, words):
        """The score of each word, and of the sentence's end."""
        padded = [*self.edge, *words, *self.edge]

        def term(end, size):
            return np.arcsinh(self.resonance(padded[end - size : end]) / 2) if size <= end else 0

        ends = range(len(self.edge) + 1, len(padded) + 1)
        return [term(end, 2) + 0.7 * term(end, 3) + 0.25 * np.log(self.shares[padded[end - 1]]) for end in ends]


def training_error(path, lines):
    """The largest relative error in the memory of a level that was trained on the file `lines`."""
    level = Level(path)
    memory = {word: level.environment[word].copy() for word in level.learned}
    for word, share in level.shares.items():
        level.environment[word] *= (1 + share / 1e-4) ** -level.settings["frequency_weight"]
    with open(lines) as file:
        for words in ([EDGE, *line.split(), EDGE] for line in file):
            for at in range(1, len(words) - 1):
                memory[words[at]] += sum(level.ngram(*gram) for gram in level.blank(words, at))
    return max(np.linalg.norm(level.learned[word] - own) / np.linalg.norm(own) for word, own in memory.items())


def score(path, sentences, side):
    level = Level(path)
    usable = [word for word, count in level.counts.items() if count and word != "<unk>"]
    results = []
    for words in map(str.split, sentences):
        scores = level.scores(words)[: len(words) if side == "left" else None]
        result = {"score": np.mean(scores), "words": []}
        for at, word in enumerate(words):
            seen = [*level.edge, *words[: at + 1]] if side == "left" else [*level.edge, *words, *level.edge]
            grams = level.blank(seen, at + len(level.edge))
            item = {"word": word, "cosine": None, "rank": None, "count": level.counts[word], "score": scores[at]}
            if grams:
                probe = sum(level.ngram(*gram) for gram in grams)
                item["cosine"] = cosine(level.learned[word], probe)
                item["rank"] = 1 + sum(int(cosine(level.learned[other], probe) > item["cosine"]) for other in usable)
            result["words"].append(item)
        results.append(result)
    return results


def order(path, sentences):
    level = Level(path)
    items = []
    for words in (tuple(sentence.split()) for sentence in sentences):
        orders = sorted(set(permutations(words)), key=lambda order: -sum(level.scores(order)))
        items.append({"produced": " ".join(orders[0]), "rank": 1 + orders.index(words)})
    return {"accuracy": np.mean([item["rank"] == 1 for item in items]), "items": items}
