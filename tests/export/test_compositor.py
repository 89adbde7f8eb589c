"""The compositor's pictures, against Cycles' and against what the eye notices."""

import bpy
import bmesh
import numpy as np
import pytest
from support.films import cycles, drawn, obstacle, psnr, set_size, small_film, still
from support.takes import add

from puppetry.video_puppetry.blender.core.images import packed_image
from puppetry.video_puppetry.blender.puppets.image_planes import find_node, new_image_plane, shape_plane
from puppetry.video_puppetry.blender.puppets.stage import rectangle
from puppetry.vision.compositor.triangles import Triangles

ops = bpy.ops.video_puppetry


def card(rgba, size):
    obj = new_image_plane("Card", see_through=True)
    shape_plane(obj.data, rectangle(size))
    find_node(obj, "TEX_IMAGE").image = packed_image("Card", rgba)
    obj.location.y = -5
    bpy.context.scene.collection.objects.link(obj)
    return obj


def subdivide(obj, cuts=12):
    surface = bmesh.new()
    surface.from_mesh(obj.data)
    bmesh.ops.subdivide_edges(surface, edges=surface.edges, cuts=cuts, use_grid_fill=True)
    surface.to_mesh(obj.data)


def test_each_scene_of_the_short_looks_as_in_cycles(scene, root):
    bpy.ops.wm.open_mainfile(filepath=str(root / "sample_blends/cutout_short.blend"))
    set_size(480, 270)
    with_rain_and_shadows, at_sunset, in_snow_and_zoomed = 200, 300, 424
    for frame in (with_rain_and_shadows, at_sunset, in_snow_and_zoomed):
        assert psnr(still(frame), cycles(frame, 16)) > 36


def bend(obj):
    subdivide(obj)
    modifier = obj.modifiers.new("Bend", "SIMPLE_DEFORM")
    modifier.deform_method = "BEND"
    modifier.deform_axis = "Y"
    modifier.keyframe_insert("angle", frame=1)
    modifier.angle = 2.0
    modifier.keyframe_insert("angle", frame=5)


def fold(obj):
    subdivide(obj)
    for vertex in obj.data.vertices:
        if vertex.co.x > 0:
            vertex.co = (-0.8 * vertex.co.x, -0.3 * vertex.co.x, vertex.co.z + 0.3 * vertex.co.x)


def cross(obj):
    other = add("bee")
    other.location = (-0.6, -3, 0)
    other.rotation_euler.z = 0.5
    obj.delta_location.y = -3 - obj.location.y


def look_from_the_side(_obj):
    camera = bpy.context.scene.camera
    camera.data.type = "PERSP"
    camera.location = (3, -9, 1)
    camera.rotation_euler = (1.45, 0.1, 0.45)


def mirror_and_squash(obj):
    obj.delta_scale = (-2.5, 1, 0.6)
    obj.delta_rotation_euler.y = 0.4


def cut_a_corner(obj):
    obj.data.vertices[2].co *= 0.3


def key_by_hand(obj):
    obj.location.z = 1.2
    obj.keyframe_insert("location", index=2, frame=5)


@pytest.mark.parametrize(
    "change", [bend, fold, cross, look_from_the_side, mirror_and_squash, cut_a_corner, key_by_hand]
)
def test_meshes_cameras_and_hand_keys_look_as_in_cycles(scene, change):
    snail = small_film(size=(240, 136))
    snail.delta_scale = (1.5, 1, 1.5)
    plain = still(5)
    change(snail)
    picture = drawn(range(4, 6))[1]
    assert psnr(picture, plain) < 30
    assert psnr(picture, cycles(5)) > 36


def test_a_white_drawing_on_white_has_no_dark_fringe(scene):
    bpy.data.objects.remove(small_film())
    scene.video_puppetry.backdrop_color = (1, 1, 1)
    y, x = np.mgrid[-1:1:200j, -1:1:200j]
    white_on_clear_black = np.dstack([np.hypot(x, y) < 0.8] * 4).astype(float)
    obj = card(white_on_clear_black, 1 + 1j)
    obj.rotation_euler.y = 0.3
    for scale in (0.2, 1, 12):
        obj.scale = (scale, 1, scale)
        assert still(1).min() >= 254
    subdivide(obj)
    assert still(1).min() >= 254


@pytest.mark.parametrize("is_mesh", [False, True])
def test_fine_lines_on_a_small_slow_puppet_do_not_shimmer(scene, is_mesh):
    small_film()
    lines = np.ones((600, 600, 4))
    lines[:, ::7, :3] = 0
    obj = card(lines, 0.9 + 0.9j)  # 36 pixels across, with 2.4 lines to each
    if is_mesh:
        subdivide(obj, 3)
    for frame in range(1, 13):
        obj.location.xz = (2 + frame / 400, 1)  # a tenth of a pixel a frame
        obj.keyframe_insert("location", frame=frame)
    frames = np.array(drawn(range(1, 13)), float)
    inside = frames[:, 40:60, 230:250]
    assert inside.mean() == pytest.approx(238, abs=2)  # six sevenths of white, in linear light
    assert np.abs(np.diff(inside, axis=0)).max() <= 4
    weights = frames[:, 50, 210:270, 0] - frames[0, 50, 210, 0]
    steps = np.diff((weights * np.arange(60)).sum(1) / weights.sum(1))
    assert steps == pytest.approx(0.1, abs=0.08), "it must glide, and not jump from pixel to pixel"


@pytest.mark.parametrize("seed", range(5))
def test_triangles_that_share_edges_cover_each_pixel_once(seed):
    grid = np.dstack(np.mgrid[-10:71:10, -10:71:10]).astype(float)
    grid += np.random.default_rng(seed).uniform(-2, 2, grid.shape).round(1 if seed else 0) + 0.5
    a, b, c, d = (one.reshape(-1, 2) for one in (grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]))
    corners = np.concatenate([np.stack([a, b, c], 1), np.stack([a, d, c], 1)])
    triangles = Triangles(np.dstack([corners, np.ones(corners.shape[:2])]), (60, 50))
    fragments = triangles.fragments()
    assert np.bincount(fragments.y * 60 + fragments.x).tolist() == [1] * 3000
    assert triangles.coverage()[1] == pytest.approx(1, abs=1e-3)


def add_monkey(_snail):
    bpy.ops.mesh.primitive_monkey_add(location=(0, -5, 0))
    bpy.context.object.name = "Monkey"


def light_the_snail(snail):
    tree = snail.data.materials[0].node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], find_node(snail, "MIX_SHADER").inputs[2]
    )


def brighten_the_snail(snail):
    find_node(snail, "EMISSION").inputs[1].default_value = 3


def blur_the_camera(_snail):
    bpy.context.scene.camera.data.dof.use_dof = True


def composite(_):
    scene = bpy.context.scene
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        return
    nodes = bpy.data.node_groups.new("Glow", "CompositorNodeTree")
    if hasattr(scene, "compositor_effects"):
        scene.compositor_effects.new("Glow").node_group = nodes
    else:
        scene.compositing_node_group = nodes


def expose(_snail):
    bpy.context.scene.view_settings.exposure = 1


def modify_only_the_render(snail):
    snail.modifiers.new("Twin", "ARRAY").show_viewport = False


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (add_monkey, '"Monkey" is not a flat picture'),
        (light_the_snail, '"snail" has a changed material'),
        (brighten_the_snail, '"snail" has a changed material'),
        (blur_the_camera, '"Stage Camera" has depth of field'),
        (composite, "the scene uses compositing nodes"),
        (expose, "Color Management is not Standard"),
        (modify_only_the_render, 'the modifier "Twin" of "snail" differs in renders'),
    ],
)
def test_what_cannot_be_drawn_is_named(scene, change, words):
    snail = small_film()
    assert obstacle() == ""
    change(snail)
    assert obstacle() == words


def test_a_3d_object_counts_only_on_the_frames_where_it_can_be_seen(scene):
    add_monkey(small_film())
    monkey = bpy.data.objects["Monkey"]
    for frame, place in enumerate([(0, 0, 0), (20, -5, 0), (0, -5, 0)], 1):  # behind, beside, in front
        monkey.location = place
        monkey.keyframe_insert("location", frame=frame)
    assert (obstacle(range(1, 3)), bool(obstacle(range(1, 4)))) == ("", True)
    monkey.hide_render = True
    assert obstacle(range(1, 4)) == ""
