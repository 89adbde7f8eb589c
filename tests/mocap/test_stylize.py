import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from pytest import approx
from scipy.signal import find_peaks
from support.skeletons import bump, clip_of, kick, squat

from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.mocap.files import humanoid_of, read_clip
from puppetry.video_puppetry.stylize.cartoon import cartoon, exaggerated
from puppetry.video_puppetry.stylize.moments import flights, key_frames
from puppetry.video_puppetry.stylize.warp import Timing, warp

KEYS = [40, 90, 300]


def run(tmp_path, clip, *options):
    source = tmp_path / "in.bvh"
    source.write_text(bvh_text(clip))
    command = [
        sys.executable,
        "-P",
        "-m",
        "puppetry",
        "stylize",
        source,
        "--out",
        tmp_path / "out.bvh",
        *options,
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("keeps_duration", [True, False])
def test_a_full_warp_stops_at_keys_only_goes_forward_and_loops(keeps_duration):
    frames = warp(KEYS, 400, 1 / 120, Timing(1, 1, keeps_duration))
    slope = np.diff(frames)
    at_keys = np.searchsorted(frames, np.array(KEYS) - 1e-9)
    assert frames[[*at_keys, -1]] == approx([*KEYS, 399])
    assert max(*slope[at_keys], *slope[at_keys - 1]) < 0.05
    assert (slope.min() > 0, np.abs(np.diff(slope)).max() < 0.25) == (True, True)
    assert slope[[0, -1]] == approx(1, abs=0.01)
    assert len(frames) == 400 if keeps_duration else (len(frames) > 450 and slope.max() < 1.03)


def test_in_and_out_are_separate_and_pins_and_protected_ranges_stay():
    frames = warp(KEYS, 400, 1 / 120, Timing(0, 1, pins=[200], protected=[(280, 330)]))
    assert np.diff(frames)[[89, 90]] == approx([1, 0], abs=0.01)
    assert frames[[200, *range(280, 331)]] == approx([200, *range(280, 331)])


@pytest.mark.parametrize("knows_body", [True, False])
def test_the_extremes_of_a_kick_and_a_punch_are_keys(knows_body):
    assert {60, 150} <= set(key_frames(kick(), humanoid_of(kick()) if knows_body else None))


def test_a_jump_does_not_stall_unless_asked_to(tmp_path):
    jump = clip_of(
        3, height=lambda t: 90 + np.maximum(60 - 490 * (t - 1.5) ** 2, 0), RightArm=bump(1.5, 0.5, -2.5)
    )
    assert np.array(flights(jump)) == approx(np.array([[72, 108]]), abs=4)
    for options, stalls in (((), False), (("--hang",), True)):
        run(tmp_path, jump, "--siso", "1", *options)
        height = read_clip(tmp_path / "out.bvh", []).travel[0][:, 1]
        assert (height[97] > 58 + 90) == stalls


def test_the_cartoon_filter_anticipates_and_overshoots_and_leaves_steady_motion_alone():
    move = exaggerated(np.clip(np.arange(120) / 12 - 4, 0, 1), 2, 1 / 60)
    assert (move[:48].min() < -0.05, move[60:].max() > 1.05) == (True, True)
    assert exaggerated(np.arange(50.0), 2, 1 / 60) == approx(np.arange(50.0))


def test_under_the_cartoon_filter_feet_stay_planted_and_knees_never_bend_backwards():
    clip = squat()
    body = humanoid_of(squat())
    before = clip.positions()
    after = cartoon(clip, 3, body).positions()
    moved = np.linalg.norm(after - before, axis=2).max(0)
    assert min(moved[body.hips], moved[body.arms[1].end]) > 0.04
    for leg in body.legs:
        assert moved[leg.end] < 0.002
        assert (after[:, leg.middle, 1] < after[:, [leg.upper, leg.end], 1].mean(1)).all()


@pytest.mark.parametrize("frames", [1, 2, 241])
def test_strength_0_returns_every_frame(tmp_path, frames):
    clip = kick().frames(slice(frames))
    assert run(tmp_path, clip, "--siso", "0").returncode == 0
    assert (tmp_path / "out.bvh").read_text() == bvh_text(clip)


@pytest.mark.parametrize("keep", ["duration", "speed"])
def test_the_command_keeps_the_poses_at_keys_and_reports_in_seconds_of_the_input(tmp_path, keep):
    clip = kick()
    clip.rotations[1:, [1, 2, 3, 4, 5]] = 0.2, 0, 0, 0.96**0.5  # which makes the first frame a T-pose
    result = run(
        tmp_path, clip, "--keep", keep, "--report", tmp_path / "r.json", "--plot", tmp_path / "p.png"
    )
    report = json.loads((tmp_path / "r.json").read_text())
    out = read_clip(tmp_path / "out.bvh", [])
    assert ("T-pose" in result.stderr, {1, 2.5} <= set(report["keys"])) == (True, True)
    assert (out.joints, len(out) == 240) == (clip.joints, keep == "duration")
    at_keys = [
        one.sampled(np.array(report[name])).positions()
        for one, name in ((out, "output_keys"), (clip, "keys"))
    ]
    assert at_keys[0] == approx(at_keys[1], abs=1e-4)
    assert cv2.imread(str(tmp_path / "p.png")).std() > 5


def test_the_command_never_overwrites_its_input(tmp_path):
    result = run(tmp_path, kick(), "--report", tmp_path / "in.bvh")
    assert (result.returncode, result.stdout, "Traceback" in result.stderr) == (1, "", False)


@pytest.mark.parametrize("name", ["135_04", "135_07", "135_11", "11_01"])
def test_every_real_kick_has_a_key(test_data, name):
    clip = read_clip(test_data / f"data/mocap/cmu_amc/{name.split('_')[0]}/{name}.amc", [])
    body = humanoid_of(clip)
    places = clip.positions()
    keys = np.array(key_frames(clip, body))
    misses = [
        np.abs(keys - peak).min() / 120
        for leg in body.legs
        for peak in find_peaks(places[:, leg.end, 2], 0.5)[0]
    ]
    print(f"keys within {max(misses):.3f} s; {len(keys) / clip.times[-1]:.2f} a second")
    assert max(misses) <= 0.1
    assert len(keys) <= 3 * clip.times[-1]
