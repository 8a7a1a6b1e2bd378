import gc
import json
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import NOUNS, VERBS, program, sample, write

import hololex


def test_tables_are_read_only_views_that_outlive_their_level(run, folder):
    level = hololex.load(folder / "level-2.h5")
    assert np.shares_memory(level.environment, level.environment) and np.shares_memory(level["owl"], level.memory)
    memory, environment, words, counts = level.memory, level.environment, level.words, level.counts
    with pytest.raises(ValueError):
        memory.flags.writeable = True
    assert level.context is None
    del level
    gc.collect()
    with h5py.File(folder / "level-2.h5") as file:
        assert np.array_equal(memory, file["memory"]) and np.array_equal(environment, file["environment"])
        assert words == list(file["vocabulary/words"].asstr()) and np.array_equal(counts, file["vocabulary/counts"])


@pytest.mark.parametrize(
    "name, asked",
    [
        ("similar", ["owl"]),
        ("analogy", ["owl", "sees", "fox"]),
        ("cloze", ["the _ sees a fox"]),
        ("before", ["sees"]),
        ("after", ["the"]),
    ],
)
def test_lists_are_the_programs_for_one_question_and_for_many(level, folder, name, asked):
    with open("out.tsv", "w") as out:
        out.write(program(name, folder / "level-1.h5", *asked, "-n", 4, "--tsv"))
    expected = pd.read_csv("out.tsv", sep="\t")
    one = pd.DataFrame(getattr(level, name)(*asked, n=4))
    assert any(list(expected[column]) == list(one.word) for column in expected)
    assert np.allclose(one.cosine, expected.cosine, atol=1e-5)

    many = pd.DataFrame(getattr(level, name)(*([term] * 6 + [term.replace("e", "zz") + "z"] for term in asked), n=4))
    assert list(many.word[:24]) == list(one.word) * 6 and list(many.cosine[:24]) == list(one.cosine) * 6
    assert len(many) == 25 and list(many.missing.notna()) == [False] * 24 + [True]


def test_cosines_and_measures_are_numpys(level):
    units = level.memory / np.linalg.norm(level.memory, axis=1, keepdims=True)
    cosines = units @ units.T
    assert np.allclose(level.matrix(level.words), cosines, atol=1e-5)
    assert np.allclose(pd.DataFrame(level.cosine("owl", pd.Series(level.words))).cosine, cosines[level.index("owl")])
    measures = pd.DataFrame(level.measures(n=3))
    assert list(measures["count"]) == list(level.counts)
    assert np.allclose(measures.length, np.linalg.norm(level.memory, axis=1))
    assert np.allclose(measures.density, np.sort(cosines)[:, -4:-1].mean(axis=1), atol=1e-5)
    assert [row["cosine"] is None for row in level.fluency(["owl", "fox", "yak"])] == [False, True]
    assert level.cloze("the _ sees", by="frequency")[0].word in NOUNS
    assert level.similar("follow", unseen=True)[0].word == "follows"


def test_scores_are_the_programs(level, folder):
    texts = ["the owl sees a fox", "the yak sees"]
    expected = program("score", folder / "level-1.h5", *texts, "--side", "left", "--json")
    scored = level.score(texts, side="left")
    assert [(row["score"], row["words"]) for row in scored] == [(row["score"], row["words"]) for row in expected]
    assert [row["missing"] for row in scored] == [None, "yak"]
    regions = level.score(["the owl", "sees", "a fox"], side="left", rows="words")
    assert [word for region in regions for word in region["words"]] == scored[0]["words"]


def test_compare_finds_the_word_whose_use_changed():
    def corpus(seed, changed):
        draw = np.random.default_rng(seed)
        return [[f"w{word}", f"c{(word + (word == changed)) % 2}{draw.integers(3)}"] for word in list(range(120)) * 25]

    a, b = (hololex.train(corpus(seed, changed), levels=1, dim=64)[1] for seed, changed in [(0, None), (1, 7)])
    assert pd.DataFrame(a.compare(b)).word[0] == "w7"
    assert [row["flagged"] for row in a.compare(b, ["w7", "yak"])] == [True, None]


def test_threads_share_a_level(level):
    fresh = hololex.Level.from_array(level.memory, level.words)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fresh.similar, NOUNS * 5)) == [level.similar(word) for word in NOUNS * 5]


TESTS = ["the owl sees a fox", "the vole fears a crow"]
TAGS = [(word, "N") for word in NOUNS] + [(word, "V") for word in VERBS]


@pytest.mark.parametrize(
    "name, flag, headings, rows, options",
    [
        ("pos", "--tags", "word tag", TAGS, {"min_count": 2}),
        ("pairs", "--tags", "word tag", TAGS, {"count": 3, "min_count": 1}),
        ("types", "--supertags", "word type count", [(*row, 9) for row in TAGS], {"min_count": 1}),
        ("similarity", "--pairs", "word1 word2 score", [("owl", w, len(w) + 0.5) for w in VERBS + NOUNS[1:]], {}),
        ("analogy", "--questions", "word1 word2 word3 word4", [("owl", "sees", "fox", "hears")], {}),
        ("minimal-pairs", "--pairs", "good bad", [("the owl sees", "owl the sees")], {}),
        ("order", "--tests", "sentence", TESTS, {"by": "resonance", "beam": 5}),
        ("order", "--tests", "sentence", TESTS, {"corpus": "text.corpus", "samples": 2, "sample_size": 5}),
    ],
)
def test_evaluations_are_the_programs(run, folder, name, flag, headings, rows, options):
    hololex.prepare(sample(60, 0), "text.corpus")
    frame = pd.DataFrame(rows, columns=headings.split())
    frame.to_csv("gold.tsv", sep="\t", index=False)
    flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
    expected = program("eval", name, folder / "level-2.h5", flag, "gold.tsv", *flags, "--json")
    found = json.loads(json.dumps(run[2].evaluate(name, "gold.tsv", **options)))
    # The program lists the items only on request.
    assert {**found, "items": None} == {**expected, "items": None}
    from_values = run.evaluate(name, frame if name != "order" else frame.sentence, **options)[-1]
    for key in {"accuracy", "spearman", "rising"} & set(expected):
        assert json.loads(json.dumps(from_values[key])) == expected[key]


def test_choices_and_sentences_are_evaluated(level):
    assert level.evaluate("choice", [("owl", "fox", ["sees", "a"]), ("owl", "sees", ["fox"])])["accuracy"] == 0.5
    result = level.evaluate("sentence", TESTS, exemplars=[" ".join(words) for words in sample(20, 3)])
    assert [item["sentence"] for item in result["items"]] == TESTS


def test_vectors_go_to_gensim_and_files_and_back(level):
    keyed = level.to_gensim()
    assert [word for word, _ in keyed.most_similar("owl", topn=3)] == [word for word, _ in level.similar("owl", 3)]
    assert keyed.get_vecattr("the", "count") == 60
    level.export("vectors.bin")
    for back in (hololex.Level.from_gensim(keyed), hololex.Level.from_file("vectors.bin")):
        assert back.words == level.words and back.digest == level.digest
    strided = np.asfortranarray(level.memory.astype(">f8"))
    counted = hololex.Level.from_array(strided, np.array(level.words), counts=level.counts)
    assert counted.digest == level.digest and counted.similar("owl", min_count=60) == level.similar("owl", min_count=60)
    assert hololex.train(write("text.txt", sample(5, 0)), from_=counted).levels[-1] == 1
