"""Keying a rig's controls so that its body takes a carriage.

Controls are keyed a level at a time, and the rig is evaluated in between. That works through any
constraints that carry one control along with another.
"""

from collections import defaultdict
from typing import NamedTuple

import bpy
import numpy as np

from ...vision.records import Array
from ..curves.keys import Keys
from ..mocap import quaternions
from ..mocap.feet import unit
from ..mocap.humanoid import Humanoid
from ..mocap.retarget import Carriage
from . import rigs
from .actions import ROTATIONS, Channel, fcurves_of, replace_keys, rotation_channels

_PELVIS = " pelvis"


class Control(NamedTuple):
    bone: str
    level: int
    turn: Array  # (frames, 4) away from rest, in the world
    anchor: str = ""  # if it is moved too: the bone, or the pelvis, that it keeps its place beside
    steers: tuple[str, ...] = ()  # if it aims an IK limb: the three FK bones, and the solved middle one


def drive(
    scene: bpy.types.Scene, obj: bpy.types.Object, body: Humanoid, carriage: Carriage, frames: Array
) -> None:
    """Into its active action, whose other channels are left as they are."""
    names = [bone.name for bone in rigs.skeleton_bones(obj)]
    found = (
        _rigify_controls(body, carriage)
        if rigs.is_rigify(obj)
        else _plain_controls(obj, names, body, carriage)
    )
    levels, curves, world = defaultdict(list), fcurves_of(obj), np.array(obj.matrix_world)
    for control in (control for control in found if control.bone in obj.pose.bones):
        levels[control.level].append(control)
        bone = obj.pose.bones[control.bone]
        paths = {bone.path_from_id(path) for path in ("location", *ROTATIONS)}
        for curve in [curve for curve in curves if curve.data_path in paths]:
            curves.remove(curve)
        scale = bone.scale.copy()
        bone.matrix_basis.identity()
        bone.scale = scale
    at_rest = np.mean([obj.data.bones[names[leg.upper]].head_local for leg in body.legs], axis=0)
    pelvis = at_rest, (carriage.pelvis - world[:3, 3]) @ np.linalg.inv(world[:3, :3]).T
    for _, controls in sorted(levels.items()):
        bones = [obj.pose.bones[control.bone] for control in controls]
        needed = sorted(
            {*(c.anchor for c in controls), *(b.name for bone in bones for b in (bone, bone.parent) if b)}
            - {"", _PELVIS}
        )
        posed = dict(
            zip(needed, rigs.sample_matrices(scene, obj, needed, frames)[0].swapaxes(0, 1), strict=True)
        )
        for attempt in range(3 if any(control.steers for control in controls) else 1):
            controls = _swivelled(scene, obj, controls, frames) if attempt else controls
            channels: dict[Channel, Array] = {}
            for bone, control in zip(bones, controls, strict=True):
                channels |= _channels(bone, control, posed, pelvis, rigs.rotations_of(world))
            replace_keys(obj, {channel: Keys(frames, values) for channel, values in channels.items()})


def _swivelled(
    scene: bpy.types.Scene, obj: bpy.types.Object, controls: list[Control], frames: Array
) -> list[Control]:
    """An IK solver puts an elbow or a knee only near where it is steered. This steers by the miss."""
    names = sorted({name for control in controls for name in control.steers if name in obj.pose.bones})
    bones, own = rigs.sample_matrices(scene, obj, names, frames)
    places, result = dict(zip(names, (own[:, None] @ bones)[..., :3, 3].swapaxes(0, 1), strict=True)), []
    for control in controls:
        if control.steers and set(control.steers) <= places.keys():
            base, wanted, end, solved = (places[name] for name in control.steers)
            axis = unit(end - base)
            start, goal = (np.cross(axis, place - base) for place in (solved, wanted))
            straight = 1e-4 * ((end - base) ** 2).sum(1)  # a straight limb has no swivel to correct
            half = np.arctan2((np.cross(start, goal) * axis).sum(1), (start * goal).sum(1) + straight) / 2
            swivel = np.c_[axis * np.sin(half)[:, None], np.cos(half)]
            control = control._replace(turn=quaternions.multiply(swivel, control.turn))
        result.append(control)
    return result


def _channels(
    bone: bpy.types.PoseBone,
    control: Control,
    posed: dict[str, Array],
    pelvis: tuple[Array, Array],
    placed: Array,
) -> dict[Channel, Array]:
    """`posed` has the bone as it is carried with no pose of its own. `placed` is the object's rotation."""
    multiply, inverse = quaternions.multiply, quaternions.inverse
    turn, carried = multiply(multiply(inverse(placed), control.turn), placed), posed[bone.name]
    wanted = multiply(turn, rigs.rotations_of(np.array(bone.bone.matrix_local)))
    channels = rotation_channels(bone, multiply(inverse(rigs.rotations_of(carried)), wanted))
    if control.anchor:
        if control.anchor == _PELVIS:
            at_rest, place = pelvis
        else:
            at_rest, place = (
                np.array(bone.id_data.data.bones[control.anchor].head_local),
                posed[control.anchor][:, :3, 3],
            )
        move = place + quaternions.rotate(turn, np.array(bone.bone.head_local) - at_rest) - carried[:, :3, 3]
        axes = (
            carried if bone.bone.use_local_location else posed[bone.parent.name] if bone.parent else np.eye(4)
        )
        location = (np.linalg.pinv(axes[..., :3, :3]) @ move[..., None])[..., 0]
        channels |= {
            (bone.path_from_id("location"), index): values for index, values in enumerate(location.T)
        }
    return channels


def _plain_controls(
    obj: bpy.types.Object, names: list[str], body: Humanoid, carriage: Carriage
) -> list[Control]:
    def lineage(joint: int) -> list[str]:
        return [
            *(bone.name for bone in reversed(obj.data.bones[names[joint]].parent_recursive)),
            names[joint],
        ]

    turns = {names[joint]: turn for joint, turn in carriage.turns.items()}
    # In some skeletons the legs and the spine both hang from a bone above the hips.
    carrier = [name for name in lineage(body.hips) if name in lineage(body.chest)][-1:] or [names[body.hips]]
    turns[carrier[0]] = carriage.turns[body.hips]
    for base, end in ((carrier[0], body.chest), (names[body.chest], body.head)):
        if end in carriage.turns and base in (chain := lineage(end)):
            chain = chain[chain.index(base) + 1 :]
            for step, name in enumerate(chain[:-1], 1):  # a bend is shared out along the spine and the neck
                turns[name] = quaternions.between(
                    turns[base], carriage.turns[end], np.full(len(turns[base]), step / len(chain))
                )
    return [
        Control(
            name,
            sum(one.name in turns for one in obj.data.bones[name].parent_recursive),
            turn,
            _PELVIS * (name in carrier),
        )
        for name, turn in turns.items()
    ]


def _rigify_controls(body: Humanoid, carriage: Carriage) -> list[Control]:
    """Both the FK and the IK controls, so that the rig's switches can stay as they are."""
    turns = carriage.turns
    controls = [Control("torso", 0, turns[body.hips], _PELVIS), Control("chest", 1, turns[body.chest])]
    controls += [Control("head", 2, turns[body.head])] if body.head in turns else []
    for (upper, middle, end), limbs in (
        (("thigh", "shin", "foot"), body.legs),
        (("upper_arm", "forearm", "hand"), body.arms),
    ):
        for side, limb in zip("LR", limbs, strict=True):
            fk = [f"{part}_fk.{side}" for part in (upper, middle, end)]
            steers = (*fk, f"MCH-{middle}_ik.{side}")
            controls += [
                Control(bone, level, turns[joint])
                for bone, level, joint in zip(fk, (2, 3, 4), limb, strict=True)
            ]
            controls += [
                Control(f"{end}_ik.{side}", 4, turns[limb.end], fk[2]),
                Control(f"{upper}_ik.{side}", 5, turns[limb.upper], "", steers),
                Control(f"{upper}_ik_target.{side}", 5, turns[limb.upper], fk[1], steers),
            ]
    return controls
