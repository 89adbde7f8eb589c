"""A wooden mannequin: a plain armature, and one mesh that it carries."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Vector

from ....common.arrays import Array
from ...mocap.mannequin import BONES
from .armatures import add_bone, edit_bones, metres_per_unit, new_armature

BEECH = (0.72, 0.45, 0.2)  # linear RGB
_SIDES = 20  # vertices round a piece
_RINGS = 16  # vertices along a piece
# By bone: how deep it is for its width, then shares of its length and the radius in metres at each.
_PROFILES = {
    "Hips": (0.72, (-1.0, -0.8, -0.2, 0.6, 1.1, 1.25), (0, 0.075, 0.14, 0.135, 0.1, 0)),
    "Chest": (0.66, (-0.2, -0.14, 0.25, 0.68, 0.9, 1), (0, 0.095, 0.135, 0.165, 0.13, 0)),
    "Neck": (1, (-0.3, -0.2, 1.2, 1.4), (0, 0.04, 0.036, 0)),
    "Head": (1.15, (-0.04, 0.06, 0.35, 0.66, 0.92, 1), (0, 0.042, 0.074, 0.084, 0.052, 0)),
    "UpperArm": (1, (0.1, 0.16, 0.4, 0.88, 0.93), (0, 0.042, 0.048, 0.033, 0)),
    "Forearm": (1, (0.07, 0.13, 0.32, 0.91, 0.96), (0, 0.033, 0.041, 0.024, 0)),
    "Hand": (2.1, (0.06, 0.14, 0.45, 0.88, 1), (0, 0.013, 0.021, 0.014, 0)),
    "Thigh": (1, (0.07, 0.13, 0.35, 0.88, 0.93), (0, 0.062, 0.074, 0.047, 0)),
    "Shin": (1, (0.06, 0.11, 0.3, 0.92, 0.96), (0, 0.044, 0.056, 0.03, 0)),
    "Foot": (0.7, (-0.3, -0.2, 0.1, 0.7, 1, 1.1), (0, 0.032, 0.044, 0.047, 0.03, 0)),
}
_CLEARANCE = 1.5  # metres between a new figure and its neighbours
# By bone: the radius in metres of the ball joint at its head.
_BALL_RADII = {
    "Spine": 0.09,
    "UpperArm": 0.052,
    "Forearm": 0.036,
    "Hand": 0.025,
    "Thigh": 0.062,
    "Shin": 0.048,
    "Foot": 0.033,
}


def make_room(context: bpy.types.Context, figure: bpy.types.Object, way: int) -> None:
    """Move a figure along X until it is clear of rigs and props, though not of floors and sets.

    `way` is 1 to go toward +X, or -1 toward -X.
    """
    clearance = _CLEARANCE / metres_per_unit(context.scene)

    def is_obstacle(obj: bpy.types.Object) -> bool:
        if figure in (obj, obj.parent):
            return False
        return bool(obj.type == "ARMATURE" or (obj.type == "MESH" and max(obj.dimensions) < 2 * clearance))

    obstacles = [obj.matrix_world.translation for obj in context.visible_objects if is_obstacle(obj)]
    while any((figure.location - place).length < 0.999 * clearance for place in obstacles):
        figure.location.x += way * clearance


def add_mannequin(
    context: bpy.types.Context, name: str, color: tuple[float, ...] = BEECH
) -> bpy.types.Object:
    """Add a mannequin at the 3D cursor, and return its armature, which is selected and active."""
    obj = new_armature(context, name)
    obj.location = context.scene.cursor.location
    obj.scale /= metres_per_unit(context.scene)
    with edit_bones(obj) as bones:
        for bone_name, (parent, head, tail) in BONES.items():
            add_bone(bones, bone_name, head, tail, parent)
    obj.data.display_type = "STICK"
    body = bpy.data.objects.new(f"{name} Body", bpy.data.meshes.new(f"{name} Body"))
    obj.users_collection[0].objects.link(body)
    body.parent = obj
    body.modifiers.new("Armature", "ARMATURE").object = obj
    _build_mesh(body, obj)
    for part, shade in (("Wood", 1), ("Joints", 0.5)):
        body.data.materials.append(_wood_material(f"{name} {part}", np.array(color) * shade))
    context.view_layer.update()
    return obj


def _pieces(bone: bpy.types.Bone) -> Iterator[tuple[Array, bool]]:
    """Yield a bone's pieces: (rings, sides, 3) points in the bone's space, and whether it is a ball joint."""
    from scipy.interpolate import PchipInterpolator

    kind = bone.name.partition(".")[0]
    arc = np.linspace(0, np.pi, _RINGS)
    if kind in _PROFILES:
        depth, shares, radii = _PROFILES[kind]
        along = shares[0] + (shares[-1] - shares[0]) * (1 - np.cos(arc)) / 2
        squares = PchipInterpolator(shares, np.square(radii))(along)  # which rounds the ends
        piece = _revolve(along * bone.length, np.sqrt(np.abs(squares)), depth)
        if kind == "Foot":  # it lies flat under the ankle
            piece[..., 2] += 0.27 * piece[..., 1] - 0.05
        yield piece, False
    if kind in _BALL_RADII:
        radius = _BALL_RADII[kind]
        centre = 0.04 if kind == "Spine" else 0.0  # metres along the bone
        yield _revolve(centre - radius * np.cos(arc), radius * np.sin(arc), 1), True


def _revolve(along: Array, radii: Array, depth: float) -> Array:
    """Return (rings, sides, 3) points of a profile that is spun about Y, and scaled in Z by `depth`."""
    ring = np.outer(radii, np.exp(-2j * np.pi * np.arange(_SIDES) / _SIDES))
    return np.dstack([ring.real, np.tile(along[:, None], _SIDES), depth * ring.imag])


def _build_mesh(body: bpy.types.Object, rig: bpy.types.Object) -> None:
    """Fill the body's mesh with the pieces of every bone, each weighted wholly to its bone."""
    pieces = [(bone, *piece) for bone in rig.data.bones for piece in _pieces(bone)]
    grid = np.arange(_RINGS * _SIDES).reshape(_RINGS, _SIDES)
    piece_size = _RINGS * _SIDES
    next_in_ring = np.roll(grid, -1, axis=1)
    quads = np.dstack([grid[:-1], next_in_ring[:-1], next_in_ring[1:], grid[1:]]).reshape(-1, 4)
    vertices = [
        bone.matrix_local @ Vector(point) for bone, points, _ in pieces for point in points.reshape(-1, 3)
    ]
    faces = np.concatenate([quads + index * piece_size for index in range(len(pieces))])
    body.data.from_pydata(vertices, [], faces.tolist())
    material_indices = [1 if is_ball else 0 for _, _, is_ball in pieces for _ in quads]
    body.data.polygons.foreach_set("material_index", material_indices)
    body.data.shade_smooth()
    for index, (bone, _, _) in enumerate(pieces):
        group = body.vertex_groups.get(bone.name) or body.vertex_groups.new(name=bone.name)
        group.add(range(index * piece_size, (index + 1) * piece_size), 1, "REPLACE")


def _wood_material(name: str, color: Array) -> bpy.types.Material:
    """Make a material with a wood grain in shades of an RGB color."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*color, 1)
    material.roughness = 0.45
    if material.node_tree is None:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    link = material.node_tree.links.new
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    coordinates = nodes.new("ShaderNodeTexCoord")
    stretch = nodes.new("ShaderNodeMapping")
    grain = nodes.new("ShaderNodeTexNoise")
    ramp = nodes.new("ShaderNodeValToRGB")
    for index, node in enumerate((coordinates, stretch, grain, ramp)):
        node.location = surface.location + Vector((220 * index - 980, 0))
    stretch.inputs[3].default_value = 14, 8, 1.2  # scale, which draws the grain out along Z
    for stop, position, shade in zip(ramp.color_ramp.elements, (0.3, 0.65), (0.72, 1.08), strict=True):
        stop.position = position
        stop.color = (*color * shade, 1)
    for source, target in ((coordinates, stretch), (stretch, grain), (grain, ramp), (ramp, surface)):
        link(source.outputs[0], target.inputs[0])
    surface.inputs[2].default_value = 0.45  # roughness
    return material
