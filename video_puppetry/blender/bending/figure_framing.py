"""Sizing and placing a puppet so that all of its skeleton's motion is seen. Importing this loads SciPy."""

import bpy
import numpy as np

from ....common.progress import finish
from ...curves.keys import Keys
from ...curves.smoothing import smoothed
from ..core.actions import assign_action, new_action, write_keys
from ..core.frame_rate import rate_of
from ..puppets import stage
from ..rigs import flat_rig
from ..rigs.flat_mesh import bent_mesh_of
from ..rigs.sampling import sample

_FILL = 0.88  # of the view
_SMALLEST = 0.62  # of the size at which its motion fills the view's height. Past that, the camera pans
_PAN_SMOOTHING = 0.6  # seconds


def keep_in_frame(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    """Fit the motion of a puppet that has no take into the stage's view. The camera follows a long trip."""
    rig = flat_rig.rig_of(obj)
    assert rig is not None
    mesh = bent_mesh_of(rig)
    frames = np.arange(scene.frame_start, scene.frame_end + 1)
    samples = finish(sample(scene, rig, rig.pose.bones.keys(), frames, keyed=True))
    pose = flat_rig.pose_from(rig, mesh.figure, samples.keyed["matrix_basis"])
    points = mesh.figure.flipped(pose, mesh.posed(pose).T)  # (points, frames)
    view = _FILL * stage.view_of(scene)
    tallest = view.imag / np.ptp(points.imag)
    middles = (points.real.min(0) + points.real.max(0)) / 2
    pan = np.full(len(frames), (points.real.min() + points.real.max()) / 2)
    pans = view.real / np.ptp(points.real) < _SMALLEST * tallest
    if pans:
        pan = smoothed(middles, _PAN_SMOOTHING * rate_of(scene))
    scale = min(tallest, view.real / (2 * np.abs(points.real - pan).max()))
    obj.scale.x = obj.scale.z = scale
    obj.location.x = -scale * pan[0]
    obj.location.z = -scale * (points.imag.min() + points.imag.max()) / 2
    if pans:
        action = new_action("Pan", scene.camera)
        write_keys(action, {("location", 0): Keys(frames, scale * (pan - pan[0]))})
        assign_action(scene.camera, action)
