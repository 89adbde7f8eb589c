import numpy as np
import pytest
from pytest import approx

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.pads.pad_map import Bin, Column, Face, Pad, PadMap, place_of, words_of
from puppetry.video_puppetry.pads.pose_blending import PoseSet
from puppetry.video_puppetry.pads.response import Response
from puppetry.video_puppetry.pads.weight_control import PerformerInput, WeightController
from puppetry.video_puppetry.pads.weights import Spot, between_nearest

LEFT, RIGHT, UP = (Spot(f"body: {word}", place_of(word)) for word in ("left", "right", "up"))
FACES = Face("face: smile", "A"), Face("face: frown", "S"), Face("face: open", "D", is_mouth=True)


def test_the_paper_s_cases():
    assert between_nearest([LEFT, RIGHT], (0, 0.4, 0.2)) == approx({LEFT.name: 0.5, RIGHT.name: 0.5})
    assert between_nearest([LEFT, RIGHT], (1.6, 0, 0)) == {LEFT.name: 0, RIGHT.name: 1}
    assert between_nearest([LEFT, RIGHT, UP], (0.5, 0, 0.5)) == approx({UP.name: 0.5, RIGHT.name: 0.5})
    middle = Spot("body: middle", (0, 0, 0), sticky=0.3)
    for x in (-0.29, 0, 0.29):
        assert between_nearest([LEFT, middle, RIGHT], (x, 0, 0)) == {middle.name: 1}
    assert between_nearest([LEFT, middle, RIGHT], (0.31, 0, 0))[RIGHT.name] == approx(0.014, abs=0.001)


def test_places_in_words():
    assert [place_of(words) for words in ("Up-Up", "forward, left", "centre")] == [
        (0, 0, 2),
        (-1, 1, 0),
        (0, 0, 0),
    ]
    assert [words_of(place) for place in ((0, 0, 2.1), (-1, 0, -1), (0.2, 0, 0))] == [
        "up-up",
        "down-left",
        "center",
    ]
    with pytest.raises(PuppetryError, match='"sideways" is not a place'):
        place_of("up sideways")


def desk_of(random=None):
    def spots(row):
        if random is None:
            return [LEFT, RIGHT, UP]
        return [
            Spot(f"body: {row}.{at}", tuple(random.uniform(-2, 2, 3)), random.choice([0, 0.3]))
            for at in range(7)
        ]

    return PadMap([Column(name, name, [Bin("", spots(row)) for row in range(2)], FACES) for name in "abc"])


def played(pad_map, way, seconds, rate, playing=None, **response):
    weight_controller = WeightController(pad_map, Response(**response))
    return [
        weight_controller.step(at / rate, way(at / rate), playing or {})
        for at in range(round(seconds * rate) + 1)
    ]


def table(steps, character):
    names = sorted({name for step in steps for name in step.get(character, ()) if name.startswith("body:")})
    return names, np.array([[step.get(character, {}).get(name, 0) for name in names] for step in steps])


def test_the_pad_where_the_point_is_lifted_stays_chosen_until_it_is_set_down():
    pad_map = desk_of()
    start = pad_map.point(Pad(0, 1), (0, 0, 1))
    far = pad_map.point(Pad(0, 1), (4, 0, 0))
    steps = played(
        pad_map, lambda t: PerformerInput(start if t < 1 else far if t < 2 else (*far[:2], 0)), 3, 60
    )
    assert steps[55] == {"a": approx({"body": 1, UP.name: 1})}
    assert steps[115] == {"a": approx({"body": 1, RIGHT.name: 1})}
    assert steps[127]["a"][RIGHT.name] == approx(1 - 4 * 7.5 / 60, abs=0.04)  # it decays at the set rate
    assert steps[-1] == {"a": {"body": 1}}


@pytest.mark.parametrize("seed", range(8))
def test_whatever_the_hand_does_weights_are_shares_and_never_jump(seed):
    random = np.random.default_rng(seed)
    points = random.uniform(-0.2, 1.2, (40, 3))
    steps = played(
        desk_of(random), lambda t: PerformerInput(None if t % 1 > 0.9 else tuple(points[int(7 * t)])), 5, 240
    )
    for character in "abc":
        weights = table(steps, character)[1]
        whole = np.c_[weights, 1 - weights.sum(1)]
        falls = np.maximum(-np.diff(whole, axis=0), 0)
        assert (whole.min() > -1e-9, falls.max() <= 4 / 240 + 1e-9) == (True, True)
        assert np.diff(whole, axis=0).max() < 0.1


@pytest.mark.parametrize("seed", range(8))
def test_one_path_gives_the_same_weights_at_30_and_at_120_a_second(seed):
    random = np.random.default_rng(seed)
    pad_map = desk_of(random)
    hertz = random.uniform(0.2, 0.7, 3)
    phases = random.uniform(0, 6, 3)

    def way(t):
        return PerformerInput(
            tuple(0.5 + np.array([0.45, 0.45, 0.55]) * np.sin(2 * np.pi * hertz * t + phases))
        )

    slow = played(pad_map, way, 8, 30)
    quick = played(pad_map, way, 8, 120)[::4]
    assert any(slow)
    for character in "abc":
        both = table(slow + quick, character)[1]
        assert np.abs(both[: len(slow)] - both[len(slow) :]).max(initial=0) < 0.02


def test_faces_mix_and_rise_faster_than_they_fall_and_the_mouth_is_quickest():
    steps = played(desk_of(), lambda t: PerformerInput(keys={"2", "A", "S", "D"} if t <= 0.5 else ()), 1, 60)
    assert steps[3]["b"] == approx({"face": 1, "face: smile": 0.3, "face: frown": 0.3, "face: open": 0.6})
    assert steps[36]["b"] == approx({"face": 1, "face: smile": 0.75, "face: frown": 0.75, "face: open": 0.25})
    assert steps[-1] == {"b": {"face": 1}}


def test_a_pass_starts_from_the_earlier_take_and_leaves_other_passes_alone():
    pad_map = desk_of()
    earlier = {"a": {LEFT.name: 1, "face: smile": 1}}
    given = PerformerInput(pad_map.point(Pad(0, 0), RIGHT.place), keys={"A"}, head=(1, 0, 0))
    steps = played(pad_map, lambda _: given, 0.1, 60, earlier, passes={"body"})
    assert steps[-1] == {"a": approx({"body": 1, LEFT.name: 0.6, RIGHT.name: 0.4})}


def test_two_wrists_find_the_calibrated_poses():
    wrists = [
        Spot("", (0, 0, 0, 1, 0, 0)),
        Spot(UP.name, (0, 0, 1, 1, 0, 1)),
        Spot(LEFT.name, (-2, 0, 0, 0, 0, 0)),
    ]
    pad_map = PadMap([Column("a", "a", [], (), wrists)])
    assert played(pad_map, lambda _: PerformerInput(wrists=(0, 0, 0.8, 1, 0, 0.7)), 1, 30)[-1]["a"][
        UP.name
    ] == approx(0.75)


def test_a_long_film_blends_as_its_frames_do_one_at_a_time():
    random = np.random.default_rng(0)
    idle = {'pose.bones["a"].rotation_quaternion': [1, 0, 0, 0], 'pose.bones["a"].location': [0, 1, 0]}
    poses = {
        f"body: {at}": {path: np.add(idle[path], random.normal(0, 0.2, len(idle[path]))) for path in idle}
        for at in range(5)
    }
    pose_set = PoseSet("Kim", idle, poses, [], [])
    weights = {name: random.uniform(-1, 1, 40).clip(0) for name in poses}
    frames = [
        pose_set.values({name: weight[[at]] for name, weight in weights.items()}, np.zeros(1))
        for at in range(40)
    ]
    assert pose_set.values(weights, np.zeros(40)) == approx(np.concatenate(frames))
