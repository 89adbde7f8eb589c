"""A limit on the size of files stands in for a full disk."""

import os
import subprocess
import sys
from contextlib import contextmanager

import bpy
import numpy as np
import pytest
from support.blender import add_cast, workers
from support.footage import built
from support.skeletons import kick
from support.takes import add, record

from puppetry.cli.blend_output import stage_take
from puppetry.cli.main import run
from puppetry.common.errors import PuppetryError
from puppetry.operators.puppets.perform import perform
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.core.images import packed_image
from puppetry.video_puppetry.blender.exporting import Export, export_film
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.takes.journal import JournalWriter, read_journal
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.video_puppetry.takes.tracks_csv import write_tracks
from puppetry.vision.records import PaperPose, TrackedFrame, TrackState

resource = pytest.importorskip("resource", reason="the limit is POSIX's")
ops = bpy.ops.video_puppetry
SAMPLES = [TrackedFrame(at / 30, {"bee": PaperPose(TrackState.TRACKED, 1j, at + 0j)}) for at in range(3000)]


@contextmanager
def room_for(size):
    sys.stdout.flush()
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_last_film_stays_until_a_new_one_is_whole(scene, tmp_path):
    add("bee")
    record({"bee": lambda time: 9 * time + 0j}, 0.1)
    scene.render.resolution_x = 320
    scene.render.resolution_y = 180
    ops.set_up_stage()
    ops.render_film(filepath=str(tmp_path / "film"))
    before = contents(tmp_path)
    noise = packed_image("Noise", np.random.default_rng(0).random((180, 320, 4)))
    scene.video_puppetry.backdrop_image = noise
    with room_for(20_000), pytest.raises(RuntimeError, match="The earlier film is kept"):
        ops.render_film(filepath=str(tmp_path / "film"))
    assert contents(tmp_path) == before
    activity = Activity()
    with pytest.raises(PuppetryError, match=r"Cannot write the film.* The earlier film is kept"):
        for _ in activity.run_here(export_film(activity, Export(tmp_path / "film.mp4"), modal=False)):
            for child in workers():  # so that only the film itself does not fit
                resource.prlimit(child, resource.RLIMIT_FSIZE, (20_000, 20_000))
    assert contents(tmp_path) == before
    ops.render_film(filepath=str(tmp_path / "film"))
    assert [(name, len(data) > 20_000) for name, data in contents(tmp_path).items()] == [("film.mp4", True)]


def test_tracks_clips_pages_and_scenes_keep_the_last_good_file(scene, tmp_path, capsys):
    (tmp_path / "kick.bvh").write_text(bvh_text(kick()))
    for name in ("out.bvh", "tracks.csv", "cards.png", "film.blend"):
        (tmp_path / name).write_text("good")
    before = contents(tmp_path)
    with room_for(20_000):
        assert run(["stylize", str(tmp_path / "kick.bvh"), "--out", str(tmp_path / "out.bvh")]) == 1
        with pytest.raises(PuppetryError, match=r"Cannot write .*tracks\.csv"):
            write_tracks(tmp_path / "tracks.csv", enumerate(SAMPLES), {"bee": (1, 0j)})
        with pytest.raises(RuntimeError, match=r"Cannot write .*cards\.png"):
            ops.add_cards(filepath=str(tmp_path / "cards.png"))
        with pytest.raises(PuppetryError, match=r"Cannot write .*film\.blend"):
            stage_take(
                {"bee": built("bee")}, Take.of((64, 36), SAMPLES[:3]), 24, tmp_path / "film.blend", None
            )
    assert ("Cannot write" in capsys.readouterr().err, contents(tmp_path)) == (True, before)


def test_a_journal_keeps_what_fitted(tmp_path):
    with (
        room_for(20_000),
        pytest.raises(PuppetryError, match="Cannot write the take"),
        JournalWriter(tmp_path / "take", (64, 36), {"bee": "bee"}, Plan()) as journal,
    ):
        for sample in SAMPLES:
            journal.add(sample)
    assert read_journal(tmp_path / "take").take.seconds > 10


def test_a_take_that_fills_the_disk_is_keyed_that_far(scene, shoot):
    film = add_cast(scene, shoot)
    with room_for(20_000), pytest.raises(RuntimeError, match="Is the disk full"):
        ops.perform(record=True)
    film.keep_footage = True
    activity = Activity()
    with pytest.raises(PuppetryError, match=r"Cannot write to the disk.* is keyed"):
        for _ in activity.run_here(perform(activity, record=True)):
            for child in workers():
                resource.prlimit(child, resource.RLIMIT_FSIZE, (600_000, 600_000))
    assert 0.3 < film.takes[0].seconds < 2.9


@pytest.mark.parametrize("room", [0, 2000])
def test_a_full_cache_disk_gives_one_error_and_leaves_nothing(tmp_path, room):
    (tmp_path / "kick.bvh").write_text(bvh_text(kick()))
    with room_for(room):
        result = subprocess.run(
            [sys.executable, "-B", "-P", "-m", "puppetry", "search", tmp_path],
            capture_output=True,
            text=True,
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")},
            timeout=100,
        )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert result.stderr.splitlines()[-1].startswith("error: Cannot write")
    assert contents(tmp_path / "cache/video-puppetry/indexes") == {}
