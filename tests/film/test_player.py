"""Takes, joints and effects become motion without Blender."""

import subprocess
import sys

import numpy as np
from pytest import approx

from puppetry.video_puppetry.film.effects.weather import Rain
from puppetry.video_puppetry.film.part import RestTransform
from puppetry.video_puppetry.film.player import Fix, Player
from puppetry.video_puppetry.film.scene_data import Adjustments, PlacedTake, Puppet, SceneData
from puppetry.video_puppetry.film.stage_space import Mount
from puppetry.video_puppetry.film.take_mixing import CHANNELS, mix
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import PaperPose, TrackedFrame, TrackState

TIMES = np.arange(49) / 24
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
MOUNT = Mount(0j, 0.01)  # in a frame 800 pixels wide, a pixel of the photo is one of the frame


def placed(path, first=0.0, last=2.0):
    """A take of the body, whose place on the stage is a function of the scene's time."""
    frames = [
        TrackedFrame(
            time, {"body": PaperPose(TrackState.TRACKED, 1, 100 * np.conj(path(time)) + 399.5 + 299.5j)}
        )
        for time in np.arange(61) / 30
    ]
    return PlacedTake(Take.of((800, 600), frames), {"body": frozenset(CHANNELS)}, first, last)


def scene_data(*takes, **adjustments):
    body = Puppet("Body", MOUNT, SQUARE, adjustments=Adjustments(**adjustments))
    arm = Puppet("Arm", MOUNT, SQUARE, RestTransform(place=0.5j), parent="body")
    return SceneData({"body": body, "arm": arm}, 24, 8 + 6j, takes)


def play(data, fixes=None):
    return Player(data, {}).play(TIMES, mix(data, TIMES), fixes or {})


def test_a_later_take_overrides_its_own_stretch_and_the_limb_rides_along():
    film = play(scene_data(placed(lambda time: time + 0j), placed(lambda _: 2j, 0.5, 1.0)))
    assert film["body"].place[[6, 18, 36]] == approx([0.25, 2j, 1.5], abs=1e-4)
    assert film.world("arm").place == approx(film["body"].place + 0.5j)


def test_poses_are_held_on_twos_and_a_fix_goes_on_top():
    ones = np.ones(len(TIMES))
    film = play(
        scene_data(placed(lambda time: time + 0j), step=2),
        {"body": Fix(1j * ones, 0 * ones, 0 * ones, ones, ones)},
    )
    assert film["body"].place[:4] == approx(np.array([0, 0, 2, 2]) / 24 + 1j, abs=1e-4)


def test_a_frame_at_a_time_gives_what_a_whole_scene_does():
    data = scene_data(placed(lambda time: np.sin(3 * time) + 2j))
    tracks = mix(data, TIMES)
    whole = Player(data, {"rain": Rain(cloud="body")}).play(TIMES, tracks, {})
    live = Player(data, {"rain": Rain(cloud="body")})
    drops = 0
    for index in range(len(TIMES)):
        frame = slice(index, index + 1)
        film = live.play(TIMES[frame], {"body": tracks["body"][frame]}, {})
        for key, part in film.parts.items():
            assert part.visible[0] == whole[key].visible[index]
            if part.visible[0]:
                assert part.place[0] == approx(whole[key].place[index])
                drops += part.sprite is not None
    assert drops > 200


def test_the_film_package_loads_neither_blender_nor_opencv():
    script = "import sys, puppetry.effects, puppetry.video_puppetry.film.player\n"
    script += "print('bpy' in sys.modules, 'cv2' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "False"]
