"""Giving a puppet a skeleton, changing it and taking it away. Importing this loads OpenCV.

A puppet stores its skeleton in pixels of its photo, so a new matte or origin leaves it in place.
"""

import bpy

from ....vision.bending.finding import find_skeleton
from ....vision.skeleton_records import Preset, Skeleton
from ..core import updates
from ..core.linked_data import make_editable
from ..core.new_blocks import removed_on_failure
from ..rigs.flat_bones import build_bones
from ..rigs.flat_rig import MODIFIER, rig_of
from . import applied_transforms, cast
from .image_planes import shape_plane
from .skins import placed_art, write_skin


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
    write_skin(obj.data, placed_art(obj), skeleton)
    applied_transforms.note_placement(obj)
    with removed_on_failure():
        rig = rig_of(obj) or _new_rig(scene, obj)
        make_editable(rig)
        build_bones(rig, skeleton)
    modifier = obj.modifiers.get(MODIFIER) or obj.modifiers.new(MODIFIER, "ARMATURE")
    modifier.object = rig
    obj.video_puppetry.skeleton = skeleton.mapped(cast.mount_of(obj).pixel).as_text()
    is_baked = bool(scene.video_puppetry.scenes)
    if is_baked or obj.children != (rig,) or any(chain.is_loose for chain in skeleton.chains):
        updates.changed(obj.video_puppetry)


def refit(obj: bpy.types.Object) -> None:
    """Make a puppet's mesh and bones anew after its art or its origin has changed."""
    skeleton = local_skeleton(obj)
    write_skin(obj.data, placed_art(obj), skeleton)
    applied_transforms.note_placement(obj)  # before Blender next evaluates it, and takes it for a move
    if rig := rig_of(obj):
        make_editable(rig)
        build_bones(rig, skeleton)


def remove_skeleton(obj: bpy.types.Object) -> None:
    """Make a puppet a stiff card again. The armature's actions stay in the file until it is closed."""
    cast.unshare_mesh(obj)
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
    rig.parent = obj
    rig.show_in_front = True
    rig.data.display_type = "STICK"
    rig.lock_location = rig.lock_rotation = rig.lock_scale = True, True, True
    cast.skeleton_collection(scene).objects.link(rig)
    return rig
