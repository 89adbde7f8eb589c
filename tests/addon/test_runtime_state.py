"""What the add-on holds in memory goes with the file, and pictures are told apart by their pixels."""

import bpy
import numpy as np
from pytest import approx
from support.takes import add_effect

import puppetry
from puppetry.effects import Effect, Painted, effect
from puppetry.video_puppetry.blender.core.images import image_rgba
from puppetry.video_puppetry.blender.puppets.image_planes import find_node
from puppetry.video_puppetry.blender.search.results import search_results
from puppetry.video_puppetry.blender.sprites.effect_objects import effect_objects_of
from puppetry.video_puppetry.film.effect import EFFECTS
from puppetry.video_puppetry.live.runtime_state import StatePart, state_part
from puppetry.video_puppetry.live.ui_state import ui_state


class Note(StatePart):
    is_closed = False

    def close(self):
        self.is_closed = True


def test_loading_a_file_replaces_every_part_but_keeps_the_passphrase(scene):
    scene.video_puppetry_search.words = "kick"
    bpy.ops.video_puppetry.search()
    bpy.context.window_manager.video_puppetry_passphrase = "paper moon"
    ui_state().problem = "Of the old file"
    note = state_part(Note)
    assert search_results().hits
    bpy.ops.wm.read_homefile(use_empty=True)
    assert (note.is_closed, state_part(Note).is_closed) == (True, False)
    assert (search_results().hits, search_results().indexes, ui_state().problem) == ([], [], "")
    assert bpy.context.window_manager.video_puppetry_passphrase == "paper moon"
    puppetry.unregister()
    puppetry.register()
    assert bpy.context.window_manager.video_puppetry_passphrase == ""


def dot(color):
    def paint():
        return np.tile(color, (4, 4, 1)).astype(float)

    return Painted(paint, 0.1, 0.1)


def test_two_pictures_from_one_function_keep_their_own_colors(scene):
    colors = {"red": (1, 0, 0, 1), "blue": (0, 0, 1, 1)}

    @effect
    class TwoDots(Effect):
        """Show two dots"""

        def apply(self, film, memory):
            for name, color in colors.items():
                film.add(name, dot(color))

    try:
        add_effect("TwoDots")
        for colors["blue"] in ((0, 0, 1, 1), (0, 1, 1, 1)):
            bpy.ops.video_puppetry.bake()
            shown = {
                key.partition("/")[2]: tuple(image_rgba(find_node(obj, "TEX_IMAGE").image)[0, 0])
                for key, obj in effect_objects_of(scene).items()
            }
            assert shown == colors
        assert len(bpy.data.images) == 2
    finally:
        del EFFECTS["TwoDots"]


def test_a_raindrop_that_the_first_release_made_keeps_the_user_s_changes(scene, root):
    bpy.ops.wm.open_mainfile(filepath=str(root / "sample_blends/cutout_short.blend"))
    drop = next(obj for obj in effect_objects_of(bpy.context.scene).values() if "Rain" in obj.name)
    drop.data.materials[0].roughness = 0.123
    for _ in range(2):
        bpy.ops.video_puppetry.bake()
        assert drop.data.materials[0].roughness == approx(0.123)
