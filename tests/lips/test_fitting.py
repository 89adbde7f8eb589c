"""Phones become cues on the film's frames, and long sounds are divided at their pauses."""

import random
from itertools import pairwise

import numpy as np
import pytest

from puppetry.video_puppetry.sound.cue_fitting import PHONES, SHORTEST_HOLD, Phone, fit_cues
from puppetry.video_puppetry.sound.utterances import LONGEST_UTTERANCE, find_utterances

CLOSURES = {"P": "A", "B": "A", "M": "A", "F": "G", "V": "G"}


def said(names, length=0.1, start=0.5):
    return [
        Phone(start + at * length, start + (at + 1) * length, one) for at, one in enumerate(names.split())
    ]


def shapes(cues):
    return "".join(shape for _, shape in cues)


def babble(seed):
    chance = random.Random(seed)
    phones = []
    time = chance.choice([0, 0.3])
    for _ in range(60):
        end = time + chance.choice([0.03, 0.04, 0.06, 0.1, 0.25])
        phones.append(Phone(time, end, chance.choice(sorted(PHONES))))
        time = end + chance.choice([0] * 9 + [0.03, 0.5])
    return phones


@pytest.mark.parametrize(
    ("names", "expected"),
    [("M AA M AA", "XADADX"), ("F UW D", "XGFBX"), ("B AO L", "XAEHX"), ("S EH V", "XBCGX"), ("", "X")],
)
def test_slow_speech_gets_a_shape_for_each_sound(names, expected):
    assert shapes(fit_cues(said(names, 0.15), 24)) == expected


def test_a_diphthong_moves_from_one_vowel_to_the_other():
    assert shapes(fit_cues(said("AY", 0.4), 24)) == "XDBX"


def test_the_lips_part_between_two_closures_however_short_the_vowel():
    assert shapes(fit_cues(said("B IH B", 0.045), 24)).count("A") == 2


def test_a_short_gap_does_not_shut_the_mouth_but_a_pause_does():
    assert shapes(fit_cues(said("AA", 0.2) + said("AA", 0.2, 0.73), 24)) == "XDX"
    assert shapes(fit_cues(said("AA", 0.2) + said("AA", 0.2, 1.0), 24)) == "XDXDX"


@pytest.mark.parametrize("rate", [1, 8, 12, 24000 / 1001, 25, 30, 60, 240])
@pytest.mark.parametrize("seed", range(4))
def test_any_phones_give_cues_on_frames_that_keep_each_closure_and_do_not_flicker(seed, rate):
    phones = babble(seed)
    cues = fit_cues(phones, rate)
    starts = np.array([start for start, _ in cues])
    assert (starts[0], cues[-1][1]) == (0, "X")
    assert starts * rate == pytest.approx(np.round(starts * rate))
    assert all(one[0] < other[0] and one[1] != other[1] for one, other in pairwise(cues))
    for before, (start, shape), after in zip(cues, cues[1:], cues[2:], strict=False):
        if shape not in "AG" and after[0] - start < SHORTEST_HOLD - 1e-9:
            assert {before[1], after[1]} <= {"A", "G"}
    for phone in (phone for phone in phones if phone.name in CLOSURES and rate > 20):
        first, last = np.searchsorted(starts, [max(phone.start - 1 / rate, 0), phone.end + 1 / rate], "right")
        assert CLOSURES[phone.name] in shapes(cues[first - 1 : last])


def test_utterances_are_parted_by_pauses_and_keep_a_margin():
    decibels = np.full(1000, -70.0)
    decibels[100:200] = decibels[230:300] = decibels[600:700] = -30
    assert list(find_utterances(decibels)) == [(75, 324), (575, 724)]


def test_speech_with_no_pause_is_cut_where_it_is_quietest():
    decibels = np.random.default_rng(0).uniform(-50, -20, 6000)
    decibels[890:910] = -55
    spans = list(find_utterances(decibels))
    assert spans[0][1] == pytest.approx(900, abs=3)
    assert all(one[1] == other[0] for one, other in pairwise(spans))
    assert (spans[-1][1], max(end - start for start, end in spans) <= LONGEST_UTTERANCE) == (6000, True)


@pytest.mark.parametrize("level", [-100.0, -30.0])
def test_a_steady_sound_has_no_utterance(level):
    assert list(find_utterances(np.full(500, level))) == []
