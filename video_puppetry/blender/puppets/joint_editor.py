"""Assembling a jointed puppet with the mouse. The pieces lie at rest, and each drag changes them directly."""

import cmath
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

import bpy

from ....common.arrays import Array
from ..core.images import image_rgba
from ..core.live_override import take_over
from . import joints, rest_transforms
from .cast import pinned_to, puppets_of
from .effect_objects import effect_objects_of
from .image_planes import mesh_of
from .joints import JointSetup


class PointerAction(Enum):
    PRESS = auto()
    MOVE = auto()
    RELEASE = auto()


@dataclass(frozen=True)
class Pointer:
    action: PointerAction
    point: complex  # on the stage
    reach: float  # metres that count as the same place
    shift: bool = False
    ctrl: bool = False


@dataclass
class _Drag:
    puppet: str
    pressed: Pointer
    last: complex
    by_pin: bool  # or else it turns
    has_moved: bool = False


class JointEditor:
    """It keeps no Blender data."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.outcome = ""
        self._drag: _Drag | None = None
        self._history: list[dict[str, JointSetup]] = []
        self._pieces = {
            puppet
            for puppet, obj in puppets_of(scene).items()
            if obj.video_puppetry.art and not obj.library and joints.root_of(obj).video_puppetry.armed
        }
        self._solid: dict[str, Array] = {}

    def lay_out(self, scene: bpy.types.Scene) -> None:
        """Show the armed puppets at rest, and nothing else."""
        for key, obj in (puppets_of(scene) | effect_objects_of(scene)).items():
            if not obj.library and take_over(obj, restores=("hide_viewport",)):
                rest_transforms.set_values(
                    obj,
                    {field: v for field, v in rest_transforms.baked_fields(obj).items() if field != "hidden"},
                )
                obj.hide_viewport = key not in self._pieces

    def marks(
        self, scene: bpy.types.Scene
    ) -> tuple[list[tuple[complex, bool]], list[tuple[complex, complex]]]:
        """The pins and roots, and the lines between them."""
        pieces = [obj for obj in self._objects(scene).values() if pinned_to(obj) or joints.limbs_of(obj)]
        pins = [(_origin(obj), pinned_to(obj) is None) for obj in pieces]
        return pins, [(_origin(obj), _origin(obj.parent)) for obj in pieces if pinned_to(obj)]

    def take_back(self, scene: bpy.types.Scene) -> None:
        if self._history:
            joints.restore_joint_setup(scene, self._history.pop())
            self._drag = None
            self.outcome = "Undone"

    def handle(self, scene: bpy.types.Scene, pointer: Pointer) -> None:
        objects = self._objects(scene)
        drag = self._drag
        if pointer.action == PointerAction.PRESS:
            self._press(scene, objects, pointer)
        elif drag is not None and (obj := objects.get(drag.puppet)):
            if drag.has_moved or abs(pointer.point - drag.pressed.point) > pointer.reach / 3:
                self._move(obj, drag, pointer.point)
            if pointer.action == PointerAction.RELEASE:
                self._drag = None
                self.outcome = self._release(objects, obj, drag)

    def _objects(self, scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
        return {puppet: obj for puppet, obj in puppets_of(scene).items() if puppet in self._pieces}

    def _press(self, scene: bpy.types.Scene, objects: dict[str, bpy.types.Object], pointer: Pointer) -> None:
        pins = {p: abs(_origin(obj) - pointer.point) for p, obj in objects.items() if pinned_to(obj)}
        on_pin = min((p for p in pins if pins[p] < pointer.reach), key=pins.__getitem__, default=None)
        if puppet := on_pin or self._piece_at(objects, pointer.point):
            self._history.append(joints.joint_setup_of(scene))
            self._drag = _Drag(puppet, pointer, pointer.point, by_pin=puppet == on_pin or puppet not in pins)

    def _move(self, obj: bpy.types.Object, drag: _Drag, point: complex) -> None:
        rest = rest_transforms.rest_of(obj)
        parent = pinned_to(obj)
        before, after = (
            complex(joints.at_rest(parent).undo(p)[0]) if parent else p for p in (drag.last, point)
        )
        if drag.pressed.ctrl:
            factor = 1.06 ** ((point - drag.last).real / drag.pressed.reach)
            rest_transforms.change_rest(
                obj, {"scale_x": rest.scale_x * factor, "scale_z": rest.scale_z * factor}
            )
        elif drag.by_pin and not drag.pressed.shift:
            joints.move_to(obj, rest.place + after - before)
        else:
            rest_transforms.set_rest_angle(
                obj, rest.turn + cmath.phase((after - rest.place) * (before - rest.place).conjugate())
            )
        drag.last = point
        drag.has_moved = True

    def _release(self, objects: dict[str, bpy.types.Object], obj: bpy.types.Object, drag: _Drag) -> str:
        if not drag.has_moved:
            return _click(obj, drag.pressed)
        if drag.pressed.ctrl or drag.pressed.shift or not drag.by_pin:
            return f'"{obj.name}" rests like this now'
        parent = pinned_to(obj)
        carried = [piece.video_puppetry.id for piece in joints.family_of(obj)]
        if parent and self._covers(parent, _origin(obj)):
            return f'The joint of "{obj.name}" is moved'
        if (under := self._piece_at(objects, drag.last, carried)) is None:
            joints.unpin(obj)
            return f'"{obj.name}" is loose' if parent else ""
        if parent is None:
            joints.move_origin(obj, complex(joints.at_rest(obj).undo(drag.last)[0]))
        joints.pin(obj, objects[under])
        return f'"{obj.name}" is pinned to "{objects[under].name}"'

    def _piece_at(
        self, objects: dict[str, bpy.types.Object], point: complex, other_than: Collection[str] = ()
    ) -> str | None:
        hits = [p for p, obj in objects.items() if p not in other_than and self._covers(obj, point)]
        return min(hits, key=lambda puppet: joints.depth_at_rest(objects[puppet]), default=None)

    def _covers(self, obj: bpy.types.Object, point: complex) -> bool:
        """Return whether a piece's art is solid at a point of the stage."""
        mesh = mesh_of(obj)
        uv = mesh.uv_at(complex(joints.at_rest(obj).undo(point)[0])) if mesh else None
        if uv is None or not (0 <= uv.real < 1 and 0 < uv.imag <= 1 and obj.video_puppetry.art):
            return False
        if (puppet := obj.video_puppetry.id) not in self._solid:
            self._solid[puppet] = image_rgba(obj.video_puppetry.art)[..., 3] > 0.3
        solid = self._solid[puppet]
        return bool(solid[int((1 - uv.imag) * solid.shape[0]), int(uv.real * solid.shape[1])])


def _origin(obj: bpy.types.Object) -> complex:
    return complex(joints.at_rest(obj).place[0])


def _click(obj: bpy.types.Object, pointer: Pointer) -> str:
    if pointer.shift:
        joints.make_root(obj)
        return f'"{obj.name}" is the root, which carries the rest'
    if len(order := joints.back_to_front(obj)) == 1:
        return f'Drag "{obj.name}" by the spot where its pin goes, and drop it on another piece'
    others = [piece for piece in order if piece != obj]
    parent = pinned_to(obj)
    goes_back = order.index(obj) > order.index(parent) if parent else order[-1] == obj
    joints.restack([obj, *others] if goes_back else [*others, obj])
    return f'"{obj.name}" is at the {"back" if goes_back else "front"}'
