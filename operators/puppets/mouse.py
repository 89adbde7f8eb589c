"""The mouse, a pen, and the keys that move puppets, while they are the source of a performance."""

import math
from collections import deque

import bpy

from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.mouse_puppets import Gesture, GestureKind

HELP = """Drag: move    Shift+drag: turn    Ctrl+drag: size
As you drag, wheel: turn    Ctrl+wheel: size
Arrows: turn, size    Page Up, Down: layer
Right-click: take off, or let a limb go"""
_NOTCHES = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}
_PAN_PIXELS = 20  # that two fingers scroll on a trackpad for one notch
_TURN_PER_NOTCH = math.radians(10)
_GROWTH_PER_NOTCH = math.log(1.08)
# What each arrow does in a second.
_ARROWS = {
    "LEFT_ARROW": (GestureKind.TURN, math.radians(120)),
    "RIGHT_ARROW": (GestureKind.TURN, -math.radians(120)),
    "UP_ARROW": (GestureKind.GROW, math.log(2)),
    "DOWN_ARROW": (GestureKind.GROW, -math.log(2)),
}
_LAYER_KEYS = {"PAGE_UP": 1, "PAGE_DOWN": -1}


class PuppetMouse:
    """Turns Blender's events into gestures on the stage."""

    def __init__(self, gestures: deque[Gesture]) -> None:
        self.is_dragging = False
        self._gestures = gestures
        self._pixel = (0, 0)  # of the pointer in the window, at the last gesture
        self._arrows_down: set[str] = set()
        self._arrows_tapped: set[str] = set()

    def hold_arrows(self, seconds: float) -> None:
        """Add the gestures of the arrows that have been down in the last `seconds`."""
        for arrow in self._arrows_down | self._arrows_tapped:
            kind, speed = _ARROWS[arrow]
            self._gestures.append(Gesture(kind, amount=speed * seconds))
        self._arrows_tapped.clear()

    def handle_event(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Note an event if it is part of the performance, and return whether it is."""
        is_press = event.value != "RELEASE"
        if event.type == "WINDOW_DEACTIVATE":  # no release would come
            self._arrows_down.clear()
            if self.is_dragging:
                self._point(context, event, GestureKind.RELEASE, self._pixel)
            return False
        if event.type in _ARROWS:
            self._arrows_down.discard(event.type)
            if is_press:
                self._arrows_down.add(event.type)
                self._arrows_tapped.add(event.type)
            return True
        if event.type in _LAYER_KEYS:
            if is_press and not event.is_repeat:
                self._gestures.append(Gesture(GestureKind.RESTACK, amount=_LAYER_KEYS[event.type]))
            return True
        pixel = event.mouse_x, event.mouse_y
        if event.type in ("LEFTMOUSE", "RIGHTMOUSE") and is_press:
            kind = GestureKind.GRAB if event.type == "LEFTMOUSE" else GestureKind.LIFT
            return self._point(context, event, kind, pixel)
        if not self.is_dragging:
            return False
        if event.type in ("LEFTMOUSE", "MOUSEMOVE"):
            kind = GestureKind.RELEASE if event.type == "LEFTMOUSE" else GestureKind.MOVE
            return self._point(context, event, kind, pixel)
        return self._scroll(event)

    def _point(
        self, context: bpy.types.Context, event: bpy.types.Event, kind: GestureKind, pixel: tuple[int, int]
    ) -> bool:
        """Add a gesture at a pixel of the window, and return whether that is on the stage."""
        point = viewport.stage_point(context.screen, *pixel, self.is_dragging)
        before = viewport.stage_point(context.screen, *self._pixel, anywhere=True)
        reach = viewport.stage_reach(context.screen, *pixel)
        if kind == GestureKind.RELEASE:
            self.is_dragging = False
        if point is None or not reach:
            return False
        self.is_dragging |= kind == GestureKind.GRAB
        self._pixel = pixel
        step = 0j if before is None else point - before
        ctrl = event.ctrl or event.oskey
        self._gestures.append(Gesture(kind, point, reach, step, shift=event.shift, ctrl=ctrl))
        return True

    def _scroll(self, event: bpy.types.Event) -> bool:
        """Add the gesture of the wheel or of a trackpad, and return whether the event is one of theirs."""
        if event.type == "TRACKPADPAN":  # Blender gives the distance as that from a previous place
            notches = (event.mouse_prev_y - event.mouse_y) / _PAN_PIXELS
        elif event.type in _NOTCHES:
            notches = _NOTCHES[event.type]
        else:
            return False
        if event.ctrl or event.oskey:
            self._gestures.append(Gesture(GestureKind.GROW, amount=notches * _GROWTH_PER_NOTCH))
        else:
            self._gestures.append(Gesture(GestureKind.TURN, amount=notches * _TURN_PER_NOTCH))
        return True
