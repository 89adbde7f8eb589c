"""Jointed puppets. A limb is a child object whose origin is its pin, so a joint cannot come apart."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ....common.errors import PuppetryError
from ...film.joint_finding import Pin
from ...film.part import Part, Transform
from ...film.stage_space import LAYER_GAP, PIECE_GAP, STAGE_Y
from . import rest_transforms
from .cast import is_puppet, mount_of, pinned_to, puppets_of


def limbs_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [child for child in obj.children if is_puppet(child) and pinned_to(child)]


def family_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj, *(piece for limb in limbs_of(obj) for piece in family_of(limb))]


def root_of(obj: bpy.types.Object) -> bpy.types.Object:
    return root_of(parent) if (parent := pinned_to(obj)) else obj


def at_rest(obj: bpy.types.Object) -> Transform:
    """From its own space to the stage."""
    own = Part.at(rest_transforms.rest_of(obj), 1).transform
    return at_rest(parent) @ own if (parent := pinned_to(obj)) else own


def depth_at_rest(obj: bpy.types.Object) -> float:
    return rest_transforms.rest_of(obj).depth + (depth_at_rest(parent) if (parent := pinned_to(obj)) else 0)


def back_to_front(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """The pieces of the figure that it belongs to."""
    return sorted(family_of(root_of(obj)), key=lambda piece: -depth_at_rest(piece))


def restack(pieces: Sequence[bpy.types.Object]) -> None:
    """Order a figure's pieces from back to front, within its slice of depth."""
    gap = min(PIECE_GAP, 0.45 * LAYER_GAP / len(pieces))
    for rank, piece in enumerate(pieces):
        if parent := pinned_to(piece):
            rest_transforms.change_rest(piece, {"y": gap * (pieces.index(parent) - rank)})


def move_origin(obj: bpy.types.Object, point: complex) -> None:
    """To a point of its own space. Nothing moves on the stage."""
    rest = rest_transforms.rest_of(obj)
    mount = mount_of(obj)
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    obj.data.transform(Matrix.Translation((-point.real, 0, -point.imag)))
    obj.data.update()
    pivot = mount.pivot + point.conjugate() / mount.pixel_size
    obj.video_puppetry.pivot = pivot.real, pivot.imag
    move_to(obj, complex(Part.at(rest, 1).transform(point)[0]))
    for limb in limbs_of(obj):
        move_to(limb, rest_transforms.rest_of(limb).place - point)


def move_to(obj: bpy.types.Object, place: complex) -> None:
    rest_transforms.change_rest(obj, {"x": place.real, "z": place.imag})


def pin(obj: bpy.types.Object, parent: bpy.types.Object) -> None:
    """Where it lies now, by its origin, in front of the figure."""
    if parent in (obj, *obj.children_recursive):
        raise PuppetryError(
            f'"{obj.name}" cannot hang from "{parent.name}", which hangs from it. Joints cannot form a loop'
        )
    carried = [piece for piece in back_to_front(obj) if piece in family_of(obj)]
    others = [piece for piece in back_to_front(parent) if piece not in carried]
    _reparent(obj, parent)
    restack(others + carried)


def unpin(obj: bpy.types.Object) -> None:
    if pinned_to(obj):
        depth = min(depth_at_rest(obj), STAGE_Y) - LAYER_GAP
        _reparent(obj, None)
        rest_transforms.change_rest(obj, {"y": depth})


def make_root(obj: bpy.types.Object) -> None:
    """Turn the joints between it and the root round. Every pin stays where it is."""
    order = back_to_front(obj)
    chain = [obj]
    while parent := pinned_to(chain[-1]):
        chain.append(parent)
    pins = [complex(at_rest(piece).place[0]) for piece in chain]
    depth = depth_at_rest(chain[-1])
    for piece in chain:
        unpin(piece)
    for new_parent, piece, point in zip(chain, chain[1:], pins, strict=False):
        move_origin(piece, complex(at_rest(piece).undo(point)[0]))
        _reparent(piece, new_parent)
    rest_transforms.change_rest(obj, {"y": depth})
    restack(order)


def _reparent(obj: bpy.types.Object, parent: bpy.types.Object | None) -> None:
    world = at_rest(obj)
    origin, across, up = (
        world(p) if parent is None else at_rest(parent).undo(world(p)) for p in (0j, 1 + 0j, 1j)
    )
    turn = float(np.angle((up - origin) / 1j)[0])
    width = ((across - origin) * np.exp(-1j * turn)).real[0]
    obj.parent = parent
    obj.video_puppetry.is_pinned = parent is not None
    obj.matrix_parent_inverse.identity()
    obj.scale.y = 1
    move_to(obj, complex(origin[0]))
    rest_transforms.change_rest(obj, {"turn": -turn, "scale_x": width, "scale_z": abs((up - origin)[0])})


def use_pins(scene: bpy.types.Scene, joints: Sequence[Pin]) -> None:
    objects = puppets_of(scene)
    for puppet in {end for joint in joints for end in (joint.parent, joint.child)}:
        unpin(objects[puppet])
    for joint in joints:
        parent = objects[joint.parent]
        child = objects[joint.child]
        move_origin(child, complex(mount_of(child).local(joint.on_child)))
        pin(child, parent)
        size = abs(joint.rest) * mount_of(parent).pixel_size / mount_of(child).pixel_size
        move_to(child, complex(mount_of(parent).local(joint.on_parent)))
        rest_transforms.change_rest(
            child, {"turn": float(np.angle(joint.rest)), "scale_x": size, "scale_z": size}
        )
        if not joint.in_front:
            order = [piece for piece in back_to_front(parent) if piece != child]
            order.insert(order.index(parent), child)
            restack(order)


class JointSetup(NamedTuple):
    """Enough to put a piece back as it was."""

    parent: str
    pivot: complex
    rest: str


def joint_setup_of(scene: bpy.types.Scene) -> dict[str, JointSetup]:
    return {
        puppet: JointSetup(
            parent.video_puppetry.id if (parent := pinned_to(obj)) else "",
            mount_of(obj).pivot,
            json.dumps(
                {
                    field: value
                    for field, value in rest_transforms.rest_values(obj).items()
                    if field != "hidden"
                }
            ),
        )
        for puppet, obj in puppets_of(scene).items()
    }


def restore_joint_setup(scene: bpy.types.Scene, rigging: dict[str, JointSetup]) -> None:
    objects = {puppet: obj for puppet, obj in puppets_of(scene).items() if puppet in rigging}
    for obj in objects.values():
        unpin(obj)
    for puppet, obj in objects.items():
        if mount_of(obj).pivot != rigging[puppet].pivot:
            move_origin(obj, complex(mount_of(obj).local(rigging[puppet].pivot)))
    for puppet, obj in objects.items():
        if parent := objects.get(rigging[puppet].parent):
            _reparent(obj, parent)
    for puppet, obj in objects.items():
        rest_transforms.change_rest(obj, json.loads(rigging[puppet].rest))
