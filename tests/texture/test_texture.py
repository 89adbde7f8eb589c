from dataclasses import replace

import cv2
import numpy as np
import pytest
from pytest import approx
from support.skeletons import clip_of, kick
from support.walks import from_keys, walk

from puppetry.cli.main import run
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap import feet
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.mocap.files import humanoid_of, read_clip
from puppetry.video_puppetry.texture import bands
from puppetry.video_puppetry.texture.sources import as_source
from puppetry.video_puppetry.texture.texturing import TextureSettings, texture
from puppetry.video_puppetry.texture.timing import runs_of

TRUE = walk(0.62)
KEYED = from_keys(TRUE, 14)
KEYS = range(0, len(TRUE), 14)
BODY = humanoid_of(TRUE)
ARMS = [joint for arm in BODY.arms for joint in arm]


def textured(keyed=KEYED, clips=None, **settings):
    body = humanoid_of(keyed)
    sources = [
        as_source("clip", one, humanoid_of(one), keyed, body, {}) for one in clips or [walk(0.55, 12, 120)]
    ]
    return texture(keyed, body, sources, TextureSettings(**{"keys": KEYS} | settings))


def degrees(one, other):
    turn = quaternions.multiply(quaternions.inverse(one.rotations), other.rotations[: len(one)])
    return np.degrees(np.linalg.norm(quaternions.to_vectors(turn), axis=2))


def accelerations(clip):
    """(frames, joints) of their rotations."""
    return (
        np.linalg.norm(np.diff(quaternions.continuous(clip.rotations), 2, axis=0), axis=2)
        / clip.frame_time**2
    )


def test_detail_comes_back_from_another_tempo_and_rate_and_keys_keep_their_pose():
    result = textured()
    assert np.linalg.norm(degrees(result.clip, TRUE)) < 0.5 * np.linalg.norm(degrees(KEYED, TRUE))
    assert degrees(result.clip, KEYED)[KEYS].max() < 0.001
    assert result.clip.travel[0][KEYS] == approx(KEYED.travel[0][KEYS], abs=1e-6)
    assert len(runs_of(result.path)) == 1 < len(result.path)


def test_bands_are_in_hertz_and_each_has_its_gain():
    for rate in (30, 120):
        wave = np.sin(2 * np.pi * 4 * np.arange(4 * rate + 1) / rate)
        assert bands.below(wave, 4, 1 / rate).std() / wave.std() == approx(0.5, abs=0.02)
    assert degrees(textured(gains=(0, 0, 0, 0)).clip, KEYED).max() < 0.01
    slow, quick = (
        degrees(textured(gains=gains).clip, KEYED).mean() for gains in ((1, 1, 0, 0), (0, 0, 0, 1))
    )
    assert slow > 2 * quick > 0.01


def test_arms_are_synthesised_and_never_protected_and_other_joints_can_be_left():
    frozen = replace(KEYED, rotations=KEYED.rotations.copy())
    frozen.rotations[:, ARMS] = quaternions.IDENTITY
    result = textured(frozen, synthesized=ARMS, untouched=[BODY.head]).clip
    assert degrees(result, TRUE)[:, ARMS].mean() < 1.5
    assert degrees(result, frozen)[KEYS][:, ARMS].max() > 20
    assert degrees(result, frozen)[:, BODY.head].max() < 1e-4


def test_joins_between_unlike_short_sources_stay_within_their_acceleration():
    clips = [walk(0.5, 2).frames(slice(0, 55)), walk(0.6, 4).frames(slice(30, 100))]
    clips[1].rotations[:, ARMS[0]] = quaternions.from_eulers("Y", np.array([-0.8]))
    result = textured(clips=clips, synthesized=ARMS, keys=())
    joins = [round(run[0].start * 60) for run in runs_of(result.path)[1:]]
    most = max(accelerations(clip).max() for clip in clips)
    assert len(joins) >= 3
    assert max(accelerations(result.clip)[join - 4 : join + 3].max() for join in joins) < most


def test_seeds_repeat_and_differ():
    paths = [textured(seed=seed).path for seed in (0, 1, 1, 2)]
    assert paths[0] != paths[1] == paths[2] != paths[3]


@pytest.mark.parametrize("is_stepped", [False, True])
def test_long_holds_and_stepped_keys_keep_a_planted_foot(is_stepped):
    held = np.interp(np.arange(600), (0, 240, 300, 599), (0, 0, 2, 2))
    keyed = kick().in_world().sampled(np.floor(held * 4) / 4 if is_stepped else held)
    result = textured(keyed, keys=[0, 240, 270, 300, 599]).clip
    standing = humanoid_of(keyed).legs[1].end
    assert feet.contact_weights(keyed.positions()[:, standing], keyed.frame_time).min() == approx(1)
    assert result.positions()[:, standing] == approx(keyed.positions()[:, standing], abs=0.002)
    assert 0.5 < degrees(result, keyed)[:200].max() < 30


def command(tmp_path, keyed, source, *options):
    for name, clip in (("keyed", keyed), ("source", source)):
        (tmp_path / f"{name}.bvh").write_text(bvh_text(clip))
    paths = [str(tmp_path / f"{name}.bvh") for name in ("keyed", "source", "out")]
    return run(["texture", paths[0], "--source", paths[1], "--out", paths[2], *options])


def test_the_command_keeps_skeleton_rate_and_length_with_a_source_of_another_skeleton(tmp_path):
    swing = {
        f"{side}UpLeg": lambda t, k=k: k * np.sin(5.5 * t) for side, k in (("Left", 0.4), ("Right", -0.4))
    }
    keyed = clip_of(3, 30, **swing)
    plot = tmp_path / "plot.png"
    options = "--key-spacing", "0.2", "--synthesize", "Arms, head", "--plot", str(plot)
    assert command(tmp_path, keyed, walk(0.55), *options) == 0
    before, after = (read_clip(tmp_path / name, []) for name in ("keyed.bvh", "out.bvh"))
    assert (after.joints, len(after), after.frame_time) == (before.joints, len(before), before.frame_time)
    body = humanoid_of(after)
    places = after.positions()
    assert degrees(after, before)[::6, list(body.legs[0])].max() < 0.01
    assert np.corrcoef(places[:, body.arms[0].end, 1], places[:, body.legs[1].end, 1])[0, 1] > 0.7
    assert cv2.imread(str(plot)).std() > 5


@pytest.mark.parametrize(
    ("keyed", "source", "options", "cause"),
    [
        (clip_of(2), walk(0.5), (), "no keys"),
        (KEYED, walk(0.5).frames(slice(12)), (), "too short"),
        (
            KEYED,
            replace(TRUE.only([0]), joints=(TRUE.joints[0]._replace(name="Ball"),)),
            (),
            "no bones in common",
        ),
        (KEYED, walk(0.5), ("--synthesize", "tail"), 'no bone "tail"'),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, capsys, keyed, source, options, cause):
    assert command(tmp_path, keyed, source, *options) == 1
    assert (cause in capsys.readouterr().err, (tmp_path / "out.bvh").exists()) == (True, False)
