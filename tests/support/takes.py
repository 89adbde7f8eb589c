"""Films whose takes are made by numbers, so that the film is tested apart from the tracker."""

from functools import cache

import bpy
import numpy as np
from build_short import add_effect, assemble
from short import drawings

from puppetry.video_puppetry.blender.baking import bake
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.puppets import cast
from puppetry.video_puppetry.blender.puppets.cutouts import add_cutout
from puppetry.video_puppetry.sound.wav import WavWriter
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.builder.build import build
from puppetry.vision.records import PaperPose, TrackedFrame, TrackState
from support.footage import drawing

__all__ = ["add_effect", "assemble"]
FRAME = (1280, 720)


@cache
def _built(name):
    pieces = {"Bird": drawings.bird(), **drawings.bird_pieces()} if name[0].isupper() else None
    return build(pieces[name] if pieces else drawing(name))


def add(*names, art=None):
    made = [add_cutout(bpy.context.scene, name, _built(art or name)) for name in names]
    return made if len(made) > 1 else made[0]


def add_bird():
    add("Bird", *drawings.BIRD_PINS)
    assemble("Bird", drawings.BIRD_PINS)
    return bpy.data.objects["Bird"]


def pose_of(name, place, turn=0.0, size=1.0, layer=0, state=TrackState.TRACKED):
    """The pose on the table that puts a puppet's origin at x + iz, turned anticlockwise."""
    mount = cast.mount_of(bpy.data.objects[name])
    metres = 8 / FRAME[0]
    gain = size * mount.pixel_size / metres * np.exp(-1j * turn)
    shift = np.conj(place) / metres + complex(FRAME[0] - 1, FRAME[1] - 1) / 2 - gain * mount.pivot
    return PaperPose(state, complex(gain), complex(shift), layer)


def record(ways, seconds, **plan):
    """A way gives the arguments of pose_of at a time, only a place, or None for off the table."""
    scene = bpy.context.scene
    ids = {name: bpy.data.objects[name].video_puppetry.id for name in ways}
    samples = []
    for time in np.arange(round(seconds * 30) + 1) / 30:
        given = {name: way(time) for name, way in ways.items()}
        given = {
            name: one if isinstance(one, tuple) else (one,) for name, one in given.items() if one is not None
        }
        samples.append(TrackedFrame(time, {ids[name]: pose_of(name, *one) for name, one in given.items()}))
    names = {puppet: name for name, puppet in ids.items()}
    stored = takes.add_take(scene, new_id(), Take.of(FRAME, samples), names, Plan(**plan))
    bake(scene)
    return stored


def shown(start, end):
    return lambda time: 0j if start <= time < end else None


def at(seconds):
    scene = bpy.context.scene
    scene.frame_set(scene.frame_start + round(seconds * scene.render.fps))


def point(obj, local=0j):
    obj = bpy.data.objects[obj] if isinstance(obj, str) else obj
    # From the channels, since Blender leaves a hidden object's matrix as it was.
    matrix = obj.matrix_basis
    above = obj.parent
    while above:
        matrix = above.matrix_basis @ matrix
        above = above.parent
    x, _, z, _ = np.array(matrix) @ (local.real, 0, local.imag, 1)
    return complex(x, z)


def place(name, seconds):
    at(seconds)
    return point(name)


def turn(name, seconds):
    at(seconds)
    return np.angle(point(name, 1 + 0j) - point(name))


def outline(name):
    obj = bpy.data.objects[name]
    return np.array([point(obj, one) for one in cast.mount_of(obj).local(cast.outline_of(obj))])


def visible(seconds):
    """The names of the drawings that are seen."""
    at(seconds)
    return {obj.data.name for obj in bpy.context.scene.objects if obj.type == "MESH" and not obj.hide_render}


def problems():
    return [one.problem for one in bpy.context.scene.video_puppetry.effects if one.problem]


def beeps(path, starts, seconds, length=0.25, rate=22050):
    time = np.arange(round(seconds * rate)) / rate
    on = np.any([(time >= start) & (time < start + length) for start in starts], axis=0)
    hiss = np.random.default_rng(0).normal(0, 0.001, len(time))
    with WavWriter(path, rate) as wav:
        wav.add(0.5 * on * np.sin(2 * np.pi * 600 * time) + hiss)
    return str(path)


def onsets(samples, rate):
    loud = np.flatnonzero(np.abs(samples).max(1) > 0.15)
    return loud[np.diff(loud, prepend=-rate) > 0.1 * rate] / rate
