"""The mouse and the keyboard, while the pad map is on show."""

from typing import Any

import bpy

from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.pads import map_view
from ...video_puppetry.pads.pad_map import Pad, PadMap, Point3

_DIGITS = dict(
    zip(("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"), "123456789", strict=True)
)
_LOWEST = 0.11  # above the usual height of lifting, so that only letting go sets it down
_WHEEL = {"WHEELUPMOUSE": 0.25, "WHEELDOWNMOUSE": -0.25}


class PadMouse:
    """Pressing on a pad lifts the point there. A drag moves it across and up, and the wheel forward."""

    def __init__(self, pad_map: PadMap, is_hand: bool) -> None:
        self.pad_map = pad_map
        self._is_hand = is_hand
        self.pad: Pad | None = None
        self.box = Box(0, 0, 1, 1)
        self.pixel = (0.0, 0.0)
        self.forward = 0.0
        self._held = set[str]()
        self._tapped = set[str]()
        self._is_new = False

    @property
    def vector(self) -> Point3:
        assert self.pad is not None
        return map_view.vector_of(self.box, self.pad_map, self.pad, self.pixel, self.forward)

    @property
    def lines(self) -> list[str]:
        return ["Drag on a pad to pose. Wheel: forward, back"] * (
            self._is_hand and bool(self.pad_map.columns)
        )

    def keys(self) -> set[str]:
        """Those that are down, or have been since the last call."""
        keys = self._held | self._tapped
        self._tapped = set()
        return keys

    def point(self) -> Point3 | None:
        if self.pad is None:
            return None
        if self._is_new:  # first over the pad's middle, so that no other pad can be taken for it
            self._is_new = False
            return self.pad_map.point(self.pad, (0, 0, 0))
        x, y, z = self.pad_map.point(self.pad, self.vector)
        return x, y, max(z, _LOWEST)

    def takes(self, context: bpy.types.Context, event: Any) -> bool:
        key = _DIGITS.get(event.type, event.type)
        if event.type == "WINDOW_DEACTIVATE":  # no release would come
            self._held = set()
            self.pad = None
        if key.isdigit() or any(face.key == key for column in self.pad_map.columns for face in column.faces):
            if event.value == "PRESS" and not (event.ctrl or event.oskey):
                self._held.add(key)
                self._tapped.add(key)
                return True
            self._held.discard(key)
            return False
        return self._is_hand and self._takes_mouse(context, event)

    def _takes_mouse(self, context: bpy.types.Context, event: Any) -> bool:
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            for box in (
                map_view.map_box(area, self.pad_map)
                for area in context.screen.areas
                if area.type == "VIEW_3D"
            ):
                if (at := box.fractions(event.mouse_x, event.mouse_y)) and (
                    pad := self.pad_map.pad_at(at[0], 1 - at[1])
                ):
                    self.box = box
                    self.pad = pad
                    self.forward = 0.0
                    self._is_new = True
        if self.pad is None or event.type not in ("LEFTMOUSE", "MOUSEMOVE", *_WHEEL):
            return False
        self.pixel = event.mouse_x, event.mouse_y
        self.forward = min(max(self.forward + _WHEEL.get(event.type, 0), -2), 2)
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self.pad = None
        return True
