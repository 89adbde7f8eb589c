import bpy
import numpy as np
import pytest
from pytest import approx
from support.rigs import degrees_apart, limbs, mixamo, retarget, rigify
from support.walks import walk

from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.core.actions import bone_in, fcurves_of, fingerprint
from puppetry.video_puppetry.blender.rigs import skeletons
from puppetry.video_puppetry.blender.rigs.armatures import add_armature, add_bone, edit_bones, new_armature
from puppetry.video_puppetry.blender.rigs.difference_keys import difference_keys
from puppetry.video_puppetry.blender.rigs.sampling import read_motion
from puppetry.video_puppetry.blender.texture import layers
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap.bvh import bvh_text

ops = bpy.ops.video_puppetry
FRAMES = np.arange(1, 62)
KEYS = np.arange(0, 61, 6)


def blocked(rig, unkeyed=(), interpolation="BEZIER"):
    """It walks, with a key on every sixth frame."""
    source = add_armature(bpy.context, "true", walk(0.625, 4), False)
    retarget(source, rig, lock_feet=True)
    bpy.data.objects.remove(source)
    for curve in list(curves := fcurves_of(rig)):
        if any(word in bone_in(curve.data_path).lower() for word in unkeyed):
            curves.remove(curve)
            continue
        values = [curve.evaluate(frame) for frame in FRAMES[KEYS]]
        curve.keyframe_points.clear()
        for frame, value in zip(FRAMES[KEYS], values, strict=True):
            curve.keyframe_points.insert(frame, value).interpolation = interpolation
    bpy.context.view_layer.objects.active = rig
    return rig


@pytest.fixture
def from_file(tmp_path):
    def texture(clip=None):
        (tmp_path / "walk.bvh").write_text(bvh_text(clip or walk(0.55)))
        ops.texture_from_files(directory=str(tmp_path), files=[{"name": "walk.bvh"}])
        return bpy.context.object.video_puppetry_texture.layer

    return texture


@pytest.fixture
def computed(monkeypatch):
    """The last motion that was worked out, in the world."""
    clips = []

    def note_wanted(*arguments, wanted, **others):
        clips.append(wanted)
        return difference_keys(*arguments, wanted=wanted, **others)

    monkeypatch.setattr(layers, "difference_keys", note_wanted)
    return lambda: clips[-1]


def motion(rig):
    return finish(read_motion(bpy.context.scene, rig, FRAMES))


def degrees(one, other):
    turn = quaternions.multiply(quaternions.inverse(one.posed()[1]), other.posed()[1])
    return np.degrees(np.linalg.norm(quaternions.to_vectors(turn), axis=2))


@pytest.mark.parametrize("interpolation", ["BEZIER", "CONSTANT"])
def test_the_layer_plays_what_was_computed_over_untouched_keys(scene, from_file, computed, interpolation):
    rig = blocked(mixamo(), ["head"], interpolation)
    rig.pose.bones["mixamorig:Head"].rotation_quaternion = 0.96, 0, 0.28, 0  # posed, and never keyed
    action = rig.animation_data.action
    keyed = motion(rig)
    mark = fingerprint(action)
    layer = from_file()
    played = motion(rig)
    assert degrees(played, computed()).max() < 0.1  # Blender combines in single precision
    assert played.positions() == approx(computed().posed()[0], abs=1e-3)
    assert degrees(played, keyed)[KEYS].max() < 0.01 < 5 < degrees(played, keyed).max()
    assert (layer.pieces[0].first, layer.pieces[0].name[:5]) == (1, "walk,")
    layer.amount = 0.5
    assert degrees(motion(rig), keyed).mean() == approx(degrees(played, keyed).mean() / 2, rel=0.1)
    for name, value in (("amount", 0), ("mute", True), ("amount", 1)):
        setattr(layer, name, value)
        assert degrees(motion(rig), keyed).max() < 0.001
    ops.remove_texture()
    assert (rig.animation_data.action, fingerprint(action), len(rig.animation_data.nla_tracks)) == (
        action,
        mark,
        0,
    )
    assert degrees(motion(rig), keyed).max() < 0.001


@pytest.mark.parametrize("kind", ["ik", "fk"])
def test_rigify_gets_detail_and_arms_and_keeps_its_keys_and_its_footing(
    scene, rigify_file, from_file, computed, kind
):
    rig = rigify(rigify_file, kind)
    true = limbs(blocked(rig), FRAMES[KEYS])
    keyed = limbs(blocked(rig, ["arm", "hand"]), FRAMES)
    layer = from_file()
    assert [row.label for row in layer.joints if not row.is_keyed and row.label[0].isupper()][:3] == [
        "Upper Arm L",
        "Forearm L",
        "Hand L",
    ]
    ops.synthesize_unkeyed()
    played = limbs(rig, FRAMES)
    body = skeletons.humanoid_in(rig)
    assert degrees_apart(played, computed().positions()[:, body.joints[3:]].reshape(-1, 4, 3, 3)) < 2
    assert played[KEYS, :2] == approx(keyed[KEYS, :2], abs=1e-4)
    assert degrees_apart(played[:, :2], keyed[:, :2]) > 1
    assert degrees_apart(played[KEYS, 2:], true[:, 2:]) < 5 < degrees_apart(keyed[KEYS, 2:], true[:, 2:])
    is_still = np.linalg.norm(np.gradient(keyed[:, :2, 2], axis=0), axis=2) < 0.002
    assert is_still.sum() > 10 * (kind == "ik")
    assert played[:, :2, 2][is_still] == approx(keyed[:, :2, 2][is_still], abs=0.005)


def test_layers_stack_vary_follow_edited_keys_and_bake_down(scene, from_file):
    rig = blocked(mixamo())
    action = rig.animation_data.action
    from_file()
    first = motion(rig)
    ops.vary_texture(step=1)
    ops.vary_texture(step=-1)
    assert degrees(motion(rig), first).max() < 0.001
    ops.add_texture()
    from_file(walk(0.4)).snap = 2
    ops.update_texture()
    assert degrees(both := motion(rig), first).max() > 2
    ops.edit_textured_keys()
    assert (rig.animation_data.action, rig.animation_data.use_tweak_mode) == (action, True)
    ops.update_texture()
    ops.bake_textures()
    assert degrees(motion(rig), both).max() < 0.01
    assert (
        len(rig.animation_data.nla_tracks),
        len(rig.video_puppetry_texture.layers),
        action.use_fake_user,
    ) == (0, 0, True)


def test_later_keys_still_play_and_a_fix_outlives_its_layer(scene, from_file):
    rig = blocked(mixamo())
    for frame, value in ((100, 0.0), (120, 1.0)):
        rig["blink"] = value
        rig.keyframe_insert('["blink"]', frame=frame)
    action = rig.animation_data.action
    from_file()
    scene.frame_set(120)
    assert rig["blink"] == 1
    rig.pose.bones["mixamorig:Head"].keyframe_insert("scale")
    ops.remove_texture()
    from_file()
    with pytest.raises(RuntimeError, match="has texture layers"):
        retarget(add_armature(bpy.context, "other", walk(0.5, 2), False), rig)
    bpy.context.view_layer.objects.active = rig
    ops.edit_textured_keys()
    assert rig.animation_data.action == action


def test_a_tail_that_cycles_follows_a_performer_s_head_through_the_bone_map(scene):
    source = add_armature(bpy.context, "performer", walk(0.5), False)
    otter = new_armature(bpy.context, "otter")
    with edit_bones(otter) as bones:
        for at, (name, parent) in enumerate((("body", ""), ("paddle", "body"), ('tail ["1"]', "body"))):
            add_bone(bones, name, np.array([0, at, 0]), np.array([0, at + 1, 0]), parent)
    paddle = otter.pose.bones["paddle"]
    paddle.rotation_mode = "XYZ"
    scene.frame_end = 61
    for frame, angle in ((1, -0.4), (13, 0.4), (25, -0.4)):
        paddle.rotation_euler.x = angle
        paddle.keyframe_insert("rotation_euler", index=0, frame=frame)
    fcurves_of(otter)[0].modifiers.new("CYCLES")
    source.select_set(True)
    keyed = motion(otter)
    with pytest.raises(RuntimeError, match="no bones in common"):
        ops.texture_from_selected()
    ops.add_texture()
    joints = otter.video_puppetry_texture.layer.joints
    joints["paddle"].source_bone = "thigh.l"
    joints['tail ["1"]'].source_bone = "Head"
    ops.texture_from_selected()
    change = degrees(motion(otter), keyed)
    assert (change[40:, 2].max() > 3, change[::12].max() < 0.01, change[:, 0].max() < 0.01) == (
        True,
        True,
        True,
    )


def test_what_cannot_be_textured_is_left_as_it_was(scene, from_file):
    rig = mixamo()
    with pytest.raises(RuntimeError, match="no keys"):
        from_file()
    action = blocked(rig).animation_data.action
    actions = len(bpy.data.actions)
    with pytest.raises(RuntimeError, match="too short"):
        from_file(walk(0.5).frames(slice(10)))
    assert (rig.animation_data.action, len(bpy.data.actions)) == (action, actions)
    assert (len(rig.animation_data.nla_tracks), len(rig.video_puppetry_texture.layers)) == (0, 0)


def test_the_sample_shows_keyed_beside_textured(scene, root):
    bpy.ops.wm.open_mainfile(filepath=str(root / "sample_blends/texture.blend"))
    change = degrees(*(motion(bpy.data.objects[name]) for name in ("Keyed", "Textured")))
    assert change[::7].max() < 0.01 < 10 < change.max()


def test_a_walk_that_is_keyed_after_mocap_is_textured_alone_and_a_later_strip_is_left(scene, from_file):
    rig = blocked(mixamo())
    for curve in fcurves_of(rig):  # every frame from -200 on has a key, as mocap does
        for frame, value in [(frame, curve.evaluate(1 + frame % 60)) for frame in range(-200, -20)]:
            curve.keyframe_points.insert(frame, value, options={"FAST"})
        curve.update()
    frames = np.r_[-190:-20:10, FRAMES]
    before = limbs(rig, frames)
    layer = from_file()
    change = np.abs(limbs(rig, frames) - before).max((1, 2, 3))
    assert (layer.use_range, layer.first, layer.last) == (True, 1, 61)
    assert change[:17].max() < 1e-5 < 0.02 < change[17:].max()
    assert change[17:][KEYS].max() < 1e-3
    scene.frame_set(61)
    retarget(add_armature(bpy.context, "later", walk(0.4, 4), False), rig, as_strip=True)
    bpy.context.view_layer.objects.active = rig
    layer.use_range = False
    kicking = limbs(rig, range(70, 90))
    ops.update_texture()
    assert (layer.pieces[-1].last, limbs(rig, range(70, 90))) == (61, approx(kicking, abs=0.02))
