"""Drags of the mouse on an activity's large picture."""

import math

import bpy

from ..video_puppetry.blender.core import viewport
from ..video_puppetry.blender.core.activity import Activity

_LONGEST_CLICK = 0.015  # of the picture. A shorter drag is a click


class PictureDrag:
    """Turns the left button's events into an activity's clicks and drags."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._box: viewport.Box | None = None  # the picture that is being dragged on

    def handle_event(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Note an event if it is part of a drag, and return whether it is."""
        view = self._activity.view
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            self._box = self._picture_at(context.screen, event)
            view.dragged.clear()
        if self._box is None or event.type not in ("LEFTMOUSE", "MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
            return False
        view.dragged.append(self._box.unbounded_fractions(event.mouse_x, event.mouse_y))
        self._activity.needs_redraw = True
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            path = view.dragged.copy()
            if max(math.dist(point, path[0]) for point in path) > _LONGEST_CLICK:
                self._activity.drags.append(path)
            elif self._box.fractions(event.mouse_x, event.mouse_y):
                self._activity.clicks.append(path[-1])
            view.dragged.clear()
            self._box = None
        return True

    def _picture_at(self, screen: bpy.types.Screen, event: bpy.types.Event) -> viewport.Box | None:
        """Return the picture's box in the viewport under the mouse. A drag may start beside the picture."""
        for area in screen.areas:
            if area.type == "VIEW_3D" and viewport.free_box(area).fractions(event.mouse_x, event.mouse_y):
                return viewport.picture_box(area, self._activity.view)
        return None
