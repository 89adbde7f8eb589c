"""A texture layer's sources, read from files or from the scene."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ....common.progress import Work, scaled_progress
from ...live.runtime_state import StatePart, state_part
from ...mocap.clip import Clip
from ...mocap.files import humanoid_of, read_clip
from ...mocap.humanoid import Humanoid
from ...texture.sources import SourceClip, as_source
from ..core import nla
from ..rigs import skeletons
from ..rigs.sampling import read_motion


@dataclass
class _LatestSources(StatePart):
    """The latest layer's files, so that another variation need not read them again."""

    by_key: dict[str, SourceClip] = field(default_factory=dict)


def read_sources(
    scene: bpy.types.Scene, layer: Any, keyed: Clip, body: Humanoid | None
) -> Work[list[SourceClip]]:
    if not layer.sources:
        raise PuppetryError("Add some mocap to take the texture from")
    joints = {joint.name: at for at, joint in enumerate(keyed.joints)}
    bone_map = {
        joints[one.name]: one.source_bone for one in layer.joints if one.source_bone and one.name in joints
    }
    sources = []
    latest = state_part(_LatestSources).by_key
    known = dict(latest)
    latest.clear()
    for done, stored in enumerate(layer.sources):
        share = done / len(layer.sources), (done + 1) / len(layer.sources)
        yield share[0]
        if not stored.path:
            clip, actor = yield from scaled_progress(_from_scene(scene, stored), *share)
            sources.append(as_source(stored.name, clip, actor, keyed, body, bone_map))
            continue
        path = Path(bpy.path.abspath(stored.path))
        # A mapped bone moves about the keyed pose, so it is never the same twice.
        stamp = path.exists() and path.stat().st_mtime_ns, bone_map and keyed.rotations.sum()
        key = repr((path, stamp, stored.start, stored.end, keyed.joints, body, bone_map))
        if key not in known:
            clip = _from_file(path, stored)
            known[key] = as_source(stored.name, clip, humanoid_of(clip), keyed, body, bone_map)
        sources.append(latest.setdefault(key, known[key]))
    for joint, bone in bone_map.items():
        if not any(bone.casefold() in source.bones for source in sources):
            some = ", ".join(sources[0].bones[:8])
            raise PuppetryError(
                f'No source has the bone "{bone}" for {keyed.joints[joint].name}. One has {some}...'
            )
    return sources


def _from_file(path: Path, stored: Any) -> Clip:
    clip = read_clip(path, [])
    first = min(max(round(stored.start / clip.frame_time), clip.starts_with_t_pose()), len(clip) - 1)
    return clip.frames(
        slice(first, max(round(stored.end / clip.frame_time), first) + 1 if stored.end else None)
    )


def _from_scene(scene: bpy.types.Scene, stored: Any) -> Work[tuple[Clip, Humanoid | None]]:
    if stored.rig is None or stored.rig.type != "ARMATURE":
        raise PuppetryError(f'The armature of the source "{stored.name}" is gone. Remove that source')
    if stored.action is None:
        clip = yield from read_motion(scene, stored.rig, skeletons.frames_of(scene, stored.rig))
    else:
        first, last = map(round, stored.action.frame_range)
        with nla.playing(stored.rig, stored.action):
            clip = yield from read_motion(scene, stored.rig, np.arange(first, last + 1))
    actor = skeletons.humanoid_or_none(stored.rig)
    return (skeletons.at_human_size(clip, actor) if actor else replace(clip, travel={})), actor
