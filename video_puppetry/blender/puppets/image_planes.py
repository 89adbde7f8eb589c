"""Flat, unlit pictures that stand upright: puppets and the backdrop."""

from collections.abc import Sequence

import bpy
import bmesh
import numpy as np

from ...film.mesh import PuppetMesh


def shape_plane(
    mesh: bpy.types.Mesh, corners: Sequence[complex], repeats: tuple[float, float] = (1, 1)
) -> None:
    """Make a mesh one face. Its corners are metres as x + iz, anticlockwise from bottom left.

    Its picture is in its middle, and fits `repeats` times across and up.
    """
    mesh.clear_geometry()
    mesh.from_pydata([(corner.real, 0, corner.imag) for corner in corners], [], [(0, 1, 2, 3)])
    uvs = 0.5 + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * repeats / 2
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.ravel())
    mesh.update()


def mesh_of(obj: bpy.types.Object) -> PuppetMesh | None:
    """Return an object's triangles and their UVs, or None if it lacks either."""
    surface = bmesh.new()  # which, unlike the mesh itself, has UVs in Edit Mode too
    surface.from_mesh(obj.data)
    uv_map = surface.loops.layers.uv.active
    triangles = surface.calc_loop_triangles() if uv_map else []
    points = [[complex(*corner.vert.co.xz) for corner in triangle] for triangle in triangles]
    uvs = [[complex(*corner[uv_map].uv) for corner in triangle] for triangle in triangles]
    surface.free()
    return PuppetMesh(np.array(points), np.array(uvs)) if points else None


def new_image_plane(name: str, see_through: bool) -> bpy.types.Object:
    """Make an object with an empty mesh and an unlit material. It has no image or collection yet."""
    mesh = bpy.data.meshes.new(name)
    mesh.materials.append(_unlit_material(name, see_through))
    return bpy.data.objects.new(name, mesh)


def find_node(plane: bpy.types.Object, kind: str) -> bpy.types.Node | None:
    """Return the first node of a type in a plane's material, or None if the user has removed it.

    Nodes are found by type since their names are translated.
    """
    material = plane.data.materials[0] if plane.data.materials else None
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return next((node for node in nodes if node.type == kind), None)


def fading_material(
    name: str, color: tuple[float, float, float], image: bpy.types.Image | None = None
) -> bpy.types.Material:
    """Make an unlit material of a picture or a linear color, which fades with its object's color's alpha."""
    material = _unlit_material(name, see_through=True)
    material.diffuse_color = (*color, 1)
    tree = material.node_tree
    nodes = {node.type: node for node in tree.nodes}
    nodes["EMISSION"].inputs[0].default_value = material.diffuse_color
    info = tree.nodes.new("ShaderNodeObjectInfo")
    info.location = -500, 250
    alpha = next(socket for socket in info.outputs if socket.identifier == "Alpha")
    if image:
        nodes["TEX_IMAGE"].image = image
        product = tree.nodes.new("ShaderNodeMath")
        product.operation = "MULTIPLY"
        product.location = -200, 280
        tree.links.new(alpha, product.inputs[0])
        tree.links.new(nodes["TEX_IMAGE"].outputs[1], product.inputs[1])
        alpha = product.outputs[0]
    else:
        tree.nodes.remove(nodes["TEX_IMAGE"])
    tree.links.new(alpha, nodes["MIX_SHADER"].inputs[0])
    return material


def _unlit_material(name: str, see_through: bool) -> bpy.types.Material:
    """Make a material that emits an image's own colors. With `see_through` it follows the image's alpha."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.surface_render_method = "BLENDED" if see_through else "DITHERED"
    if hasattr(material, "cycles"):
        material.cycles.emission_sampling = "NONE"  # it is a picture, not a lamp
    nodes = material.node_tree.nodes
    link = material.node_tree.links.new
    nodes.clear()

    def add(kind: str, x: int, y: int = 0) -> bpy.types.Node:
        node = nodes.new(kind)
        node.location = x, y
        return node

    texture = add("ShaderNodeTexImage", -500)
    surface = add("ShaderNodeEmission", -200, -100)
    texture.extension = "EXTEND"
    link(texture.outputs[0], surface.inputs[0])
    if see_through:
        emission = surface
        surface = add("ShaderNodeMixShader", 0)
        link(texture.outputs[1], surface.inputs[0])  # alpha to the mix factor
        transparent = add("ShaderNodeBsdfTransparent", -200, 80)
        link(transparent.outputs[0], surface.inputs[1])
        link(emission.outputs[0], surface.inputs[2])
    output = add("ShaderNodeOutputMaterial", 200)
    link(surface.outputs[0], output.inputs[0])
    nodes.active = texture  # the one that Solid view shows
    return material
