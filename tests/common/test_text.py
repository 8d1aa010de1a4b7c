import os

import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from linkstack.common.matrices import unit_rows
from linkstack.common.read.text import WORD, text_vectors, word_counts
from linkstack.common.settings import WORD_SLOTS, TextSettings


def nearest(texts, **settings):
    vectors = unit_rows(text_vectors(texts, TextSettings(**settings), "cpu"))
    return (vectors @ vectors.T - 2 * np.eye(len(texts))).argmax(axis=1).tolist()


def test_words_are_counted_as_scikit_learn_did_for_the_models_that_are_stored():
    texts = ["The melting of sea ice, and SEA ICE in summer", "", "of the", "图神经网络 Núñez 3D a"]
    options = {"stop_words": "english", "ngram_range": (1, 2), "alternate_sign": False, "norm": None}
    expected = HashingVectorizer(token_pattern=WORD, n_features=WORD_SLOTS, **options).transform(texts)
    assert expected.max() == 2 and (word_counts(texts) != expected).nnz == 0


def test_texts_that_share_words_are_nearest_also_in_chinese():
    texts = [
        "Melting of sea ice",
        "图神经网络",
        "The deep mantle plume",
        "SEA ICE in summer",
        "卷积神经网络",
        "A mantle plume",
    ]
    assert nearest(texts) == [3, 4, 5, 0, 1, 2]


@pytest.mark.parametrize("texts", [["one"], ["the", "of"], ["ice", "rock"], ["ice", "ice"]])
def test_texts_with_too_little_in_common_give_no_vectors_or_finite_ones(texts):
    vectors = text_vectors(texts, TextSettings(), "cpu")
    assert len(vectors) == len(texts) and np.isfinite(vectors).all()


def test_a_sentence_model_matches_texts_that_share_no_word():
    if not os.environ.get("LINKSTACK_ALL_TESTS"):
        pytest.importorskip("sentence_transformers")
    texts = ["Melting glaciers", "Neural networks", "Polar ice is thawing", "Deep learning"]
    assert nearest(texts, model="sentence-transformers/all-MiniLM-L6-v2") == [2, 3, 0, 1]


def test_an_e5_model_gets_its_prompt_unless_the_config_gives_another():
    models = {"model": "intfloat/e5-small-v2"}, {"model": "intfloat/e5-small-v2", "prompt": ""}, {"model": "base5"}
    assert [TextSettings(**settings).prompt_for_model for settings in models] == ["query: ", "", None]
