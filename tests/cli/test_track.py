import csv
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support.footage import RATE, SIZE, Shoot, prop, true_place
from support.videos import write_mkv

from puppetry.vision.images import write_image

WITHOUT_BPY = "import sys; sys.modules['bpy'] = None; from puppetry.cli.main import main; sys.exit(main())"


def track(video, puppets, out, *more, start=("-m", "puppetry")):
    command = [sys.executable, "-P", *start, "track", video, "--puppets", puppets, "--out", out, *more]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in result.stderr
    return result


def rows_of(path, name):
    with path.open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["puppet"] == name and row["state"] == "tracked"]


def misses(shoot, rows):
    for row in rows:
        a, b, c, d, e, f = (float(row[f"m{i}{j}"]) for i in "01" for j in "012")
        wanted = true_place("snail", shoot.actors["snail"], int(row["frame"]) / RATE, 300 + 200j)
        yield abs(complex(300 * a + 200 * b + c, 300 * d + 200 * e + f) - wanted)


def test_tracks_and_mattes_need_no_bpy(shoot, tmp_path):
    more = "--background", shoot.table, "--mattes", tmp_path / "new/mattes"
    result = track(shoot.video, shoot.puppets, tmp_path / "t.csv", *more, start=("-c", WITHOUT_BPY))
    assert result.returncode == 0
    assert "snail: tracked in 90 of 90 frames" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("fps ")
    assert "Tracking" in result.stderr
    assert max(misses(shoot, rows_of(tmp_path / "t.csv", "snail"))) < 1
    assert rows_of(tmp_path / "t.csv", "sun") == []
    (warning,) = (line for line in result.stderr.splitlines() if "never found" in line)
    assert warning == f"warning: sun was never found in {shoot.video.name}"
    matte = cv2.imread(str(tmp_path / "new/mattes/sun.png"), cv2.IMREAD_UNCHANGED)
    assert (matte.shape, matte[180, 320], matte[20, 20]) == (SIZE[::-1], 255, 0)


def test_live_rows_carry_the_frame_that_they_were_seen_in(shoot, tmp_path):
    result = track(shoot.video, shoot.puppets, tmp_path / "t.csv", "--live")
    rows = rows_of(tmp_path / "t.csv", "snail")
    assert "dropped" in result.stdout
    assert len(rows) > 30
    assert max(misses(shoot, rows)) < 2


def test_a_blank_page_and_a_short_video_are_errors_but_the_rest_is_written(shoot, tmp_path):
    shutil.copytree(shoot.puppets, tmp_path / "puppets")
    write_image(tmp_path / "puppets/blank.png", np.full((200, 200, 3), 250, np.uint8))
    (tmp_path / "half.avi").write_bytes(shoot.video.read_bytes()[: shoot.video.stat().st_size // 2])
    result = track(tmp_path / "half.avi", tmp_path / "puppets", tmp_path / "t.csv")
    errors = [line for line in result.stderr.splitlines() if line.startswith("error:")]
    assert (result.returncode, len(errors)) == (1, 2)
    assert "blank.png" in errors[0]
    assert "cut short" in errors[1]
    assert len(rows_of(tmp_path / "t.csv", "snail")) > 35


@pytest.mark.parametrize(
    "case", ["no video", "not a video", "no pictures", "no folder", "overwritten", "Cannot write", "bpy"]
)
def test_bad_input_gives_one_line_on_stderr(shoot, tmp_path, case):
    (tmp_path / "text.mp4").write_text("hello")
    video = {"no video": tmp_path / "gone.avi", "not a video": tmp_path / "text.mp4"}.get(case, shoot.video)
    puppets = {"no pictures": tmp_path, "no folder": tmp_path / "gone"}.get(case, shoot.puppets)
    out = {"overwritten": shoot.video, "Cannot write": tmp_path}.get(case, tmp_path / "t.csv")
    more = ("--blend", tmp_path / "a.blend") if case == "bpy" else ()
    result = track(video, puppets, out, *more, start=("-c", WITHOUT_BPY))
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert case in result.stderr


PLAIN_BLENDER = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert not hasattr(bpy.types.Object, "video_puppetry")
bpy.context.scene.render.filepath = sys.argv[2]
bpy.ops.render.render(animation=True)
"""


def test_the_film_follows_the_footage_and_the_blend_renders_it_without_the_add_on(tmp_path):
    shoot = Shoot(
        tmp_path / "shoot", {"sun": prop("sun", (0, 200, 150, 0, 1), (0.3, 330, 220, 30, 1))}, 0.3
    ).write(["sun"])
    result = track(
        shoot.video,
        shoot.puppets,
        tmp_path / "t.csv",
        "--blend",
        tmp_path / "a.blend",
        "--render",
        tmp_path / "a#.mp4",
    )
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)
    shutil.rmtree(shoot.folder)
    subprocess.run(
        [sys.executable, "-c", PLAIN_BLENDER, tmp_path / "a.blend", tmp_path / "b.mp4"],
        check=True,
        timeout=200,
    )
    for name in ("a#.mp4", "b.mp4"):
        film = cv2.VideoCapture(str(tmp_path / name))
        for frame in range(9):
            rows, columns = np.nonzero(film.read()[1][..., 0] < 150)
            assert abs(complex(columns.mean(), rows.mean()) - shoot.actors["sun"].way(frame / RATE)[1]) < 3


FILM_OF = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene = bpy.context.scene
print("film", scene.render.fps, scene.frame_end, scene.render.resolution_x, scene.render.resolution_y)
"""


def test_a_browser_s_video_with_wide_pixels_gives_a_film_of_its_true_rate_and_shape(shoot, tmp_path):
    source = cv2.VideoCapture(str(shoot.video))
    pictures = [cv2.resize(source.read()[1], (SIZE[0] * 3 // 4, SIZE[1])) for _ in range(31)]
    video = write_mkv(tmp_path / "a.mkv", pictures, np.arange(31) / RATE, stated_rate=1000, display=SIZE)
    result = track(video, shoot.puppets, tmp_path / "t.csv", "--blend", tmp_path / "a.blend")
    assert "warning: a.mkv states 1000 frames a second" in result.stderr
    rows = rows_of(tmp_path / "t.csv", "snail")
    assert (len(rows), max(misses(shoot, rows)) < 1) == (31, True)
    film = subprocess.check_output([sys.executable, "-c", FILM_OF, tmp_path / "a.blend"], timeout=200)
    assert f"film {RATE} 31 {SIZE[0]} {SIZE[1]}" in film.decode()


def test_real_footage_is_tracked(test_data, tmp_path):
    (tmp_path / "puppets").mkdir()
    shutil.copy(test_data / "data/footage/my-reference-image.webp", tmp_path / "puppets")
    track(test_data / "data/footage/magic-board.mp4", tmp_path / "puppets", tmp_path / "t.csv")
    assert len(rows_of(tmp_path / "t.csv", "my-reference-image")) >= 0.98 * 1299
