"""Building the bones of a drawing's armature from its skeleton."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ....vision.skeleton_records import HIPS, ChainKind, Skeleton
from ...bending.figure import Figure
from ..core.pose_values import AUTO, FLAT, is_automatic
from .armatures import add_bone, edit_bones
from .flat_rig import ROOT

_HIDDEN = "Automatic"  # the bone collection
_IK_CHAIN = 5  # three bones, and the two automatic ones between them
_STUB = 0.03  # of the figure's height: the length of a bone that only carries others


def build_bones(rig: bpy.types.Object, skeleton: Skeleton) -> None:
    """Make a rig's bones those of a skeleton in its own space. Its keys and the user's own bones stay."""
    # A shadow's copy hangs from that shadow, and is meant to change too.
    is_shared = any(obj.data == rig.data and obj != rig and not obj.parent for obj in bpy.data.objects)
    if is_shared or rig.data.library or rig.data.override_library:
        rig.data = rig.data.copy()
        rig.data.make_local()
    armature = rig.data
    old_names = Figure(Skeleton.from_text(armature[FLAT])).names if FLAT in armature else []
    known = set(armature.bones.keys())
    figure = Figure(skeleton)
    with _editing(armature) as bones:
        for name in set(old_names) - set(figure.names):
            for bone in filter(None, (bones.get(name), bones.get(AUTO + name))):
                bones.remove(bone)
        _place_bones(bones, figure)
    armature[FLAT] = skeleton.as_text()
    hidden = armature.collections_all.get(_HIDDEN) or armature.collections.new(_HIDDEN)
    hidden.is_visible = False
    for bone in armature.bones:
        if is_automatic(bone):
            hidden.assign(bone)
    armature.update_tag()
    rig.update_tag(refresh={"OBJECT", "DATA"})
    bpy.context.view_layer.update()
    ends = {chain.bones[-1] for chain in skeleton.chains if chain.kind in (ChainKind.ARM, ChainKind.LEG)}
    for bone in rig.pose.bones:
        if bone.name not in known:
            _keep_in_plane(bone, has_ik=bone.name in ends)


@contextmanager
def _editing(armature: bpy.types.Armature) -> Iterator[Any]:
    """Yield an armature's edit bones. A scene of its own leaves the user's selection and mode alone."""
    scene = bpy.data.scenes.new(".Bones")
    obj = bpy.data.objects.new(".Bones", armature)
    try:
        scene.collection.objects.link(obj)
        layer = scene.view_layers[0]
        layer.objects.active = obj
        with (
            bpy.context.temp_override(scene=scene, view_layer=layer, active_object=obj, object=obj),
            edit_bones(obj) as bones,
        ):
            yield bones
    finally:
        bpy.data.batch_remove([obj, scene])


def _place_bones(bones: Any, figure: Figure) -> None:
    stub = 1j * _STUB * figure.height

    def place(name: str, head: complex, tail: complex, parent: str, deforms: bool) -> None:
        ends = [np.array([point.real, 0, point.imag]) for point in (head, tail)]
        if name not in bones:
            add_bone(bones, name, ends[0], ends[1], parent)
        bone = bones[name]
        bone.use_connect = False
        bone.head = ends[0]
        bone.tail = ends[1]
        bone.parent = bones.get(parent)
        bone.align_roll((0, -1, 0))
        bone.use_deform = deforms

    foot = complex(figure.heads[0].real, figure.tails.imag.min())
    place(ROOT, foot, foot + stub, "", deforms=False)
    for name, parent, head, tail in figure.skeleton.bones():
        place(AUTO + name, head, head + stub, parent or ROOT, deforms=False)
        # Upright hips move along X and Z by their first two channels, however the body lies.
        end = head + 3 * stub if name == HIPS else tail
        place(
            name, head, end if abs(end - head) > 0.01 * abs(stub) else head + stub, AUTO + name, deforms=True
        )


def _keep_in_plane(bone: bpy.types.PoseBone, has_ik: bool) -> None:
    """Let a new bone turn only in the drawing's plane. With IK, dragging it bends its limb."""
    bone.rotation_mode = "XYZ"
    bone.lock_rotation = True, True, False
    bone.lock_location = (False, False, True) if bone.name in (ROOT, HIPS) else (True, True, True)
    bone.lock_ik_x = True
    bone.lock_ik_y = True
    bone.lock_ik_z = has_ik or is_automatic(bone)
    if has_ik:  # with no target it acts only while the bone is dragged, and leaves plain rotations
        bone.lock_location = False, True, False  # Blender applies these to the drag in the armature's axes
        bone.constraints.new("IK").chain_count = _IK_CHAIN
