"""Quotes, brackets, dots and separators in names are only text."""

import shutil
import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest
from pytest import approx
from support.rigs import degrees_apart, limbs, retarget
from support.skeletons import kick
from support.takes import place
from support.walks import from_keys, walk

from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.rigs.armatures import add_armature
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame

ops = bpy.ops.video_puppetry
ODD = "a\"].scale[0]{b}\\/../é'."
ODD_FILE = "=été '1'.[a].bvh" if sys.platform == "win32" else '=été "1".[a].bvh'  # Windows forbids "


def odd(clip):
    return replace(clip, joints=tuple(one._replace(name=f"{ODD}:{one.name}") for one in clip.joints))


def test_odd_bones_are_imported_stylized_and_retargeted_as_plain_ones_are(scene, tmp_path):
    results = []
    for name, clip in (("plain.bvh", kick()), (ODD_FILE, odd(kick()))):
        (tmp_path / name).write_bytes(bvh_text(clip).encode())
        ops.import_mocap(directory=str(tmp_path), files=[{"name": name}] * 2)
        target, source = sorted(bpy.data.objects, key=lambda obj: obj.session_uid)[-2:]
        ops.stylize()
        source.video_puppetry_mocap.cartoon = 1
        ops.apply_style()
        retarget(source, target)
        results.append(limbs(target, range(1, 90, 4)))
    assert (np.ptp(results[0][:, 0, 2, 2]) > 0.5, results[1]) == (True, approx(results[0], abs=1e-4))


def test_odd_bones_are_textured_as_plain_ones_are(scene, tmp_path):
    (tmp_path / "walk.bvh").write_text(bvh_text(walk(0.55)))
    results = []
    for clip in (keyed := from_keys(walk(0.625, 4), 15), odd(keyed)):
        rig = add_armature(bpy.context, ODD, clip, False)
        before = limbs(rig, range(1, 60, 2))
        ops.texture_from_files(directory=str(tmp_path), files=[{"name": "walk.bvh"}])
        ops.bake_textures()
        results.append(limbs(rig, range(1, 60, 2)))
    assert (degrees_apart(before, results[0]) > 0.5, results[1]) == (True, approx(results[0], abs=1e-3))


@pytest.mark.parametrize("name", [ODD, 'bones["Head"].location', "é" * 30])
def test_an_odd_bone_property_shape_key_and_pose_are_performed(scene, name):
    rig = add_mannequin(bpy.context, name)
    bone = rig.pose.bones["Hand.L"]
    body = rig.children[0]
    body.shape_key_add()
    shape = body.shape_key_add(name=name)
    bone.name = name
    bone[name] = 0.0
    shape.value = 0
    ops.add_character()
    bone.location.x = 0.5
    bone[name] = 0.75
    ops.add_pose(name=name)
    ops.add_shape_faces()
    bone.location.x = 0
    bone[name] = 0.0
    own = rig.video_puppetry_character
    weights = {"body": 1, "face": 1, own.bin.poses[0].weight: 1, own.faces[0].weight: 0.5}
    take = Take.of((0, 0), [TrackedFrame(time, {}, {own.id: weights}) for time in (0, 0.5, 1)])
    takes.add_take(scene, new_id(), take, {own.id: name}, Plan())
    ops.bake()
    scene.frame_set(12)
    assert (bone.location.x, bone[name], shape.value) == approx((0.5, 0.75, 0.5), abs=0.01)


def test_an_odd_puppet_is_tracked_from_an_odd_folder_and_unpacks_inside_its_own(scene, shoot, tmp_path):
    (folder := tmp_path / "mes dessins {é} [1] #2").mkdir()
    shutil.copy(shoot.puppets / "snail.png", folder / "=sn'ail [1].v2.PNG")
    shutil.copy(shoot.video, folder / "prise n°1 %d.avi")
    ops.add_from_files(directory=str(folder))
    film = scene.video_puppetry
    film.cast.objects[0].name = f"../../{ODD}"
    film.source = "VIDEO"
    film.video = str(folder / "prise n°1 %d.avi")
    film.cast.objects[0].video_puppetry.threshold = 0.4
    ops.track_video()
    assert place(f"../../{ODD}", 2) == approx(shoot.on_stage("snail", 2)[0], abs=0.3)
    assert {image.filepath.count("/") for image in bpy.data.images} == {3}
    scene.render.resolution_x = 32
    scene.render.resolution_y = 18
    scene.frame_end = 2
    ops.set_up_stage()
    scene.frame_end = 2
    ops.render_film(filepath=str(folder / "fin {1} é"))
    assert [path.name for path in tmp_path.rglob("*.mp4")] == ["fin {1} é.mp4"]
