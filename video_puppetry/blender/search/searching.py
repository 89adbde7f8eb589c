"""Searching by the doll's poses, and following the doll while results are on show."""

from contextlib import suppress

import bpy

from ....common.errors import PuppetryError
from ...live.ui_state import ui_state
from ...search import index, matching
from ...search.query import Query
from ..core import viewport
from ..core.activity import Activity, Steps
from . import doll_pose
from .doll import doll_of
from .libraries import open_libraries
from .properties import query_of
from .results import PAGE, search_results

_MOST_HITS = 10 * PAGE


def _query(scene: bpy.types.Scene) -> Query:
    settings = scene.video_puppetry_search
    doll = doll_of(scene)
    is_used = doll is not None and (settings.follow or not settings.poses)
    # A doll that has not been touched leaves the choice to the words.
    if is_used and settings.words.strip() and doll_pose.is_at_rest(doll):
        is_used = False
    return query_of(settings, doll_pose.directions_now(doll) if is_used else None)


def search(activity: Activity) -> Steps:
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
