"""A rig in a scene of its own, where it plays without the meshes that it deforms.

A large rig is replaced there by a copy with only the bones that matter, which is ten times as quick.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy

from ..core.actions import bone_in
from .armatures import editing

_LARGE = 150  # bones


@contextmanager
def sampling_scene(
    scene: bpy.types.Scene, obj: bpy.types.Object, names: Collection[str], frames: int
) -> Iterator[tuple[bpy.types.Scene, bpy.types.Object]]:
    """The named bones move there as they do here."""
    made = [stage := bpy.data.scenes.new(".Sampling")]
    try:
        stage.render.fps = scene.render.fps
        stage.render.fps_base = scene.render.fps_base
        if is_pruned := len(obj.pose.bones) > _LARGE and frames > 12:
            kept = _needed_for(obj, names)
            made.append(obj := obj.copy())
            obj.data = obj.data.copy()
            made.append(obj.data)
        stage.collection.objects.link(obj)
        if is_pruned:
            _prune(stage, obj, kept)
        yield stage, obj
    finally:
        bpy.data.batch_remove(made)


def _needed_for(obj: bpy.types.Object, names: Collection[str]) -> set[str]:
    needs = {bone.name: _sources(bone) for bone in obj.pose.bones}
    for bone in obj.pose.bones:
        for solver in (one for one in bone.constraints if one.type in ("IK", "SPLINE_IK")):
            for moved in bone.parent_recursive[: solver.chain_count or None]:
                needs[moved.name].append(bone.name)
    for driver in obj.animation_data.drivers if obj.animation_data else ():
        targets = [target for variable in driver.driver.variables for target in variable.targets]
        read = [name for target in targets for name in (target.bone_target, bone_in(target.data_path))]
        needs.setdefault(bone_in(driver.data_path), []).extend(read)
    # the first stands for the object itself
    found = set()
    waiting = ["", *names]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += needs.get(name, ())
    return found


def _sources(bone: bpy.types.PoseBone) -> list[str]:
    near = bone.parent, bone.bbone_custom_handle_start, bone.bbone_custom_handle_end
    names = [one.name for one in near if one]
    if bone.bone.bbone_segments > 1:
        names += [child.name for child in bone.bone.children if child.use_connect]
    for constraint in bone.constraints:
        names += [
            getattr(constraint, name, "") for name in ("subtarget", "pole_subtarget", "space_subtarget")
        ]
        names += [target.subtarget for target in getattr(constraint, "targets", ())]
    return names


def _prune(stage: bpy.types.Scene, obj: bpy.types.Object, kept: set[str]) -> None:
    obj.data.animation_data_clear()  # its drivers read the original, which would then be evaluated too
    drivers = obj.animation_data.drivers if obj.animation_data else []
    for driver in [one for one in drivers if bone_in(one.data_path) not in kept]:
        drivers.remove(driver)
    for bone in obj.pose.bones:
        bone.custom_shape = None
    layer = stage.view_layers[0]
    layer.objects.active = obj
    with (
        bpy.context.temp_override(scene=stage, view_layer=layer, active_object=obj, object=obj),
        editing(obj) as bones,
    ):
        for bone in [one for one in bones if one.name not in kept]:
            bones.remove(bone)
