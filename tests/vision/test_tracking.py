"""Both modes, on footage from the project's own generator."""

import numpy as np
import pytest
from support import tracking
from support.footage import RATE, error, models, palm, pictures, prop

from puppetry.vision.records import TrackState


def refined(cast, frames):
    return tracking.refined(models(*cast), frames)


def live(cast, frames):
    return tracking.live(models(*cast), frames)


both_modes = pytest.mark.parametrize("track", [refined, live])


def errors(name, actor, samples, start=0.3, end=np.inf):
    return np.array([error(name, actor, sample) for sample in samples if start <= sample.time <= end])


def states(name, samples, start, end):
    return {
        s.poses[name].state if name in s.poses else TrackState.ABSENT
        for s in samples
        if start <= s.time <= end
    }


@both_modes
def test_two_turns_and_a_lift_end_without_drift_and_absent_puppets_never_show(track):
    snail = prop("snail", (0.2, 150, 180, 0, 1), (2, 450, 170, 360, 1.5), (3.8, 150, 180, 720, 1))
    samples = track(["snail", "bee", "sun"], pictures([snail], 4))
    assert errors("snail", snail, samples).max() < 1
    assert errors("snail", snail, samples, 3.85).max() < 0.2
    assert {name for sample in samples for name in sample.poses} == {"snail"}


@both_modes
@pytest.mark.parametrize("exposure", [1 / 500, 1 / 35])
def test_a_flick_is_followed_whatever_the_shutter(track, exposure):
    bee = prop("bee", (0.4, 110, 180, 0, 1), (0.9, 530, 150, 50, 1), (1.4, 130, 220, -20, 1))
    assert (errors("bee", bee, track(["bee"], pictures([bee], 1.6, exposure=exposure))) < 2).mean() > 0.9


@both_modes
def test_a_puppet_that_leaves_is_withdrawn_and_one_that_enters_moving_is_picked_up(track):
    sun = prop("sun", (0.4, 400, 180, 0, 1), (1.2, 800, 180, 30, 1))
    bee = prop("bee", (0.8, -120, 100, 0, 1), (2.2, 400, 220, 40, 1))
    samples = track(["sun", "bee"], pictures([sun, bee], 2.2))
    assert states("sun", samples, 1.3, 9) == states("bee", samples, 0, 0.8) == {TrackState.ABSENT}
    assert errors("bee", bee, samples, 1.25 if track is refined else 1.6).max() < 1


def covering(start, end, x=320):
    return palm(
        (start - 0.3, x, 1000, 0, 1), (start, x, 180, 0, 1), (end, x, 180, 0, 1), (end + 0.15, x, 1000, 0, 1)
    )


@both_modes
def test_a_covered_puppet_is_held_and_resumes_at_once(track):
    bee = prop("bee", (0, 320, 180, 10, 1))
    samples = track(["bee"], pictures([bee, covering(0.8, 1.8)], 2.3))
    assert states("bee", samples, 0.85, 1.75) == {TrackState.HELD}
    assert abs(samples[45].poses["bee"].shift - samples[12].poses["bee"].shift) < 1
    assert errors("bee", bee, samples, 1.95).max() < 0.5


@both_modes
def test_a_puppet_moved_while_covered_is_found_soon_after_it_shows(track):
    bee = prop("bee", (0.9, 180, 180, 0, 1), (1.7, 460, 180, 100, 1))
    hand = palm(
        (0.5, 180, 1000, 0, 1),
        (0.8, 180, 180, 0, 1),
        (0.9, 180, 180, 0, 1),
        (1.7, 460, 180, 0, 1),
        (1.8, 460, 180, 0, 1),
        (1.95, 460, 1000, 0, 1),
    )
    assert errors("bee", bee, track(["bee"], pictures([bee, hand], 2.6)), 1.95 + 0.3).max() < 0.5


@both_modes
def test_a_second_copy_never_takes_a_puppet_over(track):
    first = prop("bee", (0, 150, 180, 0, 1))
    copy = prop("bee", (0.4, 800, 180, 20, 1), (0.9, 490, 180, 20, 1))
    samples = track(["bee"], pictures([first, copy, covering(2, 3, x=150)], 3.5))
    places = np.array([sample.poses["bee"].shift for sample in samples[10:]])
    assert np.abs(places - places[0]).max() < 3
    assert errors("bee", first, samples, 3.2).max() < 0.5


@both_modes
def test_a_drawing_that_is_not_in_the_cast_is_not_taken_for_one_that_is(track):
    strangers = [
        prop("sun", (0, 150, 180, 0, 1), (2, 480, 180, 200, 1.2)),
        prop("balloon", (0, 500, 150, 0, 1), (2, 140, 200, -90, 1)),
    ]
    assert not any(sample.poses for sample in track(["bee", "snail"], pictures(strangers, 2)))


@both_modes
def test_when_two_puppets_swap_layers_the_order_follows(track):
    sun = prop("sun", (0, 270, 170, 0, 1))
    snail = prop("snail", (0, 350, 190, 0, 1))
    samples = track(["sun", "snail"], pictures(lambda at: [sun, snail] if at < 1 else [snail, sun], 1.6))
    sun_on_top = [s.poses["sun"].layer > s.poses["snail"].layer for s in samples[15:]]
    assert not any(sun_on_top[: RATE - 15])
    assert all(sun_on_top[round(1.2 * RATE) - 15 :])


def test_a_short_gap_is_filled_and_never_called_tracked():
    bee = prop("bee", (0, 200, 180, 0, 1), (2, 440, 180, 0, 1))
    samples = refined(["bee"], pictures(lambda at: [] if 0.9 < at < 1.1 else [bee], 2))
    assert states("bee", samples, 0.92, 1.08) == {TrackState.FILLED}
    assert np.diff([s.poses["bee"].shift.real for s in samples[24:36]]) == pytest.approx(4, abs=0.3)


def test_a_hold_is_steadied_in_noisy_footage():
    frames = pictures([prop("sun", (0, 320, 180, 0, 1))], 1.5, noise=12)
    shakes = [
        np.abs(np.diff([s.poses["sun"].shift for s in track(["sun"], frames)[12:]])).mean()
        for track in (refined, live)
    ]
    assert shakes[0] < min(0.02, shakes[1] / 3)
