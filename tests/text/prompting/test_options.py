from math import log

import pytest

from tagboard.text.prompting.options import Token, option_chances

OPTIONS = ["Neural_Networks", "Neural coding", "Theory", "Theory of mind", "C", "C++"]


def token(text, chance, **others):
    alternatives = [{"token": each, "logprob": log(value)} for each, value in {text: chance, **others}.items()]
    return Token(token=text, logprob=log(chance), top_logprobs=alternatives)


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("**neural networks**.", 0),
        ("Theory of mind", 3),
        ("It is Theory, not Neural coding.", 2),
        ("<think>Theory?</think> C++", 5),
        ("Chemistry", None),
        ("", None),
    ],
)
def test_without_likelihoods_the_named_option_has_all_the_weight(reply, chosen):
    expected = None if chosen is None else [float(place == chosen) for place in range(6)]
    assert option_chances(OPTIONS, reply, []) == expected


def test_likelihoods_are_followed_until_one_option_is_left():
    tokens = [token("Neural", 0.6, Theory=0.2, Sorry=0.2), token(" Net", 0.75, **{" cod": 0.25}), token("works", 0.1)]
    expected = [0.6 * 0.75, 0.6 * 0.25, 0.1, 0.1, 0, 0]
    assert option_chances(OPTIONS, "Neural Networks", tokens) == pytest.approx([each / 0.8 for each in expected])


def test_an_option_that_begins_another_keeps_what_the_other_does_not_take():
    tokens = [token("Theory", 0.9, Neural=0.1), token(".", 0.8, **{" of": 0.2})]
    assert option_chances(OPTIONS, "Theory.", tokens) == pytest.approx([0.05, 0.05, 0.72, 0.18, 0, 0])


def test_likelihoods_of_other_words_are_not_used():
    assert option_chances(OPTIONS, "Theory", [token("Hmm", 0.5, Neural=0.5)]) == [0, 0, 1, 0, 0, 0]
