"""The Effects panel."""

from typing import Any

import bpy

from ...video_puppetry.blender.film.effect_properties import fields_for, values_of
from ...video_puppetry.film.effect import EFFECTS, FieldKind, label_of
from ..base import ItemList, SidebarPanel, item_list, paragraph
from ..film.effect_controls import draw_effect


class VIDEO_PUPPETRY_UL_effects(ItemList):
    def icon_of(self, item: Any) -> str:
        return "ERROR" if item.problem or item.kind not in EFFECTS else EFFECTS[item.kind].icon

    def detail_of(self, _settings: Any, item: Any) -> str:
        """Return the name of the effect's first puppet, which tells two effects of one kind apart."""
        values = values_of(item)
        if values is None:
            return ""
        for name, effect_field in fields_for(item):
            if effect_field.kind == FieldKind.PUPPET and (obj := getattr(values, name)):
                return str(obj.name[:9])
        return ""


class VIDEO_PUPPETRY_MT_effects(bpy.types.Menu):
    bl_label = "Add Effect"
    bl_description = "Add an effect to the film"

    def draw(self, _context: bpy.types.Context) -> None:
        for kind, cls in sorted(EFFECTS.items()):
            self.layout.operator("video_puppetry.add_effect", text=label_of(kind), icon=cls.icon).kind = kind
        self.layout.separator()
        self.layout.operator("video_puppetry.install_effect", icon="PLUGIN")


class VIDEO_PUPPETRY_PT_effects(SidebarPanel):
    bl_label = "Effects"
    bl_parent_id = "VIDEO_PUPPETRY_PT_paper"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.video_puppetry
        row = layout.row(align=True)
        row.menu("VIDEO_PUPPETRY_MT_effects")
        row.operator("video_puppetry.add_cards", text="Cards", icon="FILE_IMAGE")
        if not settings.effects:
            paragraph(
                layout, context, "Add walking legs, a talking mouth, shadows, weather or a camera move."
            )
            return
        chosen, _ = item_list(layout, settings, "effect")
        if chosen is not None:
            draw_effect(layout, context, chosen)


CLASSES = (VIDEO_PUPPETRY_UL_effects, VIDEO_PUPPETRY_MT_effects, VIDEO_PUPPETRY_PT_effects)
