"""Files and folders whose names are Latin-1, as an old disk or zip leaves them on Linux."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
from support.skeletons import kick
from support.takes import add, beeps, record
from support.walks import walk

from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.film import sounds
from puppetry.video_puppetry.blender.mocap.importing import ImportOptions, import_clips
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.mocap.bvh import bvh_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
ops = bpy.ops.video_puppetry
ODD = "caf\udce9"
SHOWN = "caf\N{REPLACEMENT CHARACTER}"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / ODD).mkdir()
    return tmp_path / ODD


def command(*arguments):
    environment = os.environ | {"XDG_CACHE_HOME": str(arguments[1]) + " cache"}
    result = subprocess.run(
        [sys.executable, "-P", "-m", "puppetry", *arguments],
        capture_output=True,
        env=environment,
        timeout=300,
    )
    assert (result.returncode, b"Traceback" in result.stderr) == (0, False), result.stderr
    return result.stdout.decode()


def test_track_reads_and_writes_them(shoot, folder):
    shutil.copy(shoot.video, folder / f"{ODD}.avi")
    shutil.copy(next(shoot.puppets.glob("snail.*")), folder / f"{ODD}.png")
    outputs = ["--out", folder / "t.csv", "--mattes", folder / "mattes", "--blend", folder / f"{ODD}.blend"]
    assert "tracked in 90 of 90" in command("track", folder / f"{ODD}.avi", "--puppets", folder, *outputs)
    assert (folder / "mattes" / f"{ODD}.png").exists()
    with bpy.data.libraries.load(str(folder / f"{ODD}.blend")) as (stored, _):
        assert SHOWN in stored.objects


def test_the_mocap_commands_read_and_write_them(folder):
    clip = folder / f"{ODD}.bvh"
    clip.write_text(bvh_text(walk(0.55)))
    (folder / f"bad {ODD}.bvh").write_text("hello")
    assert SHOWN in command("search", folder, "--text", "caf")
    outputs = ["--out", folder / f"{ODD} 2.bvh", "--plot", folder / f"{ODD}.png"]
    assert "frames" in command("stylize", clip, *outputs, "--report", folder / "report.json")
    assert "from caf" in command("texture", clip, "--source", clip, *outputs)


def test_pictures_and_a_video_become_a_take(scene, shoot, folder):
    shutil.copy(next(shoot.puppets.glob("snail.*")), folder / f"{ODD}.png")
    (folder / f"bad {ODD}.png").touch()
    with pytest.raises(RuntimeError, match=f"bad {SHOWN}.png is damaged"):
        ops.add_from_files(directory=str(folder))
    assert SHOWN in bpy.data.objects
    scene.video_puppetry.source = "VIDEO"
    scene.video_puppetry.video = str(shutil.copy(shoot.video, folder / f"{ODD}.avi"))
    ops.track_video()
    assert scene.video_puppetry.takes[0].seconds > 2.9


@pytest.mark.parametrize("largest_packed", [0, sounds.LARGEST_PACKED])
def test_a_sound_is_added_and_a_film_is_rendered(scene, folder, monkeypatch, largest_packed):
    monkeypatch.setattr(sounds, "LARGEST_PACKED", largest_packed)
    add("bee")
    record({"bee": lambda time: time + 0j}, 0.1)
    ops.add_sound(filepath=beeps(folder / f"{ODD}.wav", [0], 0.1))
    assert scene.video_puppetry.sounds[0].name == SHOWN
    with pytest.raises(RuntimeError, match=f"no cue file .*{SHOWN}"):
        ops.load_cues(filepath=str(folder / "gone.tsv"))
    scene.render.resolution_x = 32
    scene.render.resolution_y = 18
    ops.set_up_stage()
    ops.render_film(filepath=str(folder / f"{ODD}.mp4"))
    assert abs(sounds.decode(folder / f"{ODD}.mp4", "the film")[0]).max() > 0.2


def test_cards_are_saved(scene, folder):
    ops.add_cards(filepath=str(folder / f"{ODD}.png"))
    assert (folder / f"{ODD}.png").exists()


def test_mocap_is_imported_searched_and_placed_and_a_path_that_cannot_be_kept_is_refused(scene, folder):
    (folder / f"{ODD}.bvh").write_text(bvh_text(kick())[:-40])
    (folder / f"bad {ODD}.bvh").write_text("hello")
    activity = Activity()  # a script cannot put such a name into an operator's list of files
    options = ImportOptions(True, False, 0, 0, "AUTO")
    list(activity.run_here(import_clips(activity, sorted(folder.iterdir()), options)))
    assert bpy.context.object.name == SHOWN
    assert [SHOWN in warning for warning in activity.warnings] == [True] * 3
    files = [{"name": "walk.bvh"}]
    with pytest.raises(RuntimeError, match=r"not UTF-8\. Rename it"):
        ops.texture_from_files(directory=str(folder), files=files)
    with pytest.raises(RuntimeError, match=r"not UTF-8\. Rename it"):
        ops.add_library(directory=str(folder))
    ops.add_library(directory=str(folder.parent))
    scene.video_puppetry_search.use_starter = False
    scene.video_puppetry_search.words = "caf"
    ops.search()
    ops.place_result()
    clips = scene.video_puppetry_search.character.video_puppetry_shot.clips
    assert [clip.name for clip in clips] == [SHOWN]


def test_a_page_is_saved_in_one(scene, folder):
    add_mannequin(bpy.context, "Kim")
    ops.add_character()
    assert ops.print_pads(filepath=str(folder / "map.svg")) == {"FINISHED"}
    assert b"Kim" in (folder / "map.svg").read_bytes()


def test_a_project_finds_its_mocap_after_moving_into_one(scene, folder, tmp_path):
    (tmp_path / "project/mocap").mkdir(parents=True)
    (tmp_path / "project/mocap/walk.bvh").write_text(bvh_text(walk(0.55)))
    ops.add_library(directory=str(tmp_path / "project/mocap"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "project/shot.blend"))
    shutil.move(tmp_path / "project", folder)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "project/shot.blend"))
    stored = bpy.context.scene.video_puppetry_search.folders[0].name
    assert Path(bpy.path.abspath(stored), "walk.bvh").exists()
