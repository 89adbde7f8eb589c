"""Retargets real clips onto real skinned characters with no map, and measures the evaluated bones and mesh.

    skins.py CHARACTER... --clips CLIP... [--fingers mannequiny.glb] [--pictures FOLDER]

The peer is Copy Rotation from the source's bones, baked by Blender, which shows only what a bake costs.
"""

import argparse
import time
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from real_characters import limb_bones, limb_places, load

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.common.arrays import Array
from puppetry.video_puppetry.live.ui_state import ui_state

ops = bpy.ops.video_puppetry
CMU_LIMBS = [
    [f"{side}{bone}" for bone in limb]
    for limb in (("UpLeg", "Leg", "Foot"), ("Arm", "ForeArm", "Hand"))
    for side in ("Left", "Right")
]
STANDING = 0.25  # legs a second, under which a low foot stands
# The three bones of the left index finger, with the hand before them.
INDEX_FINGERS = {
    "mannequiny": ["hand.l", "index_01.l", "index_02.l", "index_03.l"],
    "m2m_male": ["hand_l", "index_01_l", "index_02_l", "index_03_l"],
    "kenney": ["LeftHand", "LeftHandIndex1", "LeftHandIndex2", "LeftHandIndex3"],
    "rocketbox": ["Bip01 L Hand", "Bip01 L Finger1", "Bip01 L Finger11", "Bip01 L Finger12"],
}


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees_between(one: Array, other: Array) -> Array:
    return np.degrees(np.arccos(np.clip((unit(one) * unit(other)).sum(-1), -1, 1)))


def meshes_of(rig: Object) -> list[Object]:
    return [
        obj
        for obj in bpy.context.scene.objects
        if obj.type == "MESH" and (obj.parent == rig or obj.find_armature() == rig)
    ]


def vertices(meshes: list[Object]) -> Array:
    """The evaluated meshes' points in the world."""
    parts = []
    for obj in meshes:
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        parts.append(points @ np.array(obj.matrix_world)[:3, :3].T + obj.matrix_world.translation)
    return np.concatenate(parts)


def edges_of(meshes: list[Object]) -> Array:
    starts = np.cumsum([0, *(len(obj.data.vertices) for obj in meshes)])
    return np.concatenate(
        [
            start + np.array([edge.vertices for edge in obj.data.edges])
            for obj, start in zip(meshes, starts, strict=False)
        ]
    )


def at_rest(rig: Object, limbs: list[list[str]], meshes: list[Object]) -> tuple[Array, Array]:
    rig.data.pose_position = "REST"
    bpy.context.view_layer.update()
    result = limb_places(rig, limbs), vertices(meshes)
    rig.data.pose_position = "POSE"
    bpy.context.view_layer.update()
    return result


def retarget(source: Object, rig: Object) -> float:
    """Return the CPU seconds that it took."""
    bpy.context.view_layer.objects.active = source
    source.video_puppetry_mocap.target = rig
    start = time.process_time()
    ops.retarget()
    return time.process_time() - start


def start_with(character: Path) -> Object:
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = load(character)
    bpy.context.scene.render.fps = 30
    bpy.context.scene.render.fps_base = 1
    return rig


def measure(character: Path, clip: Path, pictures: Path | None) -> tuple[tuple[float, ...], str]:
    rig = start_with(character)
    scene = bpy.context.scene
    limbs = limb_bones(character.stem)
    meshes = meshes_of(rig)
    edges = edges_of(meshes)
    rest, points = at_rest(rig, limbs, meshes)
    leg = np.linalg.norm(np.diff(rest[0], axis=0), axis=1).sum()
    rest_lengths = np.linalg.norm(np.diff(points[edges], axis=1), axis=2)
    is_foot = points[:, 2] < rest[0, 2, 2] + 0.05 * leg
    is_left = np.linalg.norm(points - rest[0, 2], axis=1) < np.linalg.norm(points - rest[1, 2], axis=1)
    is_foot &= np.minimum(*(np.linalg.norm(points - rest[side, 2], axis=1) for side in (0, 1))) < leg
    floor = points[is_foot, 2].min()
    floor = 0 if floor < -leg else floor  # only its own root's pose lifts such a character out of the ground
    ops.import_mocap(directory=str(clip.parent), files=[{"name": clip.name}])
    source = bpy.context.object
    seconds = retarget(source, rig)
    first, last = map(round, source.animation_data.action.frame_range)
    wanted, played, soles, growth, toes = [], [], [], 0, []
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        wanted.append(limb_places(source, CMU_LIMBS))
        toes.append(
            [source.matrix_world @ source.pose.bones[f"{side}ToeBase"].head for side in ("Left", "Right")]
        )
        played.append(limb_places(rig, limbs))
        points = vertices(meshes)
        soles.append([points[is_foot & side, 2].min() - floor for side in (is_left, ~is_left)])
        growth = max(growth, (np.linalg.norm(np.diff(points[edges], axis=1), axis=2) - rest_lengths).max())
    wanted, played, soles, toes = map(np.array, (wanted, played, soles, toes))
    misses = degrees_between(np.diff(wanted, axis=2), np.diff(played, axis=2)).mean((0, 2))
    source_leg = np.linalg.norm(np.diff(wanted[0, 0], axis=0), axis=1).sum()
    stands = np.zeros(soles.shape, bool)
    for path in (wanted[:, :2, 2] / source_leg, toes / source_leg):
        is_slow = np.linalg.norm(np.gradient(path, axis=0), axis=2) * 30 < STANDING
        stands |= is_slow & (path[..., 2] < np.percentile(path[..., 2].min(1), 10) + 0.05)
    if pictures:
        render(meshes, played, first, pictures / f"{character.stem}-{clip.stem}", floor)
    sole = np.abs(soles[stands]).max(initial=0)
    figures = (
        misses[:2].mean(),
        misses[2:].mean(),
        100 * sole / leg,
        -100 * soles.min() / leg,
        100 * growth / leg,
    )
    return (*figures, seconds, len(played) / 30), ui_state().problem


def render(meshes: list[Object], played: Array, first: int, stem: Path, floor: float) -> None:
    """Write six frames, from the front and a little to the side."""
    scene = bpy.context.scene
    for obj in scene.objects:
        obj.hide_render = obj not in meshes
    size = np.ptp(vertices(meshes), axis=0).max()
    bpy.ops.mesh.primitive_plane_add(size=40 * size, location=(0, 0, floor))
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, 0, 0.5))
    bpy.context.object.data.energy = 3
    bpy.ops.object.camera_add(rotation=(1.5, 0, 0.5))
    camera = scene.camera = bpy.context.object
    camera.data.type = "ORTHO"
    camera.data.ortho_scale = 1.25 * size
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = 0.15, 0.2, 0.3
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 4
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = 300
    for number, index in enumerate(np.linspace(0, len(played) - 1, 8).astype(int)[1:-1]):
        scene.frame_set(first + int(index))
        middle = (*played[index, :, 0, :2].mean(0), floor + 0.55 * size)
        camera.location = middle + 4 * size * np.array(camera.rotation_euler.to_matrix().col[2])
        scene.render.filepath = f"{stem}-{number}.png"
        bpy.ops.render.render(write_still=True)


def finger_miss(character: Path, performer: Path) -> tuple[float, float]:
    """The mean and the largest miss of the index finger's bends, over all of a performer's animations."""
    rig = start_with(character)
    before = set(bpy.data.actions)
    source = load(performer)
    misses = []
    for action in sorted(set(bpy.data.actions) - before, key=lambda action: action.name):
        source.animation_data.action = action
        retarget(source, rig)
        first, last = map(round, action.frame_range)
        for frame in range(first, last + 1, 2):
            bpy.context.scene.frame_set(frame)
            bends = []
            for obj, path in ((source, performer), (rig, character)):
                ways = np.diff(
                    [obj.matrix_world @ obj.pose.bones[name].head for name in INDEX_FINGERS[path.stem]],
                    axis=0,
                )
                bends.append(degrees_between(ways[1:], ways[:-1]))
            misses.append(np.abs(bends[0] - bends[1]))
    return np.mean(misses), np.max(misses)


def peer_seconds(character: Path, clip: Path) -> float:
    rig = start_with(character)
    ops.import_mocap(directory=str(clip.parent), files=[{"name": clip.name}])
    source = bpy.context.object
    for own, theirs in zip(np.ravel(limb_bones(character.stem)), np.ravel(CMU_LIMBS), strict=True):
        if own:
            constraint = rig.pose.bones[own].constraints.new("COPY_ROTATION")
            constraint.target = source
            constraint.subtarget = theirs
    source.select_set(False)
    rig.select_set(True)
    bpy.context.view_layer.objects.active = rig
    start = time.process_time()
    bpy.ops.nla.bake(
        frame_start=1, frame_end=300, only_selected=False, visual_keying=True, bake_types={"POSE"}
    )
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", type=Path, nargs="+")
    parser.add_argument("--clips", type=Path, nargs="*", default=[], help="BVH files with CMU's bone names")
    parser.add_argument("--fingers", type=Path)
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--peer", action="store_true")
    options = parser.parse_args()
    puppetry.register()
    heading = "legs°", "arms°", "sole %", "sunk %", "growth %", "CPU s", "clip s"
    lines = [f"{'':28}" + "".join(f"{word:>11}" for word in heading)]
    for character in options.characters:
        for clip in options.clips:
            figures, warning = measure(character, clip.absolute(), options.pictures)
            lines.append(
                f"{character.stem:18}{clip.stem:10}"
                + "".join(f"{one:11.1f}" for one in figures)
                + f"  {warning}"
            )
        if options.fingers and character.stem in INDEX_FINGERS:
            lines.append(
                f"{character.stem:18}"
                + "finger bends miss by {:.2f}°, at most {:.2f}°".format(
                    *finger_miss(character, options.fingers)
                )
            )
        if options.peer:
            seconds = peer_seconds(character, options.clips[0].absolute())
            lines.append(f"{character.stem:18}Blender's bake of 10 s takes {seconds:.1f} CPU s")
    print("\n".join(["", *lines]))


if __name__ == "__main__":
    main()
    leave_blender(0)
