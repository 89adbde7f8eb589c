"""A rig in a scene of its own, where it plays without the meshes that it deforms.

A large rig is replaced there by a copy with only the bones that matter, which is ten times as quick.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy

from ..core.actions import bone_in
from .armatures import edit_bones

# Making a pruned copy pays only with more bones and more frames than these.
_MANY_BONES = 150
_MANY_FRAMES = 12


@contextmanager
def sampling_scene(
    scene: bpy.types.Scene, obj: bpy.types.Object, names: Collection[str], frame_count: int
) -> Iterator[tuple[bpy.types.Scene, bpy.types.Object]]:
    """Yield a temporary scene and a rig in it, for fast sampling.

    Only the bones in `names` are sure to move as in `scene`.
    """
    temporary_scene = bpy.data.scenes.new(".Sampling")
    temporary_blocks = [temporary_scene]
    try:
        temporary_scene.render.fps = scene.render.fps
        temporary_scene.render.fps_base = scene.render.fps_base
        rig = obj
        is_pruned = len(obj.pose.bones) > _MANY_BONES and frame_count > _MANY_FRAMES
        if is_pruned:
            kept = _bones_needed_for(obj, names)
            rig = obj.copy()
            temporary_blocks.append(rig)
            rig.data = rig.data.copy()
            temporary_blocks.append(rig.data)
            for block in (rig, rig.data):
                if block.override_library:  # which could not enter Edit Mode
                    block.make_local()
        temporary_scene.collection.objects.link(rig)
        if is_pruned:
            _prune(temporary_scene, rig, kept)
        yield temporary_scene, rig
    finally:
        bpy.data.batch_remove(temporary_blocks)


def _bones_needed_for(obj: bpy.types.Object, names: Collection[str]) -> set[str]:
    """Return the named bones and all that they depend on, through parents, constraints or drivers."""
    dependencies = {bone.name: _sources(bone) for bone in obj.pose.bones}
    for bone in obj.pose.bones:
        for constraint in bone.constraints:
            if constraint.type in ("IK", "SPLINE_IK"):  # it moves the bones above it too
                for moved in bone.parent_recursive[: constraint.chain_count or None]:
                    dependencies[moved.name].append(bone.name)
    for driver in obj.animation_data.drivers if obj.animation_data else ():
        targets = [target for variable in driver.driver.variables for target in variable.targets]
        read_bones = [name for target in targets for name in (target.bone_target, bone_in(target.data_path))]
        dependencies.setdefault(bone_in(driver.data_path), []).extend(read_bones)
    needed = set()
    waiting = ["", *names]  # "" stands for the object itself, whose drivers may read bones
    while waiting:
        name = waiting.pop()
        if name not in needed:
            needed.add(name)
            waiting += dependencies.get(name, ())
    return needed


def _sources(bone: bpy.types.PoseBone) -> list[str]:
    """Return the names of the bones that one reads directly: its parent, B-Bone handles and targets."""
    neighbours = bone.parent, bone.bbone_custom_handle_start, bone.bbone_custom_handle_end
    names = [neighbour.name for neighbour in neighbours if neighbour]
    if bone.bone.bbone_segments > 1:
        names += [child.name for child in bone.bone.children if child.use_connect]
    for constraint in bone.constraints:
        names += [
            getattr(constraint, name, "") for name in ("subtarget", "pole_subtarget", "space_subtarget")
        ]
        names += [target.subtarget for target in getattr(constraint, "targets", ())]
    return names


def _prune(scene: bpy.types.Scene, obj: bpy.types.Object, kept: set[str]) -> None:
    """Strip a copy of a rig down to the `kept` bones and their drivers."""
    obj.data.animation_data_clear()  # its drivers read the original, which would then be evaluated too
    drivers = obj.animation_data.drivers if obj.animation_data else []
    for driver in [driver for driver in drivers if bone_in(driver.data_path) not in kept]:
        drivers.remove(driver)
    for bone in obj.pose.bones:
        bone.custom_shape = None
    layer = scene.view_layers[0]
    layer.objects.active = obj
    with (
        bpy.context.temp_override(scene=scene, view_layer=layer, active_object=obj, object=obj),
        edit_bones(obj) as bones,
    ):
        for bone in [bone for bone in bones if bone.name not in kept]:
            bones.remove(bone)
