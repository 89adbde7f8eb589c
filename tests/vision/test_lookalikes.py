"""Sheets that differ only in the face, changed by hand, in both modes."""

from functools import cache

import numpy as np
import pytest
from support.footage import SIZE, built
from support.lookalikes.changes import Conditions, Performance, verdicts
from support.lookalikes.expressions import character, with_expression
from support.tracking import live, refined

from puppetry.vision.builder import checks
from puppetry.vision.builder.build import build
from puppetry.vision.records import TrackState
from puppetry.vision.sample.tabletop import Prop, Tabletop, keyed
from puppetry.vision.tracking.identify import Recogniser
from puppetry.vision.tracking.lookalikes import Lookalikes
from puppetry.vision.tracking.model import Model

PRINTED = Conditions(size=(480, 270), longest=140)
REDRAWN = Conditions(size=(480, 270), longest=140, tracing=0.015)
DIM = Conditions(size=(480, 270), longest=140, noise=7, shade=0.35, curl=0.4, defocus=0.7)

both_modes = pytest.mark.parametrize("track", [refined, live])


@cache
def take(change, conditions, who, names, period):
    performance = Performance(character(who), names, change, conditions, seed=3, period=period)
    cast = {name: build(photo, performance.background) for name, photo in performance.photos.items()}
    return performance, cast, [(time, performance.picture(time)) for time in performance.times()]


def judge(performance, cast, samples):
    def claim(name, pose):
        gain, shift = cast[name].from_picture
        return pose.state.name.lower(), pose.gain * (
            gain * performance.photo_probes[name] + shift
        ) + pose.shift

    claims = [{name: claim(name, pose) for name, pose in sample.poses.items()} for sample in samples]
    return verdicts([performance.truth(sample.time) for sample in samples], claims)


@both_modes
@pytest.mark.parametrize(
    ("change", "conditions", "who", "names", "period"),
    [
        ("slide", PRINTED, "child", ("happy", "sad"), 1.2),
        ("lift", DIM, "sun", ("angry", "happy"), 1.2),
        ("back", PRINTED, "sun", ("sad", "crying", "sad"), 1.0),
        ("covered", REDRAWN, "balloon", ("happy", "surprised"), 1.6),
        ("cut", PRINTED, "sun", ("happy", "winking", "angry", "happy"), 0.5),
        ("pair", PRINTED, "balloon", ("happy", "sad"), 1.4),
        ("face", PRINTED, "sun", ("crying", "sad"), 1.6),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_frame_of_a_change_names_the_right_puppet_alone(track, change, conditions, who, names, period):
    performance, cast, frames = take(change, conditions, who, names, period)
    samples = track({name: Model(puppet.cutout) for name, puppet in cast.items()}, frames)
    assert len([fault for fault in judge(performance, cast, samples) if fault]) <= (track is live)
    assert set(samples[-1].poses) == {names[-1]}


@cache
def _sheet(expression):
    return Prop.of(with_expression(character("sun"), expression), 150, keyed((0, 0, 0, 0, 1)), margin=8)


def sheet(expression, *keys):
    return Prop(_sheet(expression).sprite, _sheet(expression).pivot, keyed(*keys))


@cache
def cutout(expression, turn=0, scale=1):
    return build(Tabletop(SIZE, seed=turn).shoot([sheet(expression, (0, 320, 180, turn, scale))])).cutout


def suns():
    return {expression: Model(cutout(expression)) for expression in ("happy", "sad", "angry")}


def cover(x, y, width, height):
    """A plain card of a skin's colour."""
    art = np.full((height, width, 4), (124, 160, 217, 255), np.uint8)
    return Prop.of(art, max(width, height), keyed((0, x, y, 0, 1)))


def film(*scenes):
    """Each scene is a number of frames and the props in them."""
    table = Tabletop(SIZE)
    return [
        (index / 30, table.shoot(props)) for index, props in enumerate(p for n, p in scenes for _ in range(n))
    ]


def states(samples):
    return [{name: pose.state for name, pose in sample.poses.items()} for sample in samples]


def test_a_sheet_that_is_replaced_for_a_moment_is_not_filled_in():
    happy = [sheet("happy", (0, 320, 180, 0, 1))]
    frames = film((6, happy), (4, [sheet("sad", (0, 320, 180, 0, 1))]), (6, happy))
    names = ["happy"] * 6 + ["sad"] * 4 + ["happy"] * 6
    assert states(refined(suns(), frames)) == [{name: TrackState.TRACKED} for name in names]


@both_modes
def test_a_cut_to_another_place_leaves_nothing_held(track):
    frames = film((6, [sheet("happy", (0, 150, 180, 0, 1))]), (6, [sheet("angry", (0, 470, 160, 10, 1))]))
    assert states(track(suns(), frames))[6:] == [{"angry": TrackState.TRACKED}] * 6


@both_modes
def test_of_two_side_by_side_a_covered_one_is_held(track):
    pair = [sheet("happy", (0, 180, 180, 0, 1)), sheet("sad", (0, 440, 180, 0, 1))]
    samples = track(suns(), film((4, pair[:1]), (6, pair), (6, [*pair, cover(180, 180, 200, 200)])))
    assert states(samples)[-6:] == [{"happy": TrackState.HELD, "sad": TrackState.TRACKED}] * 6


def test_a_change_behind_a_covered_face_is_dated_by_the_jump_of_the_paper():
    happy = sheet("happy", (0, 320, 180, 0, 1))
    sad = sheet("sad", (0, 326, 183, 3, 1))
    face = cover(322, 186, 72, 72)
    frames = film((4, [happy]), (6, [happy, face]), (6, [sad, face]), (4, [sad]))
    assert [set(sample.poses) for sample in refined(suns(), frames)] == [{"happy"}] * 10 + [{"sad"}] * 10


@both_modes
@pytest.mark.parametrize("expression", ["happy", "angry"])
def test_a_sheet_that_arrives_with_its_face_covered_gets_no_wrong_name(track, expression):
    arrival = sheet(expression, (0, 320, 180, 0, 1))
    samples = track(suns(), film((8, [arrival, cover(320, 184, 72, 72)]), (3, [arrival])))
    assert {name for sample in samples for name in sample.poses} == {expression}
    assert all(sample.poses for sample in samples[0 if track is refined else 8 :])


def test_expressions_are_grouped_at_any_turn_and_other_drawings_are_not():
    cast = {"happy": cutout("happy"), "sad": cutout("sad", 130, 1.3), "angry": cutout("angry", 250, 0.8)}
    cast |= {name: built(name).cutout for name in ("bee", "snail", "balloon")}
    lookalikes = Lookalikes(Recogniser({name: Model(drawing) for name, drawing in cast.items()}))
    for name in ("happy", "bee", "snail"):
        lookalikes.find(name)
    groups = {name: sorted(lookalikes.of(name)) for name in cast if lookalikes.of(name)}
    assert groups == {"happy": ["angry", "sad"], "sad": ["angry", "happy"], "angry": ["happy", "sad"]}


def test_a_second_photo_is_warned_of_and_another_expression_is_not():
    cast = {name: cutout(name) for name in ("happy", "sad", "angry")}
    signatures = {name: checks.signature(drawing) for name, drawing in cast.items()}
    assert checks.warning_for(cutout("sad", 70, 1.3), signatures, cast.get).startswith('Looks like "sad"')
    assert checks.warning_for(cutout("winking"), signatures, cast.get) == ""
    assert checks.warning_for(cutout("crying", 70, 1.3), signatures, cast.get) == ""
