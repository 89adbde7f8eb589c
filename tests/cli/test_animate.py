import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support import pages
from support.figures import drawn_figures
from support.films import decoded
from support.library import text_of

from puppetry.cli.main import run
from puppetry.vision.images import write_image


def animate(*arguments):
    command = [sys.executable, "-P", "-m", "puppetry", "animate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def joints_in(path):
    return {name: complex(*place) for name, place in json.loads(path.read_text())["joints"].items()}


@pytest.mark.parametrize("is_photo", [False, True])
def test_rig_writes_the_joints_in_the_picture_s_own_pixels(is_photo, tmp_path, capsys):
    art, truth = drawn_figures.person()
    picture = np.pad(art, ((60, 100), (400, 80), (0, 0)))
    if is_photo:
        picture = pages.photographed(np.where(picture[..., 3:] > 127, picture[..., :3], np.uint8(244)))
    write_image(tmp_path / "kid.png", picture)
    assert run(["rig", str(tmp_path / "kid.png"), "--out", str(tmp_path / "new/joints.json")]) == 0
    joints = joints_in(tmp_path / "new/joints.json")
    assert max(abs(joints[name] - place - (400 + 60j)) for name, place in truth.items()) < 40
    assert capsys.readouterr().err == ""


def test_rig_warns_of_a_drawing_with_no_body_and_writes_a_default(tmp_path, capsys):
    ball = cv2.circle(np.zeros((200, 200, 4), np.uint8), (100, 100), 80, (9, 9, 9, 255), -1)
    assert (
        run(["rig", str(drawn_figures.saved(tmp_path, "ball", ball)), "--out", str(tmp_path / "ball.json")])
        == 0
    )
    assert "No body was found" in capsys.readouterr().err
    assert "ankle.R" in joints_in(tmp_path / "ball.json")


def test_animate_films_the_figure_whole_in_every_frame_and_with_the_joints_given(tmp_path):
    art, truth = drawn_figures.person()
    kid = drawn_figures.saved(tmp_path, "kid", art)
    (tmp_path / "run.bvh").write_text(text_of("run"))
    joints = {name: [place.real, place.imag] for name, place in truth.items()}
    (tmp_path / "joints.json").write_text(json.dumps({"joints": joints}))
    options = "--joints", tmp_path / "joints.json", "--siso", 0.7, "--blend", tmp_path / "kid.blend"
    result = animate(kid, "--clip", tmp_path / "run.bvh", "--out", tmp_path / "kid.mp4", *options)
    assert (result.returncode, "warning" in result.stderr) == (0, False), result.stderr
    boxes = []
    for frame in decoded(tmp_path / "kid.mp4")[::3]:
        colours = frame[..., :3].astype(int)
        boxes.append(cv2.boundingRect(np.uint8(np.abs(colours - colours[0, 0]).max(2) > 40)))
    left, top, width, height = np.array(boxes).T
    assert min(left.min(), top.min(), (1920 - left - width).min(), (1080 - top - height).min()) > 10
    assert (height.min() > 400, np.ptp(width) > 50) == (True, True)
    assert (tmp_path / "kid.blend").stat().st_size > 100_000


def test_animate_names_joints_that_belong_to_another_picture(tmp_path):
    kid = drawn_figures.saved(tmp_path, "kid", drawn_figures.person()[0])
    (tmp_path / "run.bvh").write_text(text_of("run"))
    (tmp_path / "joints.json").write_text('{"joints": {"knee.L": [2000, 3000]}}')
    result = animate(
        kid,
        "--clip",
        tmp_path / "run.bvh",
        "--out",
        tmp_path / "kid.mp4",
        "--joints",
        tmp_path / "joints.json",
    )
    assert (result.returncode, (tmp_path / "kid.mp4").exists()) == (1, False)
    assert '"knee.L" is not on the picture, which is 420 by 540' in result.stderr
