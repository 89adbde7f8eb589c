"""Joins, loops, steering and Bake Shot on real characters, beside plain NLA blending.

python3 dev.py run benchmarks/characters/shots.py CHARACTERS CLIPS [NAME...]

CHARACTERS is a folder of the files that real_characters.py names, and CLIPS one of CMU's BVH files.
A NAME is a character's, "rigify" or "mannequin", or a set of sequences: "tuned" or "held-out".
"""

import json
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.core.actions import curves_in, fcurves_of
from puppetry.video_puppetry.blender.mocap import retargeting
from puppetry.video_puppetry.blender.rigs.armatures import edit_bones, select_only
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.blender.rigs.skeletons import humanoid_in

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
from real_characters import LIMBS, limb_bones, limb_places, load
from support.rigs import generate_rigify, retarget, rigify

ops = bpy.ops.video_puppetry
RATE = 30
OVERLAP = 8  # frames
NEAR = 15  # frames on each side of a cut that count as its join
SEQUENCES = {
    "tuned": [("02_01", "09_01", "07_01"), ("02_01", "05_02", "49_06", "07_01")],
    "held-out": [
        ("35_01", "35_17", "08_01"),
        ("16_15", "02_03", "05_03", "07_12"),
        ("07_04", "09_03", "02_04"),
    ],
}
OWN_LEGS = {
    "rigify": ("ORG-thigh.{}", "ORG-shin.{}", "ORG-foot.{}"),
    "mannequin": ("Thigh.{}", "Shin.{}", "Foot.{}"),
}


class Character:
    """A character alone in a new file, with no motion."""

    def __init__(self, name: str, folder: Path, rigify_file: Path) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        if name in OWN_LEGS:
            self.rig = rigify(rigify_file) if name == "rigify" else add_mannequin(bpy.context, "Kim")
            self.legs = [[bone.format(side) for bone in OWN_LEGS[name]] for side in "LR"]
        else:
            self.rig = load(next(folder.glob(f"{name}.*")))
            self.legs = limb_bones(name)[:2]
            for obj in bpy.data.objects:
                obj.animation_data_clear()
                for modifier in obj.modifiers:
                    modifier.show_viewport = False
            bpy.data.batch_remove(bpy.data.actions[:])
        bpy.context.scene.render.fps = RATE
        bpy.context.scene.render.fps_base = 1
        self.leg = float(np.linalg.norm(np.diff(self.leg_places([1])[0, 0], axis=0), axis=1).sum())

    def leg_places(self, frames: Sequence[int]) -> np.ndarray:
        """Return the (frames, 2, 3, 3) hips, knees and ankles in the world."""
        return np.array(
            [bpy.context.scene.frame_set(at) or limb_places(self.rig, self.legs) for at in frames]
        )

    def joints(self, frames: range) -> np.ndarray:
        return joints_of(self.rig, frames, self.joint_names())

    def joint_names(self) -> list[str]:
        names = self.rig.pose.bones.keys()
        return [name for name in names if name.startswith("DEF-")] or names


def joints_of(rig: bpy.types.Object, frames: range, names: list[str]) -> np.ndarray:
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([rig.matrix_world @ rig.pose.bones[name].head for name in names])
    return np.array(rows)


def hip_speeds(places: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(places[:, :, 0].mean(1), axis=0), axis=1) * RATE


def planted(places: np.ndarray, leg: float) -> np.ndarray:
    """Return the (frames, 2) mask of ankles that are low, and as good as still until the next frame."""
    ankles = places[:, :, 2]
    steps = np.linalg.norm(np.diff(ankles, axis=0, append=np.inf), axis=2)
    return (steps < 0.001 * leg) & (ankles[..., 2] < ankles[..., 2].min() + 0.15 * leg)


def slide(places: np.ndarray, is_planted: np.ndarray) -> float:
    """Return the furthest that an ankle gets from where it landed, in any run of planted frames."""
    worst = 0.0
    for side in (0, 1):
        for first, end in np.flatnonzero(np.diff(np.r_[0, is_planted[:, side], 0])).reshape(-1, 2):
            ankle = places[first : end + 1, side, 2]
            worst = max(worst, np.linalg.norm(ankle - ankle[0], axis=1).max())
    return worst


def join_scores(
    places: np.ndarray, is_planted: np.ndarray, cuts: list[int], clips: list[np.ndarray], leg: float
) -> np.ndarray:
    """Return a row for each cut: slide in legs, speed beyond the clips' range, its step, and theirs."""
    rows = []
    for cut, pair in zip(cuts, pairwise(clips), strict=True):
        near = slice(max(cut - NEAR, 0), cut + NEAR + 1)
        speeds = hip_speeds(places[near])
        own = [hip_speeds(clip) for clip in pair]
        low = min(map(np.min, own))
        high = max(map(np.max, own))
        beyond = max(speeds.max() / high - 1, 1 - speeds.min() / low, 0)
        own_step = max(np.abs(np.diff(one)).max() for one in own)
        rows.append(
            [slide(places[near], is_planted[near]) / leg, beyond, np.abs(np.diff(speeds)).max(), own_step]
        )
    return np.array(rows)


def as_strips(character: Character, clips_folder: Path, names: tuple[str, ...]) -> float:
    """Retarget clips as strips that overlap, and return the CPU seconds of the last."""
    scene = bpy.context.scene
    end = 1 + OVERLAP
    for name in names:
        ops.import_mocap(directory=str(clips_folder), files=[{"name": f"{name}.bvh"}])
        source = bpy.context.object
        scene.frame_set(end - OVERLAP)
        began = time.process_time()
        retarget(source, character.rig, as_strip=True, lock_feet=True)
        seconds = time.process_time() - began
        end = int(character.rig.video_puppetry_shot.joined.frame_range[1])
        bpy.data.batch_remove([source.animation_data.action, source])
    select_only(bpy.context, character.rig)
    return seconds


def alone(character: Character, actions: list) -> list[np.ndarray]:
    """Return the legs' places in each action by itself."""
    data = character.rig.animation_data
    data.use_nla = False
    data.action_blend_type = "REPLACE"
    clips = []
    for action in actions:
        data.action = action
        clips.append(character.leg_places(range(1, int(action.frame_range[1]) + 1)))
    data.action = None
    data.action_blend_type = "COMBINE"
    data.use_nla = True
    return clips


def played(character: Character, clips: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Return the shot's legs, where its clips have their feet planted, and its cuts."""
    masks = []
    cuts = []
    for item, clip in zip(character.rig.video_puppetry_shot.clips, clips, strict=True):
        for first, last, own_first in json.loads(item.pieces):
            masks.append(planted(clip, character.leg)[own_first - 1 :][: last - first + 1])
            cuts.append(first - 1)
    mask = np.concatenate(masks)
    return character.leg_places(range(1, len(mask) + 1)), mask, cuts[1:]


def blended_by_nla(
    character: Character, clips: list[np.ndarray], folder: Path, names: tuple[str, ...]
) -> np.ndarray:
    """Score plain strips that overlap and fade in, each starting where the hips are and facing as they do."""

    rig = character.rig
    scene = bpy.context.scene
    rig.animation_data.nla_tracks[0].mute = True
    tracks = []
    mask = np.zeros((0, 2), bool)
    cuts = []
    for name, clip in zip(names, clips, strict=True):
        start = max(len(mask) - OVERLAP, 1)
        motion, actor, options = finish(retargeting._read(scene, rig, folder / f"{name}.bvh"))
        action = finish(
            retargeting._clip_action(scene, rig, humanoid_in(rig), motion, actor, options, name, start)
        ).action
        tracks.append(rig.animation_data.nla_tracks.new())
        strip = tracks[-1].strips.new(name, start, action)
        strip.extrapolation = "HOLD_FORWARD"
        strip.blend_in = OVERLAP * (len(tracks) > 1)
        middle = OVERLAP // 2 * (len(tracks) > 1)
        cuts.append(start - 1 + middle)
        mask = np.r_[mask[: cuts[-1]], planted(clip, character.leg)[middle:]]
    places = character.leg_places(range(1, len(mask) + 1))
    for track in tracks:
        rig.animation_data.nla_tracks.remove(track)
    rig.animation_data.nla_tracks[0].mute = False
    return join_scores(places, mask, cuts[1:], clips, character.leg)


def key_count(curves: Sequence[bpy.types.FCurve]) -> int:
    return sum(len(curve.keyframe_points) for curve in curves)


def read_back(character: Character, frames: range, kind: str, folder: Path) -> float:
    """Return how far any joint of an exported file is from the character's, after importing it."""
    names = character.joint_names()
    wanted = character.joints(frames)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = frames[0], frames[-1]
    select_only(bpy.context, character.rig)
    for child in character.rig.children_recursive:
        child.select_set(child.type == "MESH")
    path = str(folder / f"shot.{kind}")
    before = set(bpy.data.objects)
    if kind == "glb":
        bpy.ops.export_scene.gltf(filepath=path, use_selection=True, export_animation_mode="ACTIVE_ACTIONS")
        bpy.ops.import_scene.gltf(filepath=path)
    else:
        only_active = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(
            filepath=path, use_selection=True, bake_anim_simplify_factor=0, **only_active
        )
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    added = set(bpy.data.objects) - before
    bpy.data.batch_remove([obj for obj in added if obj.type == "MESH"])
    copy = next(obj for obj in set(bpy.data.objects) - before if obj.type == "ARMATURE")
    select_only(bpy.context, copy)
    with edit_bones(copy) as bones:  # the FBX importer connects some, and Blender then ignores their keys
        for bone in bones:
            bone.use_connect = False
    error = np.linalg.norm(joints_of(copy, frames, names) - wanted, axis=2).max()
    bpy.data.batch_remove(set(bpy.data.objects) - before)
    select_only(bpy.context, character.rig)
    return float(error)


def baked(character: Character, frames: range, folder: Path, exports: bool) -> str:
    before = character.joints(frames)
    keys = key_count(curves_in(character.rig.video_puppetry_shot.joined))
    began = time.process_time()
    ops.bake_shot()
    seconds = time.process_time() - began
    error = np.linalg.norm(character.joints(frames) - before, axis=2).max()
    share = key_count(fcurves_of(character.rig)) / keys
    text = f"bake {share:.1%} of {keys} keys, {1000 * error:.1f} mm, {seconds:.1f} s"
    for kind in ("glb", "fbx") if exports and "torso" not in character.rig.pose.bones else ():  # not Rigify
        text += f", {kind} {1000 * read_back(character, frames, kind, folder):.2f} mm"
    return text


def steered(character: Character, clips: list[np.ndarray]) -> str:
    """Steer the shot round a circle, and return how far its feet slide and its hips leave that."""
    radius = 4 * character.leg
    bpy.ops.curve.primitive_bezier_circle_add(radius=radius)
    shot = character.rig.video_puppetry_shot
    shot.path = bpy.context.object
    select_only(bpy.context, character.rig)
    ops.update_clips()
    places, mask, _ = played(character, clips)
    off = np.abs(np.linalg.norm(places[:, :, 0, :2].mean(1), axis=1) - radius).max()
    shot.path = None
    ops.update_clips()
    return f"steered: slide {slide(places, mask) / character.leg:.2%}, hips off by {off / character.leg:.0%}"


def looped(character: Character, clip: np.ndarray) -> str:
    """Loop the first clip, and return the slide and the hips' step where it closes."""
    shot = character.rig.video_puppetry_shot
    shot.store(shot.records[:1])
    ops.update_clips()
    ops.make_loop()
    length = round(character.rig.animation_data.action.frame_range[1]) - 1
    places = character.leg_places(range(1, 3 * length + 2))
    drift = np.abs(np.diff(places[::length], 2, axis=0)).max()
    speeds = hip_speeds(places)
    beyond = max(speeds.max() / hip_speeds(clip).max() - 1, 1 - speeds.min() / hip_speeds(clip).min(), 0)
    step = np.abs(np.diff(speeds)).max()
    return f"loop of {length}: speed +{beyond:.0%}, step {step:.2f} m/s, repeats within {1000 * drift:.2f} mm"


def described(scores: np.ndarray) -> str:
    slid, beyond, step, _ = scores.max(0)
    return f"slide {slid:.2%}, speed +{beyond:.0%}, step {step:.2f} m/s"


def measure(
    character: Character, folder: Path, names: tuple[str, ...], scratch: Path, is_thorough: bool
) -> None:
    seconds = as_strips(character, folder, names)
    actions = [item.action for item in character.rig.video_puppetry_shot.clips]
    clips = alone(character, actions)
    places, mask, cuts = played(character, clips)
    scores = join_scores(places, mask, cuts, clips, character.leg)
    print(f"  {' '.join(names)}: {len(places) / RATE:.1f} s of motion, last strip {seconds:.1f} s")
    print(f"    joins: {described(scores)} (the clips' own step {scores[:, 3].max():.2f})")
    print(f"    NLA:   {described(blended_by_nla(character, clips, folder, names))}")
    if is_thorough:
        print(f"    {steered(character, clips)}")
    print(f"    {baked(character, range(1, len(places) + 1), scratch, is_thorough)}")
    if is_thorough:
        print(f"    {looped(character, clips[0])}", flush=True)


def main() -> None:
    characters, clips, *names = sys.argv[1:]
    puppetry.register()
    sets = [name for name in names if name in SEQUENCES] or list(SEQUENCES)
    names = [name for name in names if name not in SEQUENCES] or [*LIMBS, *OWN_LEGS]
    with tempfile.TemporaryDirectory() as folder:
        rigify_file = Path(folder, "rigify.blend")
        if "rigify" in names:
            generate_rigify(rigify_file)
        for name in names:
            for index, sequence in enumerate(one for key in sets for one in SEQUENCES[key]):
                character = Character(name, Path(characters), rigify_file)
                if not index:
                    print(f"{name}, with a leg of {character.leg:.2f} m")
                measure(character, Path(clips), sequence, Path(folder), sequence == SEQUENCES["tuned"][0])


if __name__ == "__main__":
    main()
    leave_blender(0)
