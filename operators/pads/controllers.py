"""Reading whatever works the pose pads: the mouse, Empties, the camera or OSC."""

import cmath
import math
from contextlib import ExitStack
from typing import Any

import bpy

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...video_puppetry.blender.properties import source_of
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import jobs
from ...video_puppetry.live.messages import Phase
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.pads import markers
from ...video_puppetry.pads.markers import Marker
from ...video_puppetry.pads.pad_map import Point3
from ...video_puppetry.pads.weight_control import PerformerInput
from .mouse import PadMouse


class Controllers:
    """It keeps no Blender data. What it opens is closed with the stack."""

    def __init__(self, scene: bpy.types.Scene, mouse: PadMouse, stack: ExitStack) -> None:
        settings = scene.video_puppetry_pads
        self._mouse = mouse
        self._hand = settings.controller
        self._has_wrists = settings.use_wrists
        self._head = settings.head_source if "head" in settings.passes else "NONE"
        _check(settings, self._head)
        self.picture: Array | None = None
        self._osc: Any = None
        self._markers = {
            name: Marker() for name in markers.BALLS[: (1 + self._has_wrists) * (self._hand == "BALL")]
        }
        self._camera = self._open_camera(scene, stack)
        self._head_marker = ""
        self._facing = 0j
        if self._head == "PAPER":
            self._head_marker = settings.head.video_puppetry.id
        if "OSC" in (self._hand, self._head):
            from ...video_puppetry.link.osc import OscInput

            self._osc = stack.enter_context(
                OscInput(settings.osc_port, settings.osc_is_open, bpy.app.online_access)
            )

    def _open_camera(self, scene: bpy.types.Scene, stack: ExitStack) -> Worker | None:
        settings = scene.video_puppetry_pads
        balls = dict(zip(self._markers, (settings.color[:], settings.other_color[:]), strict=False))
        paper = [
            obj for obj, kind in ((settings.hand, self._hand), (settings.head, self._head)) if kind == "PAPER"
        ]
        if self._hand == "PAPER":
            self._markers[settings.hand.video_puppetry.id] = Marker(
                complex(cast.outline_of(settings.hand).mean())
            )
        if not (balls or paper):
            return None
        job = jobs.FollowMarkers(source_of(scene), cast.pictures_of(paper), balls)
        return stack.enter_context(Worker(job))

    @property
    def is_ready(self) -> bool:
        return self._camera is None or self._camera.status.phase != Phase.STARTING

    @property
    def lines(self) -> list[str]:
        seen = self._camera.status.poses if self._camera else {}
        missing = ["A ball or a marker is not in view. Lay it on the desk"] * (
            not self._markers.keys() <= seen.keys()
        )
        return missing + (self._osc.lines if self._osc else [])

    def read(self, scene: bpy.types.Scene) -> PerformerInput:
        if self._camera:
            self._camera.poll()
            self.picture = self._camera.picture
        if self._osc:
            self._osc.poll()
        if bpy.app.background and "EMPTY" in (self._hand, self._head):
            bpy.context.view_layer.update()  # with no window, nothing else would play its keys
        points = self._points(scene.video_puppetry_pads)
        keys = self._mouse.keys()
        head = self._turns(scene)
        if not self._has_wrists:
            return PerformerInput(points[0], None, keys, head)
        return PerformerInput(None, (*points[0], *points[1]) if points[0] and points[1] else None, keys, head)

    def _points(self, settings: Any) -> list[Point3 | None]:
        if self._hand == "EMPTY":
            places = (obj and obj.matrix_local.translation for obj in (settings.hand, settings.other_hand))
            return [None if at is None else (0.5 + at.x / 2, 0.5 + at.y / 2, at.z) for at in places]
        if self._hand == "OSC":
            return [self._osc.get(name) for name in (("left", "right") if self._has_wrists else ("point",))]
        if self._hand == "MOUSE" or self._camera is None:
            return [self._mouse.point()]
        status = self._camera.status
        return [marker.point(status.poses.get(name), status.size) for name, marker in self._markers.items()]

    def _turns(self, scene: bpy.types.Scene) -> Point3 | None:
        if self._head == "EMPTY" and (obj := scene.video_puppetry_pads.head):
            pitch, roll, yaw = obj.matrix_local.to_euler("YXZ")
            return yaw, pitch, roll
        if self._head == "OSC" and (degrees := self._osc.get("head")):
            return math.radians(degrees[0]), math.radians(degrees[1]), math.radians(degrees[2])
        if self._camera and (pose := self._camera.status.poses.get(self._head_marker)):
            self._facing = self._facing or pose.gain
            return -cmath.phase(pose.gain / self._facing), 0, 0
        return None


def _check(settings: Any, head: str) -> None:
    if settings.use_wrists and settings.controller in ("MOUSE", "PAPER"):
        raise PuppetryError("Two wrists need two Empties, two balls or OSC. Choose one under Controllers")
    wanted = [(settings.hand, settings.controller, "hand"), (settings.head, head, "head")]
    for obj, kind, part in (
        wanted + [(settings.other_hand, settings.controller, "right wrist")] * settings.use_wrists
    ):
        if kind == "EMPTY" and obj is None:
            raise PuppetryError(f"Under Controllers, choose the object that stands for the {part}")
        if kind == "PAPER" and not (obj and cast.is_puppet(obj)):
            raise PuppetryError(f"Under Controllers, choose the paper puppet that stands for the {part}")
