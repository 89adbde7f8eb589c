"""Store a take of the mouse and the keys as this version writes it. Never remake a released version's."""
# ruff: noqa: E402

import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1] / "sample_blends")]

import bpy
from build_short import save_without_folders
from support.figures import drawn_figures
from support.figures.measuring import add_drawing
from support.takes import FRAME, add_effect, point, pose_of

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.key_bindings import planned_keys
from puppetry.video_puppetry.blender.rigs.flat_rig import figure_of, rig_of
from puppetry.video_puppetry.takes.controls import GOAL_X, GOAL_Z, GRABBED, LATCHED, SIDE, limb_owner
from puppetry.video_puppetry.takes.journal import JournalWriter
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import FORMAT
from puppetry.vision.records import TrackedFrame

ops = bpy.ops.video_puppetry


def perform(scene, kid, path):
    """A key raises a hand, the mouse lifts a foot by 0.25 m, and then the whole puppet by 1 m."""
    figure = figure_of(rig_of(kid))
    add_effect("StrikePose", character=kid, shortcut="P")
    rig_of(kid).pose.bones[figure.names[figure.arms[0].upper]].rotation_euler.z = 1.2
    ops.store_pose()
    kid_id = kid.video_puppetry.id
    leg = figure.legs[1]
    goal = figure.heads[leg.end] + 0.25j
    controls = {
        scene.video_puppetry.effects[0].id: {LATCHED: 1.0},
        limb_owner(kid_id, "Foot.R"): {GOAL_X: goal.real, GOAL_Z: goal.imag, SIDE: figure.knee_side(leg)},
    }
    plan = Plan(is_by_mouse=True, keys=planned_keys(scene, ""))
    with JournalWriter(path, FRAME, {kid_id: "kid"}, plan) as journal:
        journal.add(TrackedFrame(0, {}))
        journal.add(TrackedFrame(0.25, {}, controls=controls))
        for time, rise in ((1, 0), (1.5, 1j), (2, 1j)):
            poses = {kid_id: pose_of("kid", point(kid) + rise)}
            journal.add(TrackedFrame(time, poses, controls=controls | {kid_id: {GRABBED: 1.0}}))


if __name__ == "__main__":
    (target := HERE / f"takes-{FORMAT}").mkdir()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    puppetry.register()
    with tempfile.TemporaryDirectory() as name:
        drawing = add_drawing(drawn_figures.saved(Path(name), "kid", drawn_figures.person()[0]))
        ops.add_skeleton()
        perform(bpy.context.scene, drawing, target / "take.journal")
        shutil.copy(target / "take.journal", journals.journal_path("stored"))
        journals.keep_take(bpy.context.scene, "stored")
        save_without_folders(Path(name, "work.blend"))
        shutil.copy(Path(name, "work.blend"), target)
    leave_blender(0)
