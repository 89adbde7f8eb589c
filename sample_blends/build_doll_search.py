"""Remake doll_search.blend: a doll that is ready to pose, and a character for the results."""

import bpy
from studio import BLUE, remake

from puppetry.video_puppetry.blender.core.viewport import look_at_figure
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin


def build(scene: bpy.types.Scene) -> None:
    character = scene.video_puppetry_search.character = add_mannequin(bpy.context, "Character", BLUE)
    character.location = -1.2, -1, 0
    bpy.ops.video_puppetry.add_doll()
    for screen in bpy.data.screens:
        look_at_figure(screen, bpy.context.object.location)


if __name__ == "__main__":
    remake("doll_search.blend", build)
