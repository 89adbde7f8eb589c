"""Giving a puppet a skeleton, changing it and taking it away. Importing this loads OpenCV.

A puppet stores its skeleton in pixels of its photo, so a new matte or origin leaves it in place.
"""

import bpy
import numpy as np

from ....vision.bending.finding import find_skeleton
from ....vision.skeleton_records import Preset, Skeleton
from ...bending.figure import Figure
from ..core import updates
from ..core.linked_data import make_editable
from ..core.new_blocks import removed_on_failure
from ..rigs.flat_bones import build_bones
from ..rigs.flat_mesh import bent_mesh_of
from ..rigs.flat_rig import MODIFIER, carry, rig_of
from . import applied_transforms, cast
from .image_planes import shape_plane
from .skins import placed_art, write_mesh, write_skin


def local_skeleton(obj: bpy.types.Object) -> Skeleton:
    """Return a puppet's skeleton in its own space. It must have one."""
    return Skeleton.from_text(obj.video_puppetry.skeleton).mapped(cast.mount_of(obj).local)


def add_skeleton(scene: bpy.types.Scene, obj: bpy.types.Object, preset: Preset) -> str:
    """Find a skeleton in a puppet's drawing, in place of any that it has. Return a warning, or ""."""
    cast.unshare_mesh(obj)
    art = placed_art(obj)
    skeleton, warning = find_skeleton(art.pixels[..., 3], preset)
    set_skeleton(scene, obj, skeleton.mapped(art.local))
    return warning


def set_skeleton(scene: bpy.types.Scene, obj: bpy.types.Object, skeleton: Skeleton) -> None:
    """Give a puppet a skeleton in its own space, with the mesh and the armature that follow from it."""
    cast.gather_cast(scene)
    cast.unshare_mesh(obj)
    _update_mesh(obj, skeleton)
    with removed_on_failure():
        rig = rig_of(obj) or _new_rig(scene, obj)
        make_editable(rig)
        build_bones(rig, skeleton)
    modifier = obj.modifiers.get(MODIFIER) or obj.modifiers.new(MODIFIER, "ARMATURE")
    modifier.object = rig
    obj.video_puppetry.skeleton = skeleton.mapped(cast.mount_of(obj).pixel).as_text()
    is_baked = bool(scene.video_puppetry.scenes)
    if is_baked or obj.children or any(chain.is_loose for chain in skeleton.chains):
        updates.changed(obj.video_puppetry)


def _update_mesh(obj: bpy.types.Object, skeleton: Skeleton) -> None:
    """Change as little of a puppet's mesh as a new skeleton needs, since its weights may be painted."""
    rig = rig_of(obj)
    old = local_skeleton(obj) if obj.video_puppetry.skeleton else None
    keeps_skin = (
        rig and old and _has_same_skin(old, skeleton) and obj.vertex_groups.keys() == Figure(old).names
    )
    if (
        keeps_skin
        and old
        and [chain.layer for chain in old.chains] == [chain.layer for chain in skeleton.chains]
    ):
        return
    cast.require_no_shape_keys(obj)
    art = placed_art(obj)
    if keeps_skin:
        mesh = bent_mesh_of(rig)
        write_mesh(obj.data, mesh.points, mesh.triangles, mesh.weights, skeleton, art.corners)
    else:
        write_skin(obj.data, art, skeleton)
    applied_transforms.note_placement(obj)


def _has_same_skin(one: Skeleton, other: Skeleton) -> bool:
    def layout(skeleton: Skeleton) -> list[tuple]:
        return [(chain.bones, chain.parent, chain.is_used, chain.is_freed) for chain in skeleton.chains]

    first = Figure(one)
    second = Figure(other)
    return layout(one) == layout(other) and bool(
        np.abs([first.heads - second.heads, first.tails - second.tails]).max() < 1e-4
    )


def refit(obj: bpy.types.Object, has_new_art: bool) -> None:
    """Make a puppet's bones anew, and with new art its mesh."""
    skeleton = local_skeleton(obj)
    if has_new_art:
        write_skin(obj.data, placed_art(obj), skeleton)
    applied_transforms.note_placement(obj)  # before Blender next evaluates it, and takes it for a move
    if rig := rig_of(obj):
        make_editable(rig)
        build_bones(rig, skeleton)


def remove_skeleton(obj: bpy.types.Object) -> None:
    """Make a puppet a stiff card again. The armature's actions stay in the file until it is closed."""
    cast.unshare_mesh(obj)
    cast.require_no_shape_keys(obj)
    corners = placed_art(obj).corners
    cast.remove_rig(obj)
    shape_plane(obj.data, corners)
    applied_transforms.note_placement(obj)
    obj.video_puppetry.skeleton = ""
    updates.changed(obj.video_puppetry)


def _new_rig(scene: bpy.types.Scene, obj: bpy.types.Object) -> bpy.types.Object:
    """Add an armature with no bones yet, which a puppet carries."""
    name = f"{obj.name} Skeleton"
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    carry(obj, rig)
    rig.show_in_front = True
    rig.data.display_type = "STICK"
    rig.lock_location = rig.lock_rotation = rig.lock_scale = True, True, True
    cast.skeleton_collection(scene).objects.link(rig)
    return rig
