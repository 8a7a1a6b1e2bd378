"""All evaluations at once, the tests between levels and the report, against the program's."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from conftest import NOUNS, VERBS, program, sample, write

import hololex

TAGS = [(word, "N") for word in NOUNS] + [(word, "V") for word in VERBS]


@pytest.fixture
def gold():
    os.mkdir("gold")
    pd.DataFrame(TAGS).to_csv("gold/brill-tags.tsv", sep="\t", header=["word", "tag"], index=False)
    return Path("gold")


def as_json(value):
    return json.loads(json.dumps(value))


def test_tests_between_levels_are_the_programs(run, folder, gold):
    expected = program("eval", "pos", folder, "--tags", gold / "brill-tags.tsv", "--min-count=1", "--json")["tests"]
    assert len(expected) == 4 and run.compare_levels("pos", TAGS, min_count=1) == expected


def test_results_name_their_runs_if_there_are_several(run, folder):
    other = hololex.train(sample(40, 1), levels=1, dim=16, output="other")
    results = pd.DataFrame(hololex.evaluate([run, other], "pos", TAGS, min_count=1))
    assert list(results.run) == [str(folder)] * 3 + [os.path.abspath("other")] * 2


def test_a_study_gives_the_programs_scores_and_page(gold):
    text = write("text.txt", sample(600, 0))
    options = {"levels": 2, "dim": 32, "online": True}
    program("train", text, "-o", "theirs/run", "--levels=2", "--dim=32", "--online", "--snapshots=1500")
    expected = program("eval", "all", "theirs/run", "--gold", gold, "--only=pos", "--json")["results"]
    reported = program("report", "theirs/run", "-o", "theirs/page.html", "--json")

    run = hololex.train(text, output="run", snapshots=[1500], **options)
    # A run still finds its folder.
    os.chdir(gold)
    with pytest.warns(UserWarning, match="skipped pos on kelly-words.txt"):
        results = pd.DataFrame(run.evaluate_all(".", only="pos"))
    assert len(results) > 3 and list(results.value) == [result["score"]["value"] for result in expected]
    assert as_json(run.report("page.html")) == {key: reported[key] for key in ("scores", "findings", "left_out")}
    assert sorted(os.listdir("page-figures")) == sorted(os.listdir("../theirs/page-figures"))


def test_a_run_in_memory_is_scored_and_nothing_is_written(gold):
    run = hololex.train(sample(600, 0), levels=1, dim=32)
    with pytest.warns(UserWarning, match="skipped"):
        results = run.evaluate_all(gold)
    assert [result["value"] for result in results] == [own["leave_one_out"] for own in run.evaluate("pos", TAGS)]
    assert os.listdir() == ["gold"]
    (gold / "men.txt").write_text("owl fox many\n")
    with pytest.raises(ValueError, match="similarity on men.txt"), pytest.warns(UserWarning):
        run.evaluate_all(gold)


def test_a_report_has_ones_own_results_and_words():
    run = hololex.train(sample(60, 0), levels=1, dim=32, output="run")
    run.evaluate("pos", TAGS, min_count=1, save=True)
    Path("words.csv").write_text("cue,kind\nowl,hunters\nfox,hunters\nvole,prey\n")
    grouped = {"owl": "hunters", "fox": "hunters", "vole": "prey"}
    for words, options in [(list(grouped), {}), (grouped, {}), ("words.csv", {"columns": ["cue", "kind"]})]:
        scores = hololex.report([run], words=words, **options)["scores"]
        assert [(score["level"], score["gold"]) for score in scores] == [(0, "values"), (1, "values")]
        page = Path("report.html").read_text()
        assert "vole" in page and "stoat" not in page and ("hunters" in page) != isinstance(words, list)
