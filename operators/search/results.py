"""Searching by the doll's poses, and placing a result on a character."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.props import IntProperty

from ...common.errors import PuppetryError
from ...common.progress import Work
from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.rigs import armatures, mannequin, skeletons
from ...video_puppetry.blender.search import doll_pose
from ...video_puppetry.blender.search.properties import query_of
from ...video_puppetry.blender.search.results import PAGE, search_results
from ...video_puppetry.live.ui_state import ui_state
from ...video_puppetry.mocap import files
from ...video_puppetry.search import index, matching
from ..activity import Activity, ActivityOperator, Steps
from ..base import PuppetryOperator
from .doll import doll_of
from .library import open_libraries

if TYPE_CHECKING:
    from ...video_puppetry.search.hits import Hit
    from ...video_puppetry.search.query import Query

_MOST_HITS = 10 * PAGE


def _query(scene: bpy.types.Scene) -> "Query":
    settings = scene.video_puppetry_search
    doll = doll_of(scene)
    is_used = doll is not None and (settings.follow or not settings.poses)
    # A doll that has not been touched leaves the choice to the words.
    if is_used and settings.words.strip() and doll_pose.is_at_rest(doll):
        is_used = False
    return query_of(settings, doll_pose.directions_now(doll) if is_used else None)


def _searched(activity: Activity) -> Steps:
    bpy.context.view_layer.update()
    query = _query(activity.scene)
    yield from open_libraries(activity)
    if not activity.was_stopped:
        search_results().show(query, matching.search(search_results().indexes, query, _MOST_HITS))
        activity.has_worked = True
        if not bpy.app.timers.is_registered(keep_results_live):
            bpy.app.timers.register(keep_results_live)


def keep_results_live() -> float | None:
    """A timer, which plays the previews and follows the doll for as long as there are results."""
    shown = search_results().query
    if shown is None:
        return None
    settings = bpy.context.scene.video_puppetry_search
    if settings.follow and ui_state().activity is None:
        with suppress(PuppetryError):  # the Search button says what is wrong
            query = _query(bpy.context.scene)
            if not query.is_like(shown) and (len(query.poses) or query.words):
                search_results().show(query, matching.search(search_results().indexes, query, _MOST_HITS))
                viewport.redraw()
    if settings.previews and search_results().hits:
        viewport.redraw_main()
    return 1 / index.RATE


def stop_following() -> None:
    """Stop the timer that keeps the results live."""
    if bpy.app.timers.is_registered(keep_results_live):
        bpy.app.timers.unregister(keep_results_live)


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
        return _searched(activity)


class _OnResults(PuppetryOperator):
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
        search_results().show(
            search_results().query,
            search_results().hits,
            (search_results().page + self.step) % max(search_results().pages, 1),
        )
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

    def steps(self, activity: Activity) -> Steps:
        return activity.change("Placing the clip", _placed(activity.scene, self.number))


def _placed(scene: bpy.types.Scene, number: int) -> Work[str]:
    from ...video_puppetry.blender.mocap.retargeting import apply_clip
    from ...video_puppetry.mocap.retarget import RetargetOptions

    if number > len(search_results().hits):
        raise PuppetryError(f"There are only {len(search_results().hits)} results")
    hit = search_results().hits[number - 1]
    settings = scene.video_puppetry_search
    clip = files.read_clip(hit.path, [])
    if (actor := files.humanoid_of(clip)) is None:
        raise PuppetryError(f"{hit.path.name} has changed, and has no human skeleton now")
    times = np.arange(hit.second_of(hit.span[0]), hit.second_of(hit.span[-1]) + 1e-6, 1 / rate_of(scene))
    motion = skeletons.at_human_size(replace(clip.sampled(times), frame_time=1 / rate_of(scene)), actor)
    options = RetargetOptions(settings.in_place, hit.is_mirrored, settings.lock_feet)
    character = _character(scene)
    yield from apply_clip(scene, character, motion, actor, options, _name_of(hit), None)
    return f'"{character.name}" plays "{_name_of(hit)}" from frame {scene.frame_current}'


def _name_of(hit: "Hit") -> str:
    return hit.clip.description[:40] or hit.path.stem


def _character(scene: bpy.types.Scene) -> bpy.types.Object:
    settings = scene.video_puppetry_search
    context = bpy.context
    if not (settings.character and settings.character.name in scene.objects):
        armatures.leave_pose_mode(context)
        settings.character = mannequin.add_mannequin(context, "Mannequin")
        if doll := doll_of(scene):
            settings.character.location = doll.matrix_world.translation
        mannequin.make_room(context, settings.character, -1)
        context.view_layer.update()
    return settings.character


CLASSES = (
    VIDEO_PUPPETRY_OT_search,
    VIDEO_PUPPETRY_OT_turn_page,
    VIDEO_PUPPETRY_OT_close_results,
    VIDEO_PUPPETRY_OT_place_result,
)
