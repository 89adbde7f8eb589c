"""Typed text becomes spoken words, and every word gets a pronunciation."""

import random
import re
import string

import pytest

from puppetry.video_puppetry.sound.cue_fitting import PHONES
from puppetry.video_puppetry.sound.spelling import guess_phones
from puppetry.video_puppetry.sound.spoken_words import readings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Don\u2019t—STOP," said Mr. Zoë...', ["don't stop said mister zoe"]),
        ("$3 & 5%", ["three dollars and five percent"]),
        ("2.5", ["two point five"]),
        ("the 20th", ["the twentieth", "the two zeroth"]),
        ("1905", ["one thousand nine hundred five", "nineteen oh five", "one nine zero five"]),
        ("1,000,021st", ["one million twenty first", "one zero zero zero zero two first"]),
        ("?! 你好", []),
    ],
)
def test_text_is_read_as_it_is_spoken(text, expected):
    assert [" ".join(words) for words in readings(text)] == expected


def test_any_text_gives_words_that_can_be_pronounced():
    chance = random.Random(0)
    pieces = [*string.printable, *"éßİ½²٣€£’\0\ud800漢", "th", "000", "9" * 5000, "a" * 500, "n't"]  # noqa: RUF001
    words = set()
    for _ in range(600):
        text = "".join(chance.choices(pieces, k=chance.randrange(20)))
        words.update(*readings(text))
    assert len(words) > 500
    for word in words:
        assert re.fullmatch("[a-z][a-z']{0,39}", word)
        phones = guess_phones(word, {}.get).split()
        assert phones and set(phones) <= PHONES, word


def test_any_amount_is_read_as_words_that_add_up_to_it():
    values = {readings(str(number))[0][0]: number for number in (*range(20), *range(20, 100, 10))}
    scales = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
    chance = random.Random(0)
    for _ in range(300):
        number = chance.randrange(10 ** chance.randint(1, 12))
        total = group = 0
        for word in readings(f"{number:,}")[0]:
            if word in scales:
                total += group * scales[word]
                group = 0
            else:
                group = group * 100 if word == "hundred" else group + values[word]
        assert total + group == number


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("zorblax", "Z AO R B L AE K S"),
        ("phoomb", "F UW M"),
        ("aaah", "AA"),
        ("snoughcake", "S N AW K EY K"),
    ],
)
def test_an_unknown_word_is_sounded_out(word, phones):
    assert guess_phones(word, {}.get) == phones


def test_a_known_word_inside_an_unknown_one_keeps_its_own_sounds():
    assert guess_phones("laughbot", {"laugh": "L AE F"}.get) == "L AE F B AA T"
