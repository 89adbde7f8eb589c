"""The stage's camera: the keys that effects give it, and where it looks once the user's own are counted."""

from collections.abc import Sequence

import bpy
import numpy as np

from ....common.arrays import Array
from ...film.film import Film
from ...film.parallax import CameraPath
from ..core.actions import Channel, fcurves_of
from ..puppets import rest_transforms, stage

ZOOM = ("ortho_scale", 0)


def path_from_effects(films: Sequence[Film]) -> CameraPath:
    """Return where the effects of some scenes point the camera, through all of them."""
    place = np.concatenate([film.camera.place for film in films])
    return CameraPath(place, np.concatenate([film.camera.scale_x for film in films]), np.zeros(len(place)))


def is_moving(path: CameraPath) -> bool:
    """Return whether a path ever leaves the whole view."""
    return bool((path.share != 1).any() or path.place.any())


def path_with_own_keys(scene: bpy.types.Scene, baked: CameraPath, frames: Array) -> CameraPath:
    """Return where the stage's camera will look on some frames, once a path has been baked."""
    camera = stage.find_stage_object(scene, "camera")
    if camera is None:
        return baked
    was_baked = bool(rest_transforms.baked_fields(camera))
    size = stage.view_size(scene)
    turn = -_keyed(camera, ("rotation_euler", 1), frames, camera.rotation_euler.y)
    if not is_moving(baked):
        rest = rest_transforms.rest_values(camera)
        place = _keyed(camera, ("location", 0), frames, rest["x"]) + 1j * _keyed(
            camera, ("location", 2), frames, rest["z"]
        )
        share = _keyed(camera.data, ZOOM, frames, size if was_baked else camera.data.ortho_scale) / size
    elif was_baked:  # its keys are fixes, which Blender counts from each property's default
        default = camera.data.bl_rna.properties["ortho_scale"].default
        place = (
            baked.place
            + _keyed(camera, ("location", 0), frames, 0)
            + 1j * _keyed(camera, ("location", 2), frames, 0)
        )
        share = baked.share + (_keyed(camera.data, ZOOM, frames, default) - default) / size
    else:
        return baked._replace(turn=turn)
    return CameraPath(place, np.maximum(share, 1e-3), turn)


def _keyed(block: bpy.types.ID, channel: Channel, frames: Array, otherwise: float) -> Array:
    """Return what a block's active action gives a channel on some frames."""
    for curve in fcurves_of(block):
        if (curve.data_path, curve.array_index) == channel and not curve.mute:
            return np.array([curve.evaluate(frame) for frame in frames.tolist()])
    return np.full(len(frames), otherwise)
