import json

import cv2
import numpy as np
import pytest
from pytest import approx
from support.doll import (
    BOARD,
    COLOURS,
    SIZE,
    STRAIGHT,
    board_picture,
    board_views,
    calibrated,
    cameras,
    doll_pictures,
    joints_of,
    miss,
)
from support.library import points

from puppetry.cli.main import run
from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.search.pose import directions_of
from puppetry.vision.doll.anatomy import measure
from puppetry.vision.doll.blobs import find_blobs
from puppetry.vision.doll.paints import check_paints
from puppetry.vision.doll.reader import DollReader
from puppetry.vision.doll.stereo import StereoCalibration
from puppetry.vision.doll.views import triangulate

RIG = calibrated()
PAINTS = np.array(list(COLOURS.values()))[:, ::-1]


@pytest.fixture
def reader():
    blobs = (find_blobs(picture, PAINTS) for picture in doll_pictures(joints_of(STRAIGHT)))
    return DollReader(RIG, PAINTS, measure(triangulate(RIG, *blobs, None)))


def pose(name, second):
    return directions_of(points(name, second))[0]


def calibrate_files(left, right, board, square, out):
    return run(
        [
            "calibrate",
            "--left",
            *map(str, left),
            "--right",
            *map(str, right),
            "--board",
            board,
            "--square",
            square,
            "--out",
            str(out),
        ]
    )


def test_real_pairs_give_the_published_baseline(test_data, tmp_path):
    left, right = (sorted(test_data.glob(f"data/stereo/{side}*.jpg")) for side in ("left", "right"))
    assert calibrate_files(left, right, "4x6", "30", tmp_path / "rig.json") == 0
    stored = json.loads((tmp_path / "rig.json").read_text())
    print(stored["baseline_mm"], stored["rms_px"])
    assert (stored["baseline_mm"], stored["rms_px"] < 0.3) == (approx(120.05, abs=1), True)


def test_a_good_set_is_calibrated_and_a_poor_one_is_refused_with_its_reason(tmp_path, capsys):
    left, right = ([tmp_path / f"{side} é{at}.png" for at in range(7)] for side in "lr")
    for view, *paths in zip(board_views(7), left, right, strict=True):
        for path, camera in zip(paths, cameras(), strict=True):
            path.write_bytes(cv2.imencode(".png", board_picture(view, camera))[1])
    for lefts, rights, cause in (
        (left[:3], right[:3], "Too few pairs"),
        (left, right[::-1], "px RMS"),
        (left, right[1:], "must be pairs"),
        (left, left, "same place"),
    ):
        assert calibrate_files(lefts, rights, "9x6", "24", tmp_path / "rig.json") == 1
        assert (cause in capsys.readouterr().err, (tmp_path / "rig.json").exists()) == (True, False)
    assert calibrate_files(left, right, "9X6", "24", tmp_path / "rig.json") == 0
    rig = StereoCalibration.of(text := (tmp_path / "rig.json").read_text())
    assert (rig.baseline_mm, rig.size, BOARD.svg().count("h1v1")) == (approx(190, rel=0.01), SIZE, 35)
    for bad, cause in ((text.replace('"format": 1', '"format": 2'), "newer"), (text[:-40], "damaged")):
        with pytest.raises(PuppetryError, match=cause):
            StereoCalibration.of(bad)


@pytest.mark.parametrize(("name", "second"), [("front kick, right", 1.03), ("throw, left", 1), ("run", 0)])
def test_three_views_in_another_light_give_the_pose_with_its_sides(reader, name, second):
    for turn in (0.2, 1.2, -0.9):
        reading = reader.read(
            doll_pictures(joints_of(pose(name, second), turn), light=(1, 0.9, 0.72)), is_still=True
        )
    assert miss(reading.joints, joints_of(pose(name, second))).max() < 0.03
    reader.is_swapped = True
    swapped = reader.read(doll_pictures(joints_of(pose(name, second), -0.9))).joints
    assert swapped["wrist.R"] == approx(reading.joints["wrist.L"])


def test_a_hip_that_a_squat_hides_is_missing_until_the_doll_is_turned_further(reader):
    views = [doll_pictures(joints_of(pose("squat", 1.4), turn)) for turn in (0.2, 1.2, 2.2, 3)]
    first, *_, last = (reader.read(pictures, is_still=True).joints for pictures in views)
    assert ("hip.L" in first, miss(last, joints_of(pose("squat", 1.4))).max() < 0.03) == (False, True)


def test_bent_knees_tell_the_sides_of_a_doll_that_faces_away(reader):
    joints = joints_of(pose("jump", 0.7) + 0.3 * STRAIGHT, 2.9)
    assert miss(reader.read(doll_pictures(joints), is_still=True).joints, joints).max() < 0.03


def test_a_moving_doll_is_not_read_and_a_new_pose_replaces_the_old(reader):
    for turn in (0, 0.3, 0.6):
        assert reader.read(doll_pictures(joints_of(STRAIGHT, turn))).joints == {}
    waving = STRAIGHT.copy()
    waving[10] = 0.5, 0, 0.87
    for directions in (STRAIGHT, STRAIGHT, STRAIGHT, waving, waving):
        reading = reader.read(doll_pictures(joints_of(directions)))
    assert (reader.merged_views.views, miss(reading.joints, joints_of(waving)).max() < 0.02) == (1, True)


def test_what_is_wrong_is_named(reader):
    doll = joints_of(STRAIGHT)
    for pictures, cause in (
        (doll_pictures(doll, slip=(0.03, 0, 0)), "camera has moved"),
        (doll_pictures(doll, slip=(0, 0.06, 0)), "camera has moved"),
        ([np.zeros((480, 640, 3), np.uint8)] * 2, "No doll is in view"),
    ):
        reader.start_again()
        assert cause in reader.read(pictures, is_still=True).problem
    for paints, cause in (
        ([(30, 30, 230), (45, 50, 200)], "wrist and the elbow are too alike"),
        ([(90, 95, 99)], "too grey"),
    ):
        with pytest.raises(PuppetryError, match=cause):
            check_paints(paints)
