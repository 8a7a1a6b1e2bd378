import pytest
from conftest import skip

import hololex


def test_spacy_gives_plain_text_roles_tense_and_negation():
    try:
        import spacy

        nlp = spacy.load("en_core_web_sm")
    except (ImportError, OSError):
        skip("spaCy or its model en_core_web_sm is missing", kind="spacy")
    texts = [("The dog chased the cat.\n\nThe cat will not chase\nthe dog.", {"id": "a", "genre": "tale"})]
    space = hololex.index(nlp.pipe([*texts, ("The cat chased the dog.", {"id": "b"})], as_tuples=True))
    assert [utterance["id"] for utterance in space] == ["a.1", "a.2", "b"]
    first, second, third = (set(utterance["features"]) for utterance in space)
    assert {"role:agent=dog", "role:patient=cat", "verb:tense=past"} <= first and "role:agent=cat" in second & third
    assert "negation:main-verb" in second - first
    assert space.search(nlp("A dog followed a cat."), n=1, families="roles")[0]["id"] == "a.1"
    with pytest.raises(TypeError, match="spaCy"):
        hololex.index([nlp("A dog."), 3])
