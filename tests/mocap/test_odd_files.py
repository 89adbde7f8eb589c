"""Mocap with an unusual up axis, with NaN, or with an unusual header."""

import re
from dataclasses import replace

import bpy
import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation
from support.skeletons import AMC, ASF, clip_of, kick

from puppetry.cli.main import run
from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.mocap.files import read_clip

ops = bpy.ops.video_puppetry
AXES = {"X": (1, 0, 0), "-X": (-1, 0, 0), "Y": (0, 1, 0), "-Y": (0, -1, 0), "Z": (0, 0, 1), "-Z": (0, 0, -1)}


def read(tmp_path, text, name="clip.bvh", **options):
    (tmp_path / name).write_text(text)
    notes = []
    return read_clip(tmp_path / name, notes, **options), notes


def walk():
    def swing(times):
        return 0.5 * np.sin(2 * np.pi * times)

    clip = clip_of(2, LeftUpLeg=swing, RightUpLeg=lambda times: -swing(times))
    return replace(clip, travel={0: clip.travel[0] + np.outer(clip.times, (0, 0, 120))})


def turned(clip, axis, turns_rest, origin=(0, 0, 0)):
    """A Y-up clip in a space with another axis up. Either its rest pose is turned, or its root."""
    turn = Rotation.align_vectors([AXES[axis]], [AXES["Y"]])[0]
    travel = {0: turn.apply(clip.travel[0]) + origin}
    rotations = clip.rotations.copy()
    if not turns_rest:
        rotations[:, 0] = (turn * Rotation.from_quat(rotations[:, 0])).as_quat()
        return replace(clip, rotations=rotations, travel=travel)
    rotations[..., :3] = rotations[..., :3] @ turn.as_matrix().T
    joints = tuple(
        joint._replace(offset=tuple(turn.apply(joint.offset)), tip=joint.tip and tuple(turn.apply(joint.tip)))
        for joint in clip.joints
    )
    return replace(clip, joints=joints, rotations=rotations, travel=travel)


@pytest.mark.parametrize("origin", [(0, 0, 0), (-140, 130, 400)])
@pytest.mark.parametrize("turns_rest", [False, True])
@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("motion", [kick, walk])
def test_a_human_is_upright_whichever_axis_is_up(tmp_path, motion, axis, turns_rest, origin):
    clip, notes = read(tmp_path, bvh_text(turned(motion(), axis, turns_rest, origin)))
    heights = clip.positions()[..., 2]
    wanted = motion().positions()[..., 2]
    assert clip.up == axis
    assert np.linalg.det(clip.to_world) > 0
    assert heights - heights[0, 0] == approx(wanted - wanted[0, 0], abs=1e-5)
    assert [f"{axis} as its up axis" in note for note in notes] == [True] * (axis not in ("Y", "Z"))


@pytest.mark.parametrize(("axis", "height"), [("X", 25), ("-X", 25), ("Z", 10), ("-Z", 10), ("X", 75)])
def test_someone_who_lies_on_the_floor_or_a_bed_is_not_stood_up(tmp_path, axis, height):
    lying = turned(clip_of(1, height=lambda t: 0 * t), axis, False, (0, height, 0))
    clip, (note,) = read(tmp_path, bvh_text(lying))
    assert (clip.up, "lies down" in note) == ("Y", True)


def test_a_handstand_is_told_from_a_walk_with_y_down(tmp_path):
    def raised(times):
        return np.pi + 0 * times

    handstand = clip_of(1, height=lambda t: 110 + 0 * t, Hips=raised, LeftArm=raised, RightArm=raised)
    assert read(tmp_path, bvh_text(handstand))[0].up == "Y"
    head_at_origin = turned(walk(), "-Y", False, (0, 155, 0))
    assert read(tmp_path, bvh_text(head_at_origin))[0].up == "-Y"
    clip, notes = read(tmp_path, bvh_text(head_at_origin), up="Y")
    assert (clip.up, notes) == ("Y", [])


def heights_of(rig, frame):
    bpy.context.scene.frame_set(frame)
    return np.array([(rig.matrix_world @ bone.head).z for bone in rig.pose.bones])


@pytest.mark.parametrize("axis", ["-Y", "X"])
def test_it_is_imported_onto_the_floor_and_retargeted_as_the_plain_clip_is(scene, tmp_path, axis):
    results = []
    for clip in (kick(), turned(kick(), axis, False, (20, 100, 400))):
        (tmp_path / "hero.bvh").write_text(bvh_text(clip_of(0.1)))
        (tmp_path / "clip.bvh").write_text(bvh_text(clip))
        ops.import_mocap(directory=str(tmp_path), files=[{"name": "hero.bvh"}])
        hero = bpy.context.object
        ops.import_mocap(directory=str(tmp_path), files=[{"name": "clip.bvh"}])
        source = bpy.context.object
        source.video_puppetry_mocap.target = hero
        ops.retarget()
        results.append([heights_of(rig, frame) for rig in (source, hero) for frame in (1, 25)])
    assert np.array(results[1]) == approx(np.array(results[0]), abs=0.02)


def with_words(text, word, frames, columns):
    head, table = re.split(r"(?<=\n)(?=-?\d)", text, maxsplit=1)
    rows = np.array([line.split() for line in table.splitlines()], object)
    rows[frames, columns] = word
    return head + "\n".join(map(" ".join, rows))


@pytest.mark.parametrize("word", ["nan", "NaN", "-nan", "-nan(ind)", "1.#QNAN0", "-1.#IND00"])
def test_a_joint_that_is_always_nan_stays_at_rest(tmp_path, word):
    clip, (note,) = read(tmp_path, with_words(bvh_text(kick()), word, slice(None), slice(9, 12)))
    assert clip.positions() == approx(kick().positions(), abs=1e-5)
    assert "NaN in place of numbers for Head, in 241 of 241 frames" in note


def test_a_gap_is_bridged_the_short_way_and_the_ends_are_held(tmp_path):
    true = clip_of(1, Spine=lambda t: 2.5 + t)
    text = with_words(bvh_text(true), "nan", np.r_[0, 30:45, 60], 7)
    clip, (note,) = read(tmp_path, text)
    assert quaternions.angle_between(clip.rotations, true.rotations)[1:-1].max() < 1e-3
    assert clip.rotations[0] == approx(clip.rotations[1])
    assert "Spine, in 17 of 61 frames" in note


def test_a_joint_s_own_position_may_be_nan_but_nothing_may_be_infinite(tmp_path):
    joints = list(kick().joints)
    joints[2] = joints[2]._replace(channels=joints[0].channels)
    clip = replace(kick(), joints=tuple(joints), travel=kick().travel | {2: np.tile((0, 30, 0), (241, 1))})
    for frames in (slice(None), slice(5, 9)):
        text = with_words(bvh_text(clip), "nan", frames, slice(9, 15))
        assert read(tmp_path, text)[0].positions() == approx(kick().positions(), abs=1e-5)
    with pytest.raises(PuppetryError, match='"inf" is not a usable number'):
        read(tmp_path, with_words(text, "inf", 20, 12))


@pytest.mark.parametrize("word", ["nan", "-1.#IND"])
def test_an_amc_s_gaps_are_bridged_too(tmp_path, word):
    (tmp_path / "a.asf").write_text(ASF)
    text = "".join(f"{frame}\nroot 0 0 0 0 0 0\narm {10 * frame}\n" for frame in range(1, 6))
    clip, (note,) = read(tmp_path, text.replace("40", word), "a.amc")
    assert clip.rotations == approx(read(tmp_path, text, "a.amc")[0].rotations)
    assert "arm, in 1 of 5 frames" in note
    with pytest.raises(PuppetryError, match="line 14"):
        read(tmp_path, text.replace("5\nroot 0", f"5\nroot {word}"), "a.amc")


def test_the_command_line_warns_of_nan_and_of_the_axis(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = tmp_path / "clip.bvh"
    path.write_text(with_words(bvh_text(turned(kick(), "-Y", False)), "nan", slice(None), 9))
    for command in (["search", str(tmp_path)], ["stylize", str(path), "--out", str(tmp_path / "out.bvh")]):
        assert run(command) == 0
        assert re.search(r"(?s)warning: clip.bvh has NaN.*-Y as its up axis", capsys.readouterr().err)


@pytest.mark.parametrize("frames", ["", "3\nroot 0 0 0 0 0 0\narm 0\n"])
def test_an_amc_plays_at_the_rate_that_it_states(tmp_path, frames):
    (tmp_path / "a.asf").write_text(ASF)
    for header, rate in (("", 120), (":SAMPLES-PER-SECOND 60\n", 60), (":samples-per-second 29.97\n", 29.97)):
        assert read(tmp_path, header + AMC + frames, "a.amc")[0].frame_time == approx(1 / rate)
    assert read(tmp_path, f":SAMPLES-PER-SECOND 60\n{AMC}", "a.amc", rate=50)[0].frame_time == approx(0.02)
    for value in ("0", "-30", "fast", ""):
        with pytest.raises(PuppetryError, match=r"a\.amc, line 1"):
            read(tmp_path, f":SAMPLES-PER-SECOND {value}\n{AMC}{frames}", "a.amc")


def test_the_count_and_the_frame_time_may_come_in_either_order_but_both_must(tmp_path):
    text = bvh_text(clip_of(0.5))
    clip, notes = read(tmp_path, re.sub(r"(Frames.*\n)(Frame Time.*\n)", r"\2\1", text))
    assert (len(clip), clip.frame_time, notes) == (31, approx(1 / 60), [])
    with pytest.raises(PuppetryError, match="Frame Time: should follow"):
        read(tmp_path, text.replace("Frame Time", "Frames"))


def test_values_that_the_skeleton_has_no_use_for_are_warned_of(tmp_path):
    (tmp_path / "a.asf").write_text(ASF.replace("order", "ordre"))
    _, (note,) = read(tmp_path, AMC + "3\nroot 0 0 0 0 0 0\narm 0\n", "a.amc")
    assert 'line 4: the values of "root" are left out' in note
