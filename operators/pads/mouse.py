"""The mouse and the keyboard, while the pad map is on show."""

from typing import Any

import bpy

from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.pads import map_view
from ...video_puppetry.pads.pad_map import Pad, PadMap, Point3

_DIGITS = dict(
    zip(("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"), "123456789", strict=True)
)
_LOWEST = 0.11  # the point's least height: above that of lifting, so that only letting go sets it down
_WHEEL = {"WHEELUPMOUSE": 0.25, "WHEELDOWNMOUSE": -0.25}  # steps forward for each notch
_PAN_PIXELS = 160  # that two fingers scroll on a trackpad for one step forward
_FARTHEST = 2  # steps forward or back


class PadMouse:
    """Collects the keys for the pads and, if `is_hand`, makes the mouse a point above the pad map.

    Pressing on a pad lifts the point there. A drag moves it across and up, and scrolling forward.
    """

    def __init__(self, pad_map: PadMap, is_hand: bool) -> None:
        self.pad_map = pad_map
        self._is_hand = is_hand
        self.pad: Pad | None = None  # where the button was pressed, while it is down
        self.box = Box(0, 0, 1, 1)  # of the map that was pressed on
        self.pixel = (0.0, 0.0)  # of the pointer, in the window
        self.forward = 0.0  # steps
        self._keys_down = set[str]()
        self._keys_tapped = set[str]()
        self._is_new_press = False

    @property
    def vector(self) -> Point3:
        """The pointer's steps from the centre of the pressed pad's bin."""
        assert self.pad is not None
        return map_view.vector_of(self.box, self.pad_map, self.pad, self.pixel, self.forward)

    @property
    def lines(self) -> list[str]:
        """What the viewport says about using the mouse."""
        if self._is_hand and self.pad_map.columns:
            return ["Drag on a pad to pose. Wheel: forward, back"]
        return []

    def keys(self) -> set[str]:
        """Return the keys that are down, or have been since the last call."""
        keys = self._keys_down | self._keys_tapped
        self._keys_tapped = set()
        return keys

    def point(self) -> Point3 | None:
        """Return the point above the pad map, or None while no pad is pressed."""
        if self.pad is None:
            return None
        if self._is_new_press:  # first over the pad's middle, so that no other pad can be taken for it
            self._is_new_press = False
            return self.pad_map.point(self.pad, (0, 0, 0))
        x, y, z = self.pad_map.point(self.pad, self.vector)
        return x, y, max(z, _LOWEST)

    def handle_event(self, context: bpy.types.Context, event: Any) -> bool:
        """Note a digit, a face's key or a use of the mouse, and return whether to keep it from Blender."""
        key = _DIGITS.get(event.type, event.type)
        if event.type == "WINDOW_DEACTIVATE":  # no release would come
            self._keys_down = set()
            self.pad = None
        if key.isdigit() or self._is_face_key(key):
            if event.value == "PRESS" and not (event.ctrl or event.oskey):
                self._keys_down.add(key)
                self._keys_tapped.add(key)
                return True
            self._keys_down.discard(key)
            return False
        return self._is_hand and self._handle_mouse(context, event)

    def _is_face_key(self, key: str) -> bool:
        return any(face.key == key for column in self.pad_map.columns for face in column.faces)

    def _handle_mouse(self, context: bpy.types.Context, event: Any) -> bool:
        """Follow a drag that starts on a pad, and return whether the event is part of one."""
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            self._start_drag(context, event)
        if self.pad is None or event.type not in ("LEFTMOUSE", "MOUSEMOVE", "TRACKPADPAN", *_WHEEL):
            return False
        self.pixel = event.mouse_x, event.mouse_y
        forward = self.forward + _steps_scrolled(event)
        self.forward = min(max(forward, -_FARTHEST), _FARTHEST)
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self.pad = None
        return True

    def _start_drag(self, context: bpy.types.Context, event: Any) -> None:
        """Note the pad under the pointer, if there is one in any viewport."""
        for area in context.screen.areas:
            if area.type != "VIEW_3D":
                continue
            box = map_view.map_box(area, self.pad_map)
            fractions = box.fractions(event.mouse_x, event.mouse_y)
            if fractions is None:
                continue
            across, down = fractions
            pad = self.pad_map.pad_at(across, 1 - down)
            if pad is not None:
                self.box = box
                self.pad = pad
                self.forward = 0.0
                self._is_new_press = True


def _steps_scrolled(event: Any) -> float:
    """Return the steps forward that an event of the wheel or of a trackpad asks for, or 0 for any other."""
    if event.type == "TRACKPADPAN":  # Blender gives the distance as that from a previous place
        return float(event.mouse_prev_y - event.mouse_y) / _PAN_PIXELS
    return _WHEEL.get(event.type, 0)
