"""A film is evaluated without being written, and a puppet's mesh need not be four corners."""

import bpy
import bmesh
import numpy as np
import pytest
from pytest import approx
from support.takes import add, add_effect, place, record

from puppetry.video_puppetry.blender.bending.joint_editor import JointEditor, Pointer, PointerAction
from puppetry.video_puppetry.blender.core.actions import fingerprint
from puppetry.video_puppetry.blender.film.evaluation import evaluate_film
from puppetry.video_puppetry.blender.puppets.image_planes import mesh_of
from puppetry.video_puppetry.blender.sprites.effect_objects import effect_objects_of


def contents():
    return set(bpy.data.user_map()), [fingerprint(action) for action in bpy.data.actions]


def test_evaluating_changes_nothing_and_gives_what_a_bake_then_keys(scene):
    bee = add("bee")
    record({"bee": lambda time: complex(time, 1)}, 1)
    scene.video_puppetry.auto_bake = False
    bee.video_puppetry.gain = 2
    add_effect("Snow")
    before = contents()
    evaluated = evaluate_film(scene)
    assert (contents(), place("bee", 0.5)) == (before, approx(0.5 + 1j, abs=0.01))
    assert len(evaluated.parts) > 10
    bpy.ops.video_puppetry.bake()
    assert evaluated.parts[bee.video_puppetry.id].place[12] == approx(1 + 2j, abs=0.01)
    assert place("bee", 0.5) == approx(1 + 2j, abs=0.01)


def cut_up(obj):
    """Subdivide it, and delete its corners, which are its first four vertices."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=9, use_grid_fill=True)
    bmesh.ops.delete(mesh, geom=list(mesh.verts)[:4], context="VERTS")
    mesh.to_mesh(obj.data)


def shadow_corners(scene):
    (shadow,) = (obj for obj in effect_objects_of(scene).values() if obj.data)
    return np.array([vertex.co for vertex in shadow.data.vertices])


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_a_puppet_with_a_mesh_of_its_own_casts_the_same_shadow(scene, mode):
    bee = add("bee")
    add("sun")
    record({"bee": lambda _: 1j, "sun": lambda _: 3 + 3j}, 0.2)
    add_effect("Shadows", sun="sun", characters=["bee"])
    corners = shadow_corners(scene)
    cut_up(bee)
    bpy.context.view_layer.objects.active = bee
    bpy.ops.object.mode_set(mode=mode)
    bee.video_puppetry.gain = 1.1
    assert (len(mesh_of(bee).points), scene.video_puppetry.notes) == (192, "")
    assert shadow_corners(scene) == approx(corners, abs=1e-5)


def test_a_puppet_with_a_mesh_of_its_own_is_dragged_by_its_art_and_not_beside_it(scene):
    bee = add("bee")
    corner = mesh_of(bee).bounds[0]
    cut_up(bee)
    editor = JointEditor(scene)
    for grip, moved in ((0.99 * corner, 0), (0j, 1)):
        for action, point in ((PointerAction.PRESS, grip), (PointerAction.RELEASE, grip + 1)):
            editor.handle(scene, Pointer(action, point, 0.05))
        assert bee.location.x == approx(moved)
