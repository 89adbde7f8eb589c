"""Posing a puppet's skeleton with the mouse, on the stage."""

import bpy
import numpy as np
from mathutils import Vector

from ....common.errors import PuppetryError
from ...bending.dragging import Grip, dragged, grips_of, place_of
from ...bending.figure import FlatPose
from ..core.actions import bone_in
from ..puppets.cast import puppets_of
from ..rigs import flat_rig
from .joint_editor import Pointer, PointerAction

_REACH = 1.6  # times the pointer's own, since a hand is a small thing to hit


class Poser:
    """Turns mouse events into poses of one puppet's rig. It holds no Blender data, since undo may free it."""

    def __init__(self, obj: bpy.types.Object) -> None:
        self._puppet_id = obj.video_puppetry.id
        self._figure = flat_rig.figure_of(flat_rig.rig_of(obj))
        self._grips = grips_of(self._figure)
        self._held: Grip | None = None
        self._history: list[FlatPose] = []

    def marks(self, scene: bpy.types.Scene) -> list[tuple[complex, bool]]:
        """Return each grip's place on the stage, and whether it has IK or carries the body."""
        rig = self._rig(scene)
        figure = self._figure
        pose = flat_rig.present_pose(rig, figure)
        solved = {0, *(limb.middle for limb in (*figure.legs, *figure.arms))}
        marks = []
        for grip in self._grips:
            place = figure.flipped(pose, np.array([place_of(figure, pose, grip)]))[0]
            marks.append(
                (complex(*(rig.matrix_world @ Vector((place.real, 0, place.imag))).xz), grip.bone in solved)
            )
        return marks

    def handle(self, scene: bpy.types.Scene, pointer: Pointer) -> None:
        """Begin, continue or end a drag. With Auto Keying on, its end is keyed."""
        rig = self._rig(scene)
        if pointer.action == PointerAction.PRESS:
            # Where two are near, as a wrist and its fingers are, the one with IK wins.
            gaps = [abs(place - pointer.point) / (1 + has_ik) for place, has_ik in self.marks(scene)]
            self._held = self._grips[int(np.argmin(gaps))] if min(gaps) < _REACH * pointer.reach else None
            if self._held:
                self._history.append(flat_rig.present_pose(rig, self._figure))
        elif self._held:
            local = rig.matrix_world.inverted_safe() @ Vector((pointer.point.real, 0, pointer.point.imag))
            before = self._history[-1]
            goal = complex(self._figure.unflipped(before, np.array([complex(*local.xz)]))[0])
            is_last = pointer.action == PointerAction.RELEASE
            self._show(scene, dragged(self._figure, before, self._held, goal), is_last)
            self._held = None if is_last else self._held

    def undo(self, scene: bpy.types.Scene) -> None:
        """Undo the last drag, if there is one."""
        if self._history:
            self._held = None
            self._show(scene, self._history.pop(), is_last=True)

    def _show(self, scene: bpy.types.Scene, pose: FlatPose, is_last: bool) -> None:
        rig = self._rig(scene)
        channels = flat_rig.pose_channels(rig, self._figure, pose, range(len(self._figure.names)))
        flat_rig.set_channels(rig, channels)
        if is_last and scene.tool_settings.use_keyframe_insert_auto:
            for path, index in channels:
                rig.keyframe_insert(path, index=index, frame=scene.frame_current, group=bone_in(path))

    def _rig(self, scene: bpy.types.Scene) -> bpy.types.Object:
        obj = puppets_of(scene).get(self._puppet_id)
        rig = flat_rig.rig_of(obj) if obj else None
        if rig is None:
            raise PuppetryError("The puppet or its skeleton was deleted")
        return rig
