"""The mouse and the keyboard as a source, in a real Blender window."""

import cv2
import numpy as np
import pytest
from pytest import approx
from support.figures import drawn_figures
from support.films import streams
from support.skeletons import kick
from support.takes import beeps

from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.vision.cameras import list_cameras

pytestmark = pytest.mark.window
NIGHT = (90, 40, 30)


def test_with_no_camera_a_film_is_performed_with_the_mouse_and_keys_and_exported(play, root, tmp_path):
    drawn_figures.saved(tmp_path, "kid", drawn_figures.person()[0])
    cv2.imwrite(str(tmp_path / "night.png"), np.full((90, 160, 3), NIGHT, np.uint8))
    beeps(tmp_path / "beep.wav", [0], 0.3)
    (tmp_path / "kick.bvh").write_text(bvh_text(kick()))
    seen = play("mouse", "perform")
    assert seen["clash"].startswith("Space starts a take")
    assert seen["offer"] == (None if list_cameras() else ["Use the Mouse", "Cancel"])
    assert seen["controls"] == ["Key 1: Bee", "Key K: Kick", "Key N: Beep", "Key N: Night", "kid: Hand.L"]
    assert seen["body"] == approx([1, 0], abs=0.04)
    assert seen["hand"] == approx([-0.1, 0.6], abs=0.04)
    assert seen["snail"] == approx([2, -0.7], abs=0.04)
    assert seen["turn_and_size"] == approx([np.radians(40), 1.08**-4], abs=0.01)
    assert seen["kick"] > 0.3
    assert seen["takes"] == [[0, 2.5], [1, 2]]

    video = cv2.VideoCapture(str(tmp_path / "film.mp4"))
    frames = np.array([video.read()[1] for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))])
    swapped = round(24 * (seen["swapped_at"] + 0.2))
    chosen = frames[[0, swapped // 3, swapped * 2 // 3, swapped, -30, -1]]
    cv2.imwrite(
        str(root / "test-output/mouse-film.png"), np.vstack([np.hstack(row) for row in np.split(chosen, 2)])
    )
    is_night = np.abs(frames[:, 8, 8].astype(int) - NIGHT).max(1) < 12
    assert is_night.argmax() / 24 == approx(seen["swapped_at"], abs=0.5)
    assert is_night[is_night.argmax() :].all()
    around_snail = frames[:, 170:300, 410:550].astype(int)
    assert np.abs(around_snail[swapped] - around_snail[-1]).mean() > 5, "the key did not change the drawing"
    assert np.abs(around_snail[-10] - around_snail[-1]).mean() < 1
    assert "audio" in streams(tmp_path / "film.mp4")
