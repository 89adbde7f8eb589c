"""The animate command. Blender must have been started."""

import argparse
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ..common.errors import PuppetryError
from ..common.files import check_writable
from ..common.names import readable
from ..common.progress import finish
from ..video_puppetry.blender.baking import bake
from ..video_puppetry.blender.bending.figure_framing import keep_in_frame
from ..video_puppetry.blender.mocap.retargeting import apply_clip
from ..video_puppetry.blender.mocap.stylize import stylize_object
from ..video_puppetry.blender.puppets import cast, puppet_skeletons, stage
from ..video_puppetry.blender.puppets.cutouts import add_cutout
from ..video_puppetry.blender.rigs.flat_rig import rig_of
from ..video_puppetry.blender.rigs.skeletons import at_human_size
from ..video_puppetry.mocap.clip import Clip
from ..video_puppetry.mocap.files import humanoid_of
from ..video_puppetry.mocap.humanoid import Humanoid
from ..video_puppetry.retargeting.retarget import RetargetOptions
from ..vision.bending.finding import find_skeleton
from ..vision.bending.joint_file import read_joints, with_joints
from ..vision.builder.build import BuiltPuppet
from ..vision.skeleton_records import Preset, Skeleton
from .blend_output import save_and_render
from .mocap_shared import read_with_warnings
from .progress import warn
from .rig import read_drawing, silhouette_of

_RATE = 24  # frames a second


def animate(options: argparse.Namespace) -> None:
    """Give a drawing a skeleton and a clip, and export the film."""
    inputs = {path.resolve() for path in (options.drawing, options.clip, options.joints) if path}
    outputs = [Path(path).resolve() for path in (options.out, options.blend) if path]
    if len(set(outputs) - inputs) < len(outputs):
        raise PuppetryError("Each input and each output needs a file of its own")
    if options.blend:
        check_writable(options.blend)
    motion, actor = _read_motion(options)
    built = read_drawing(options.drawing)
    skeleton = _skeleton(built, options)
    scene = bpy.context.scene
    scene.render.fps = _RATE
    scene.frame_end = len(motion)
    obj = add_cutout(scene, readable(options.drawing.stem), built)
    gain, shift = built.from_picture
    puppet_skeletons.set_skeleton(
        scene, obj, skeleton.mapped(lambda pixel: cast.mount_of(obj).local(gain * pixel + shift))
    )
    rig = rig_of(obj)
    assert rig is not None
    finish(apply_clip(scene, rig, motion, actor, RetargetOptions(), readable(options.clip.stem), 1))
    if options.siso and len(motion) > 2:
        rig.video_puppetry_mocap.slow_in = rig.video_puppetry_mocap.slow_out = options.siso
        finish(stylize_object(scene, rig))
    stage.set_up_stage(scene)
    keep_in_frame(scene, obj)
    bake(scene)
    save_and_render(scene, options.blend, options.out)
    print(options.out)


def _read_motion(options: argparse.Namespace) -> tuple[Clip, Humanoid]:
    """Return the clip at the film's rate, and its human."""
    clip, _ = read_with_warnings(options.clip, drop_t_pose=True)
    actor = humanoid_of(clip)
    if actor is None:
        raise PuppetryError(f"{options.clip.name} has no human skeleton")
    times = np.arange(0, clip.times[-1] + 1e-6, 1 / _RATE)
    return at_human_size(replace(clip.sampled(times), frame_time=1 / _RATE), actor), actor


def _skeleton(built: BuiltPuppet, options: argparse.Namespace) -> Skeleton:
    """Return the drawing's skeleton in its picture's pixels, with any joints that were given."""
    skeleton, warning = find_skeleton(silhouette_of(built), Preset.PERSON)
    if not options.joints:
        warn(options.drawing, warning)
        return skeleton
    height, width = built.picture_shape
    return with_joints(skeleton, read_joints(options.joints, (width, height)))
