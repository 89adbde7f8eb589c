import subprocess
import sys

import cv2
import pytest
from support.films import decoded, needs_ffmpeg, streams


def render(*arguments):
    command = [sys.executable, "-P", "-m", "puppetry", "render", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in result.stderr
    return result


@pytest.fixture
def short(root):
    return root / "sample_blends/cutout_short.blend"


@needs_ffmpeg
def test_the_ending_picks_the_format_and_the_blend_is_left_alone(short, tmp_path):
    before = short.read_bytes()
    result = render(short, "--out", tmp_path / "new/a.mp4", "--size", "180x320", "--frames", "90-101")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, str(tmp_path / "new/a.mp4"))
    assert decoded(tmp_path / "new/a.mp4").shape == (12, 320, 180, 4)
    assert ("audio" in streams(tmp_path / "new/a.mp4"), short.read_bytes() == before) == (True, True)


def test_both_engines_fill_a_folder_with_the_same_pictures(short, tmp_path):
    for engine in ("auto", "blender"):
        render(
            short,
            "--out",
            f"{tmp_path / engine}/",
            "--size",
            "640x360",
            "--frames",
            "200",
            "--engine",
            engine,
        )
    ours, blenders = (cv2.imread(str(tmp_path / engine / "0200.png"), -1) for engine in ("auto", "blender"))
    assert ours.shape == (360, 640, 3)
    assert 35 < cv2.PSNR(ours, blenders) < 60


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (("--out", "a.avi"), 2, "end it in .mp4"),
        (("--out", "a.mp4", "--size", "1920"), 2, "such as 1920x1080"),
        (("--out", "a.mp4", "--frames", "9-1"), 2, "such as 1-48"),
        (("--out", "a.mp4"), 1, "Cannot open junk.blend"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, arguments, code, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "junk.blend").write_text("junk")
    result = render("junk.blend", *arguments)
    assert (result.returncode, words in result.stderr, len(list(tmp_path.iterdir()))) == (code, True, 1)
