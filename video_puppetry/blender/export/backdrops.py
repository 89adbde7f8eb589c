"""What a transparent film leaves out."""

import bpy
import numpy as np

from ..puppets import stage
from ..sprites.effect_objects import is_backdrop


def backdrops_of(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Return a scene's backdrops, the still things that the stage's own one hides, and the default cube."""
    objects = {obj for obj in scene.objects if is_backdrop(obj) or _is_default_cube(obj)}
    backdrop = stage.find_stage_object(scene, "backdrop")
    if backdrop is None:
        return objects
    objects.add(backdrop)
    if scene.camera == stage.find_stage_object(scene, "camera"):
        objects |= {
            obj
            for obj in scene.objects
            if _is_still_mesh(obj) and _corners(obj)[:, 1].min() > backdrop.location.y
        }
    return objects


def _is_still_mesh(obj: bpy.types.Object) -> bool:
    return obj.type == "MESH" and not (obj.animation_data or obj.parent or obj.constraints or obj.modifiers)


def _corners(obj: bpy.types.Object) -> np.ndarray:
    """Return the (8, 3) corners of an object's bounding box in the world."""
    matrix = np.array(obj.matrix_basis)
    return np.asarray(np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])


def _is_default_cube(obj: bpy.types.Object) -> bool:
    """Return whether an object is the cube of Blender's first scene, whose name may be translated."""
    return _is_still_mesh(obj) and len(obj.data.vertices) == 8 and np.allclose(np.abs(_corners(obj)), 1)
