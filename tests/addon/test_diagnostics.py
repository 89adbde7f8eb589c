"""The log, and the text of Copy Diagnostics."""

import logging
from pathlib import Path

import bpy
import pytest
from support.takes import add

import puppetry
from puppetry.video_puppetry.blender.core import log_file
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.diagnostics import gather_diagnostics

ops = bpy.ops.video_puppetry


def report():
    activity = Activity()
    texts = []

    def steps():
        texts.append((yield from gather_diagnostics(activity)))

    list(activity.run_here(steps()))
    return texts[0]


def test_the_report_has_versions_devices_and_both_processes_logs_but_nothing_private(
    scene, tmp_path, monkeypatch
):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    bpy.context.window_manager.video_puppetry_passphrase = "paper moon"
    add("bee")
    (tmp_path / "tâche.mp4").write_text("no film")
    scene.video_puppetry.source = "VIDEO"
    scene.video_puppetry.video = str(tmp_path / "tâche.mp4")
    with pytest.raises(RuntimeError):
        ops.track_video()
    text = report()
    head, log = text.split("Latest log:")
    facts = dict(line.split(": ", 1) for line in head.strip().splitlines())
    assert facts["Blender"].startswith(bpy.app.version_string)
    assert (facts["opencv-python-headless"][:2], facts["Video Puppetry"][:2]) == ("4.", "0.")
    assert "not listed" not in (facts["Cameras"], facts["Microphones"])
    for wanted in (
        "Running VIDEO_PUPPETRY_OT_track_video",
        "Starting TrackVideo",
        "[worker] main: The job failed",
    ):
        assert wanted in log
    assert "~/tâche.mp4" in log.replace("\\", "/").replace("//", "/")
    assert (str(tmp_path) in text, "paper moon" in text, "\\x89PNG" in text) == (False, False, False)


def test_the_log_of_an_earlier_run_is_in_the_report_and_old_ones_go(scene):
    folder = log_file.user_folder("logs")
    puppetry.unregister()
    for path in folder.iterdir():
        path.unlink()
    for day in range(10, 30):
        (folder / f"2020-01-{day} 120000 7.log").write_text(f"Last words of day {day}\n")
    puppetry.register()
    ops.add_scene()
    assert len(log_file.log_files()) == 7
    assert report().split("Last words of day 29\n")[1].count("Running VIDEO_PUPPETRY_OT_add_scene") == 1


def test_a_long_run_s_log_stays_small_and_ends_with_its_latest_line(scene):
    for number in range(3000):
        logging.getLogger("puppetry.test").info("Line %d %s", number, "x" * 1000)
    assert max(path.stat().st_size for path in log_file.log_files()) <= 500_000
    assert "Line 2999" in report().splitlines()[-1]


def test_the_button_works_in_edit_mode_and_in_a_newer_file(scene):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    scene.video_puppetry.format = 99
    assert ops.copy_diagnostics() == {"FINISHED"}
