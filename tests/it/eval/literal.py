"""Each evaluation as its definition reads, in double precision. Results have the shape of `--json`."""

from collections import Counter, defaultdict
from decimal import Decimal
from itertools import combinations, permutations

import h5py
import numpy as np


def unit(v):
    return v / np.linalg.norm(v)


def rows(path):
    with open(path) as file:
        return [line.split() for line in file]


def vectors(path, min_count=1):
    with h5py.File(path) as level:
        table = zip(level["vocabulary/words"].asstr(), level["vocabulary/counts"], level["memory"][:], strict=True)
        return {word: unit(m.astype(float)) for word, count, m in table if count >= min_count and word != "<unk>"}


def pos(path, tags):
    v, gold = vectors(path, 5), dict(rows(tags))
    sizes = Counter(gold[w] for w in v if w in gold)
    names = sorted((tag for tag in sizes if sizes[tag] > 1), key=lambda tag: (-sizes[tag], tag))
    words = [w for w in v if gold.get(w) in names]

    def nearest(word, without=None):
        return max(names, key=lambda tag: v[word] @ unit(sum(v[w] for w in words if gold[w] == tag and w != without)))

    return {
        "words": len(words),
        "accuracy": np.mean([nearest(w) == gold[w] for w in words]),
        "leave_one_out": np.mean([nearest(w, w) == gold[w] for w in words]),
        "chance": 1 / len(names),
        "commonest_share": sizes[names[0]] / len(words),
        "tags": names,
        "confusion": [[sum(gold[w] == a and nearest(w) == b for w in words) for b in names] for a in names],
    }


def pairs(path, below, word_list, count):
    from scipy.stats import binomtest

    v, u = vectors(path), vectors(below)
    gold = {row[0]: set(row[3]) for row in rows(word_list)}
    every = list(combinations([w for w in v if w in gold], 2))

    def match(a, b):
        return "exact" if gold[a] == gold[b] else "partial" if gold[a] & gold[b] else "mismatch"

    def tally(found, kind):
        k, chance = sum(match(*p) == kind for p in found), np.mean([match(*p) == kind for p in every])
        return {"kind": kind, "count": k, "chance": chance, "p": binomtest(k, len(found), chance).pvalue}

    def direction(sign):
        found = []
        for a, b in sorted(every, key=lambda p: sign * (u[p[0]] @ u[p[1]] - v[p[0]] @ v[p[1]])):
            if len(found) < count and not any(a in pair or b in pair for pair in found):
                found.append((a, b))
        return {
            "matches": [tally(found, kind) for kind in ["exact", "partial", "mismatch"]],
            "pairs": [{"words": [a, b], "below": u[a] @ u[b], "cosine": v[a] @ v[b]} for a, b in found],
        }

    return {"rising": direction(1), "falling": direction(-1)}


def types(path, supertags):
    from scipy.stats import spearmanr

    v, counts = vectors(path), defaultdict(Counter)
    for word, name, count in rows(supertags):
        counts[word][name] += int(count)
    words, names = [w for w in v if w in counts], sorted({row[1] for row in rows(supertags)})
    t = {w: unit(np.array([counts[w][name] for name in names])) for w in words}

    def rho(some):
        return spearmanr([(round(t[a] @ t[b], 10), v[a] @ v[b]) for a, b in some])[0]

    items = [{"word": a, "spearman": rho((a, b) for b in words if b != a)} for a in words]
    return {"spearman": rho(combinations(words, 2)), "words": len(words), "items": items}


def similarity(path, ratings):
    from scipy.stats import spearmanr

    v = vectors(path)
    scored = [(float(rating), v[a] @ v[b]) for a, b, rating in rows(ratings) if a in v and b in v]
    return {"spearman": spearmanr(scored)[0], "pairs": len(scored)}


def analogy(path, questions):
    v = vectors(path)
    asked = [q for q in rows(questions) if len(q) == 4 and all(w in v for w in q)]
    answers = [max(v.keys() - {a, b, c}, key=lambda w: v[w] @ (v[b] - v[a] + v[c])) for a, b, c, _ in asked]
    accuracy = np.mean([answer == q[3] for answer, q in zip(answers, asked, strict=True)])
    return {"accuracy": accuracy, "items": [{"answer": answer} for answer in answers]}


def edit_distance(a, b):
    if not a or not b:
        return len(a) + len(b)
    replace = edit_distance(a[1:], b[1:]) + (a[0] != b[0])
    return min(replace, edit_distance(a[1:], b) + 1, edit_distance(a, b[1:]) + 1)


class ExemplarModel:
    def __init__(self, path, positions=True, exponent=None):
        with h5py.File(path) as level:
            self.before, group = level["permutations/before"][:], level["permutations/group"][:]
            self.placeholder = level["placeholder"][:].astype(float)
        self.e = {word: unit(m - m.mean())[group] for word, m in vectors(path).items()}
        self.positions, self.exponent, self.orders = positions, exponent, {}

    def convolve(self, a, word):
        return np.fft.irfft(np.fft.rfft(a) * np.fft.rfft(self.e[word]), len(a))

    def order_vector(self, words):
        if words not in self.orders:
            grams, places, place = 0, 0, self.placeholder
            for start, first in enumerate(words):
                gram = self.e[first]
                grams = grams + gram
                for word in words[start + 1 :]:
                    gram = self.convolve(gram[self.before], word)
                    grams = grams + gram
                places, place = places + self.convolve(place, first), place[self.before]
            self.orders[words] = unit(unit(grams) + self.positions * unit(places))
        return self.orders[words]

    def trial(self, test, exemplars):
        def bag(words):
            return unit(sum(self.e[w] for w in sorted(words)))

        test, exemplars = tuple(test), [tuple(x) for x in exemplars if len(x) == len(test)]
        cosines = [bag(test) @ bag(x) for x in exemplars]
        if self.exponent:
            weights = [Decimal(cosine) ** self.exponent for cosine in cosines]
            largest = max(map(abs, weights))
            echo = sum(float(w / largest) * self.order_vector(x) for w, x in zip(weights, exemplars, strict=True))
        else:
            echo = self.order_vector(exemplars[np.argmax(cosines)])
        scores = {words: self.order_vector(words) @ echo for words in set(permutations(test))}
        best, values = max(scores, key=scores.get), np.array(list(scores.values()))
        return {
            "accuracy": int(best == test),
            "rank": 1 + int(sum(values > scores[test])),
            "deviation": (scores[test] - values.mean()) / values.std(ddof=1),
            "edit_distance": edit_distance(best, test),
            "produced": [{"sentence": " ".join(best)}],
        }


def order(path, tests, exemplars, hold_out=False, min_count=1, **settings):
    model, tests, frequent = ExemplarModel(path, **settings), rows(tests), vectors(path, min_count)
    bags = [sorted(test) for test in tests if hold_out]
    kept = [x for x in rows(exemplars) if sorted(x) not in bags and all(w in frequent for w in x)]
    items = [model.trial(test, kept) for test in tests]
    pools = [{"length": n, "available": sum(len(x) == n for x in kept)} for n in sorted({len(t) for t in tests})]
    return {"accuracy": np.mean([item["accuracy"] for item in items]), "items": items, "exemplars": {"pools": pools}}


def deviations(path, sentence, exemplars, size, **settings):
    """The sentence's deviation in every possible sample, in rising order."""
    model = ExemplarModel(path, **settings)
    return sorted(model.trial(sentence.split(), sample)["deviation"] for sample in combinations(rows(exemplars), size))
