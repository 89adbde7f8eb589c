"""Adding scenes, and moving and removing scenes, takes, sounds and effects."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core import updates
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.removal import remove_item
from .baking import EditsFilm

_NOUNS = ("scene", "take", "sound", "effect")


def _list_property() -> Any:
    """Make the property that says which of the film's lists an operator works on."""
    items = [(noun.upper(), noun.title(), f"The chosen {noun}") for noun in _NOUNS]
    return EnumProperty(name="Item", description="Which list", items=items)


def _list_and_index(settings: Any, item: str) -> tuple[Any, int]:
    """Return the list that `item` names, such as "TAKE", and its active index. Raise if nothing is chosen."""
    noun = item.lower()
    items = getattr(settings, f"{noun}s")
    index = getattr(settings, f"active_{noun}")
    if index >= len(items):
        article = "an" if noun == "effect" else "a"
        raise PuppetryError(f"Choose {article} {noun} first")
    return items, index


class VIDEO_PUPPETRY_OT_add_scene(EditsFilm):
    bl_idname = "video_puppetry.add_scene"
    bl_label = "Add Scene"
    bl_description = "Add a scene to the end of the film. New takes and sounds go into the chosen scene"

    def act(self, context: bpy.types.Context) -> None:
        timeline.add_scene(context.scene)
        context.scene.video_puppetry.active_scene = len(context.scene.video_puppetry.scenes) - 1


class VIDEO_PUPPETRY_OT_move(EditsFilm):
    bl_idname = "video_puppetry.move"
    bl_label = "Move"
    bl_description = "Move the chosen item in its list"

    item: _list_property()
    direction: EnumProperty(
        name="Direction",
        description="Which way",
        items=(("UP", "Up", "Toward the top of the list"), ("DOWN", "Down", "Toward its end")),
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        outcome = {
            "SCENE": "Its takes, sound and fixes go with it",
            "TAKE": "A take overrides those above it",
        }
        move = f"Move the chosen {properties.item.lower()} {properties.direction.lower()}"
        return f"{move}. {outcome[properties.item]}" if properties.item in outcome else move

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        items, index = _list_and_index(settings, self.item)
        beyond = range(index - 1, -1, -1) if self.direction == "UP" else range(index + 1, len(items))
        target = index
        for other in beyond:
            # The list of takes shows only one scene's, so those of other scenes are stepped over.
            if self.item != "TAKE" or items[other].scene_id == items[index].scene_id:
                target = other
                break
        items.move(index, target)
        setattr(settings, f"active_{self.item.lower()}", target)


class VIDEO_PUPPETRY_OT_remove(EditsFilm):
    bl_idname = "video_puppetry.remove"
    bl_label = "Remove"
    bl_description = "Delete the chosen item"

    item: _list_property()

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        also_deleted = {"SCENE": ", with its takes, sound and own effects", "TAKE": " and its footage"}
        return f"Delete the chosen {properties.item.lower()}{also_deleted.get(properties.item, '')}"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.item == "SCENE":
            return context.window_manager.invoke_confirm(
                self, event, title="Delete this scene with its takes, sound and own effects?"
            )
        return self.execute(context)

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        with updates.suspend_baking():
            _, index = _list_and_index(settings, self.item)
            remove_item(settings, self.item.lower(), index)


CLASSES = (VIDEO_PUPPETRY_OT_add_scene, VIDEO_PUPPETRY_OT_move, VIDEO_PUPPETRY_OT_remove)
