import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support.skeletons import AMC, ASF, clip_of, kick

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap.bone_names import labels_of
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.mocap.files import humanoid_of, read_clip

CLEAN = bvh_text(kick().frames(slice(50, 56))).replace("Head", "Tête")
FORMS = {
    "mixed ends": "".join(
        line + ("\r\n", "\n", "\r")[n % 3] for n, line in enumerate(CLEAN.splitlines())
    ).encode(),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "latin-1 with a comment": ("# café\n" + CLEAN).encode("latin-1"),
    "blank lines": CLEAN.replace("\n", " \n\n").encode(),
    "braces on the line": re.sub(r"\n\s*(\{|OFFSET|CHANNELS)", r" \1", CLEAN).encode(),
    "lower case": re.sub(
        "OFFSET|CHANNELS|MOTION|Frame Time|[XYZ]rot", lambda m: m[0].lower(), CLEAN
    ).encode(),
}


def read(tmp_path, data, name="clip.BVH", notes=None):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode("latin-1"))
    return read_clip(tmp_path / name, [] if notes is None else notes)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_file_s_bytes(tmp_path, form):
    assert bvh_text(read(tmp_path, FORMS[form])) == CLEAN


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "X", "XZ", "YX"])
def test_two_full_turns_are_written_without_a_snap_in_any_order(tmp_path, order):
    clip = clip_of(2, Head=lambda t: 2 * np.pi * t + 0.01)
    joints = list(clip.joints)
    joints[2] = joints[2]._replace(channels=tuple(f"{axis}rotation" for axis in order))
    text = bvh_text(replace(clip, joints=tuple(joints)))
    assert quaternions.angle_between(read(tmp_path, text).rotations, clip.rotations).max() < 1e-5
    assert np.abs(np.diff(np.loadtxt(text.splitlines()[-121:]), axis=0)).max() < 7


def test_a_wrong_count_and_a_torn_line_are_noted_and_the_rest_is_used(tmp_path):
    notes = []
    assert len(read(tmp_path, CLEAN[:-40], notes=notes)) == 5
    assert ["cut short" in notes[0], "says that it has 6 frames, and has 5" in notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("OFFSET 0.000000 30.000000", "OFFSET 30.000000", "line 8: OFFSET needs 3 numbers"),
        ("Xposition", "Wposition", "line 5: CHANNELS needs"),
        ("}\nMOTION", "MOTION", "ends before its last }"),
        ("Frame Time: 0.0166666667", "Frame Time: 0", "cannot last 0 seconds"),
        ("\n0.000000 90.000000", "\n0.000000 nan", r'line \d+: "nan" is not a usable number'),
        ("\n0.000000 90.000000", "\n90.000000", r"line \d+: a frame needs 48 numbers, and has 47"),
        ("HIERARCHY", "Dear diary", "line 1: .* Is it a BVH"),
    ],
)
def test_a_broken_file_gets_its_name_line_and_cause(tmp_path, old, new, cause):
    with pytest.raises(PuppetryError, match=f"clip.BVH, .*{cause}"):
        read(tmp_path, CLEAN.replace(old, new, 1))


def test_an_amc_turns_bones_about_their_own_axes_in_its_skeleton_s_unit(tmp_path):
    (tmp_path / "7.ASF").write_text(ASF)
    (tmp_path / "77.asf").write_text("another")
    assert read(tmp_path, AMC, "7_01.AMC").positions()[:, 2] / 0.508 == approx(
        np.array([[1, 0, 0], [1, 0, 1]])
    )
    with pytest.raises(PuppetryError, match=r'7_02.amc, line 5: its skeleton has no bone "leg"'):
        read(tmp_path, AMC.replace("arm 0", "leg 0"), "7_02.amc")
    with pytest.raises(PuppetryError, match=r"needs its skeleton beside it, such as 8\.asf"):
        read(tmp_path, AMC, "8_01.amc")


@pytest.mark.parametrize(
    "name",
    ["mixamorig:LeftForeArm", "forearm.L", "lForeArm", "DEF-forearm.L", "Bip01 L Forearm", "LEFT_FOREARM"],
)
def test_a_bone_s_side_and_part_are_read_from_its_name(name):
    assert labels_of((name,))[0] == ("l", "forearm")


def test_every_real_dialect_is_an_upright_human_of_a_plausible_size(test_data):
    paths = list(test_data.glob("data/mocap/dialects/*/*.bvh"))
    assert paths
    for path in paths:
        clip = read_clip(path, [])
        body = humanoid_of(clip)
        places = clip.positions()
        assert 0.55 < np.median(places[:, body.legs[0].upper, 2] - places[:, body.legs[0].end, 2]) < 1.25, (
            path
        )
        assert not clip.joints[body.legs[0].upper].name.startswith("__")


def test_amc_legs_agree_with_the_same_clip_s_bvh(test_data):
    worst = []
    for path in test_data.glob("data/mocap/cmu_amc/*/*.amc"):
        if (other := test_data / f"data/mocap/cmu_bvh/{path.stem}.bvh").exists():
            clips = read_clip(path, []), read_clip(other, [])
            assert [clip.starts_with_t_pose() for clip in clips] == [False, True]
            amc, bvh = (clip.positions()[:, np.ravel(humanoid_of(clip).legs)] for clip in clips)
            worst.append(np.linalg.norm(amc - bvh[1:], axis=2).max())
    print(f"{len(worst)} clips; legs at most {1000 * max(worst):.3f} mm apart")
    assert max(worst) < 0.001
