import numpy as np
import pandas as pd
from conftest import program, sample, write

import hololex


def test_a_space_is_the_programs():
    sentences = sample(40, 0)
    program("utterances", "index", write("text.txt", sentences), "-o", "theirs.h5", "--dim", 300, "--seed", 2)
    theirs = hololex.Space.load("theirs.h5")
    for source in ("text.txt", [{"text": " ".join(sentence)} for sentence in sentences]):
        space = hololex.index(source, dim=300, seed=2)
        assert np.array_equal(space.vectors(), theirs.vectors())
    space.save("ours.h5")
    [expected] = program("utterances", "search", "ours.h5", "--text", "the owl sees", "-n", 3, "--json")
    assert list(pd.DataFrame(space.search("the owl sees", n=3)).row) == [hit["row"] for hit in expected["hits"]]
    assert [hit["row"] != 0 for hit in space.search([0, 0], n=1)] == [True, True]
    assert space.explain(0, 1)["shared"] and space.features("word:") and space.recovery([200], 5)[0]["dim"] == 200


def test_facts_are_labels():
    rows = [{"text": f"w{n} is {mood}", "mood": mood, "note": np.nan} for n in range(20) for mood in ("glad", "sad")]
    space = hololex.index(rows)
    assert {feature["feature"] for feature in space.features("fact:")} == {"fact:mood=glad", "fact:mood=sad"}
    by_fact = space.ablate(by_fact="mood")
    assert by_fact["models"][0]["accuracy"] == 1
    assert space.ablate(pd.DataFrame(rows).mood)["models"] == by_fact["models"]
