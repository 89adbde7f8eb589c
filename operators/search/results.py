"""Searching by the doll's poses, and placing a result on a character."""

import bpy
from bpy.props import IntProperty

from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.linked_data import locked_reason
from ...video_puppetry.blender.search import searching
from ...video_puppetry.blender.search.doll import doll_of
from ...video_puppetry.blender.search.results import search_results
from ..activity import ActivityOperator
from ..base import PuppetryOperator


class VIDEO_PUPPETRY_OT_search(ActivityOperator):
    bl_idname = "video_puppetry.search"
    bl_label = "Search"
    bl_description = "Find clips that go through the key poses, or with none, through the doll's pose"
    bl_options = set()

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry_search
        has_query = settings.poses or settings.words.strip() or doll_of(context.scene)
        return "" if has_query else "Add a doll and pose it, or type some words, first"

    def steps(self, activity: Activity) -> Steps:
        return searching.search(activity)


class _OnResults(PuppetryOperator):
    """The base of operators that need a search to have been made."""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return "" if search_results().query else "Press Search first"


class VIDEO_PUPPETRY_OT_turn_page(_OnResults):
    bl_idname = "video_puppetry.turn_page"
    bl_label = "Turn Page"
    bl_description = "Show the results before or after these"
    bl_options = {"INTERNAL"}

    step: IntProperty(name="Step", description="Pages to go on by", default=1)

    def act(self, _context: bpy.types.Context) -> None:
        results = search_results()
        page = (results.page + self.step) % max(results.pages, 1)
        results.show(results.query, results.hits, page)
        viewport.redraw()


class VIDEO_PUPPETRY_OT_close_results(_OnResults):
    bl_idname = "video_puppetry.close_results"
    bl_label = "Close Results"
    bl_description = "Put the results and their previews away"
    bl_options = {"INTERNAL"}

    def act(self, _context: bpy.types.Context) -> None:
        search_results().show(None, [])
        viewport.redraw()


class VIDEO_PUPPETRY_OT_place_result(_OnResults, ActivityOperator):
    bl_idname = "video_puppetry.place_result"
    bl_label = "Place"
    bl_description = "Put this stretch of the clip on the character at the playhead, as an NLA strip"

    number: IntProperty(name="Number", description="Which result, from 1", default=1, min=1)

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        character = context.scene.video_puppetry_search.character
        is_in_scene = character and character.name in context.scene.objects
        return super().disabled_reason(context) or (locked_reason(character) if is_in_scene else "")

    def steps(self, activity: Activity) -> Steps:
        from ...video_puppetry.blender.search.placing import place_result

        hits = search_results().hits
        if self.number <= len(hits) and (warning := hits[self.number - 1].clip.warning):
            activity.warnings.append(warning)
        return activity.change("Placing the clip", place_result(activity.scene, self.number))


CLASSES = (
    VIDEO_PUPPETRY_OT_search,
    VIDEO_PUPPETRY_OT_turn_page,
    VIDEO_PUPPETRY_OT_close_results,
    VIDEO_PUPPETRY_OT_place_result,
)
