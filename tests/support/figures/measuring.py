"""Drawings of people and animals with known joints, and measures of how a drawing bends in Blender."""

import bpy
import cv2
import numpy as np
from scipy.spatial import cKDTree

from puppetry.video_puppetry.blender.puppets import cast
from puppetry.video_puppetry.blender.puppets.skins import placed_art
from puppetry.video_puppetry.blender.rigs import skeletons
from puppetry.video_puppetry.blender.rigs.flat_rig import figure_of
from puppetry.video_puppetry.mocap.feet import contact_weights
from puppetry.video_puppetry.mocap.humanoid import TYPICAL_LEG, length_of
from puppetry.vision.images import read_image

ops = bpy.ops.video_puppetry


def add_drawing(path):
    ops.add_from_files(directory=str(path.parent.absolute()), files=[{"name": path.name}])
    return cast.chosen_puppet(bpy.context.scene)


def import_clip(path):
    ops.import_mocap(directory=str(path.parent.absolute()), files=[{"name": path.name}])
    return bpy.context.object


def retarget(source, target, **settings):
    bpy.context.view_layer.objects.active = source
    source.video_puppetry_mocap.target = target
    for name, value in settings.items():
        setattr(source.video_puppetry_mocap, name, value)
    assert ops.retarget() == {"FINISHED"}


def exported(folder, frames, size="SCENE"):
    """Some frames of the film, as the compositor draws them."""
    settings = bpy.context.scene.video_puppetry_export
    settings.range = "FRAMES"
    settings.size = size
    settings.first = min(frames)
    settings.last = max(frames)
    ops.export_film(filepath=f"{folder}/film/")
    paths = sorted((folder / "film").iterdir())
    return [read_image(paths[frame - min(frames)]) for frame in frames]


def psnr(flat, bent):
    """In dB, within the bounds of what differs from the first pixel."""
    left, top, width, height = cv2.boundingRect(np.uint8((flat != flat[2, 2]).any(2)))
    window = np.s_[top : top + height, left : left + width]
    return min(cv2.PSNR(flat[window], bent[window]), 99)


def points_of(obj):
    """The evaluated vertices of an object in the world, as x + iz."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty((len(evaluated.data.vertices), 3))
    evaluated.data.vertices.foreach_get("co", points.ravel())
    world = np.array(evaluated.matrix_world)
    return (points @ world[:3, :3].T + world[:3, 3])[:, ::2] @ [1, 1j]


def joint(rig, bone, end="head"):
    """Where one end of a bone is in the world, as x + iz."""
    bpy.context.view_layer.update()
    return complex(*(rig.matrix_world @ getattr(rig.pose.bones[bone], end)).xz)


def path_of(rig, bone, frames, end="head"):
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append(joint(rig, bone, end))
    return np.array(places)


def _areas(points, triangles):
    first, second, third = (points[..., corner] for corner in triangles.T)
    return ((second - first).conj() * (third - first)).imag


def measure(source, obj, rig):
    """The figures that benchmarks/bending.py describes, over the frames of a source."""
    scene = bpy.context.scene
    figure = figure_of(rig)
    actor = skeletons.humanoid_in(source)
    names = [bone.name for bone in skeletons.skeleton_bones(source)]
    meshes, heads, tails, flips, performer = [], [], [], [], []
    for frame in skeletons.frames_of(scene, source).tolist():
        scene.frame_set(frame)
        bones = rig.pose.bones
        meshes.append(points_of(obj))
        heads.append([complex(*bones[name].head.xz) for name in figure.names])
        tails.append([complex(*bones[name].tail.xz) for name in figure.names])
        flips.append(bones["Root"].scale.x)
        performer.append([source.matrix_world @ source.pose.bones[name].head for name in names])
    meshes, heads, tails, flips, performer = map(np.array, (meshes, heads, tails, flips, performer))
    rest = np.array([complex(*vertex.co.xz) for vertex in obj.data.vertices])
    triangles = np.array([face.vertices for face in obj.data.polygons])
    areas = _areas(meshes, triangles) * np.sign(flips)[:, None]
    rest_areas = _areas(rest, triangles)
    folded = ((areas * rest_areas < 0) * np.abs(rest_areas)).sum(1) / np.abs(rest_areas).sum()
    spans = tails - heads
    unflipped = spans.real / flips[:, None] + 1j * spans.imag
    turns = np.degrees(np.abs(np.angle(unflipped[1:] / unflipped[:-1]))).max(1)
    limbs = np.diff(performer[:, [*actor.legs, *actor.arms]], axis=2)
    limbs /= np.linalg.norm(limbs, axis=-1, keepdims=True)
    is_calm = (limbs[1:] * limbs[:-1]).sum(-1).min((1, 2)) > np.cos(np.pi / 4)
    performer *= TYPICAL_LEG / length_of(actor.legs[0], performer)
    slides = [0.0]
    for index, leg in enumerate(figure.legs):
        ankle = performer[:, actor.legs[(index + index // 2 + source.video_puppetry_mocap.mirror) % 2].end]
        is_planted = contact_weights(ankle, scene.render.fps_base / scene.render.fps) > 0.999
        for first, end in np.flatnonzero(np.diff(np.r_[0, is_planted, 0])).reshape(-1, 2):
            places = heads[first:end, leg.end]
            slides.append(np.abs(places - places[:, None]).max() / figure.length_of(leg))
    lengths = np.abs(spans[np.abs(flips) > 0.999]) / [rig.data.bones[name].length for name in figure.names]
    return {
        "folded": 100 * folded.max(),
        "torn": 100 * _widest_tear(obj, rest, meshes / obj.scale.z) / figure.height,
        "turn": turns[is_calm].max(initial=0),
        "slide": 100 * max(slides),
        "stretch": 100 * np.abs(lengths - 1).max(),
    }


def _widest_tear(obj, rest, meshes):
    art = placed_art(obj)
    pixels = np.array([art.pixel(point) for point in rest])
    height, width = art.pixels.shape[:2]
    alpha = art.pixels[
        pixels.imag.clip(0, height - 1).astype(int), pixels.real.clip(0, width - 1).astype(int), 3
    ]
    pairs = cKDTree(np.c_[rest.real, rest.imag]).query_pairs(1e-6, output_type="ndarray")
    one, other = pairs[alpha[pairs[:, 0]] > 127].T
    return np.abs(meshes[:, one] - meshes[:, other]).max(initial=0)
