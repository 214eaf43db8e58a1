import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugtagger import PlugTaggerError
from plugtagger.splitting import Splitting, _apply_rules, split_text


def split(text, **style):
    sentences = split_text(text, Splitting(**style))
    return " | ".join(" ".join(text[start:end] for start, end in words) for words in sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't fly to the U.S. or Paris, ever.", "I do n't fly to the U.S. or Paris , ever ."),
        (
            'He said "Go." Then (why?) he left!! Odd.',
            'He said " Go . " | Then ( why ? ) | he left ! ! | Odd .',
        ),
        ("Mr. Berg paid $3.50", "Mr. Berg paid $ 3.50"),
        ("First line\nSecond line", "First line | Second line"),
        (
            "a line that was\nwrapped\n\nthen a paragraph",
            "a line that was wrapped | then a paragraph",
        ),
        ("ok 👩‍👩‍👧🇳🇴🇵🇪👍🏽", "ok 👩‍👩‍👧 🇳🇴 🇵🇪 👍🏽"),
    ],
)
def test_splits_as_the_corpora_do(text, expected):
    assert split(text) == expected


def test_hyphens_follow_the_plugin():
    assert split("well-known 3-2") == "well - known 3 - 2"
    assert split("well-known 3-2", split_hyphens=False) == "well-known 3-2"


def test_languages():
    assert split("l'eau du puits", language="fr") == "l' eau du puits"
    with pytest.raises(PlugTaggerError, match="'qq'"):
        split("a", language="qq")


@given(st.text(string.ascii_letters, min_size=1) | st.sampled_from(["cannot", "dont", "Im", "km"]))
def test_the_shortcut_for_plain_words_agrees_with_the_rules(word):
    assert tuple(split_text(word, Splitting())[0]) == _apply_rules(word, Splitting())
