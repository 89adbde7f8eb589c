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
    """Reads the performer's hand or wrists, head and keys from the sources that the panel names.

    What it opens is closed with the stack. It holds no Blender data, since undo may free that.
    """

    def __init__(self, scene: bpy.types.Scene, mouse: PadMouse, stack: ExitStack) -> None:
        settings = scene.video_puppetry_pads
        self._mouse = mouse
        self._hand_source = settings.controller
        self._has_wrists = settings.use_wrists
        self._head_source = settings.head_source if "head" in settings.passes else "NONE"
        _check_settings(settings, self._head_source)
        self.picture: Array | None = None  # the camera's latest, in BGR
        self._osc: Any = None
        self._markers = self._hand_markers(settings)
        self._camera = self._open_camera(scene, stack)
        self._head_puppet_id = ""
        self._first_head_gain = 0j  # the head's paper as it was first seen, which counts as facing ahead
        if self._head_source == "PAPER":
            self._head_puppet_id = settings.head.video_puppetry.id
        if "OSC" in (self._hand_source, self._head_source):
            from ...video_puppetry.link.osc import OscInput

            self._osc = stack.enter_context(
                OscInput(settings.osc_port, settings.osc_is_open, bpy.app.online_access)
            )

    def _hand_markers(self, settings: Any) -> dict[str, Marker]:
        """Return what the camera follows as a hand, by the ball's name or the puppet's id."""
        if self._hand_source == "BALL":
            count = 2 if self._has_wrists else 1
            return {name: Marker() for name in markers.BALLS[:count]}
        if self._hand_source == "PAPER":
            centre = complex(cast.outline_of(settings.hand).mean())
            return {settings.hand.video_puppetry.id: Marker(centre)}
        return {}

    def _open_camera(self, scene: bpy.types.Scene, stack: ExitStack) -> Worker | None:
        """Start a worker that follows the balls and the paper, or return None if there are neither."""
        settings = scene.video_puppetry_pads
        ball_colors = {}
        if self._hand_source == "BALL":
            ball_colors = dict(zip(self._markers, (settings.color[:], settings.other_color[:]), strict=False))
        puppets = []
        if self._hand_source == "PAPER":
            puppets.append(settings.hand)
        if self._head_source == "PAPER":
            puppets.append(settings.head)
        if not (ball_colors or puppets):
            return None
        job = jobs.FollowMarkers(source_of(scene), cast.pictures_of(puppets), ball_colors)
        return stack.enter_context(Worker(job))

    @property
    def is_ready(self) -> bool:
        """Whether the camera has opened, or none is needed."""
        return self._camera is None or self._camera.status.phase != Phase.STARTING

    @property
    def warning(self) -> str:
        """What the camera's worker warns of, if anything."""
        return self._camera.status.warning if self._camera else ""

    @property
    def lines(self) -> list[str]:
        """What the viewport says about missing markers and about OSC."""
        lines = []
        seen = self._camera.status.poses if self._camera else {}
        if any(name not in seen for name in self._markers):
            lines.append("A ball or a marker is not in view. Lay it on the desk")
        if self._osc:
            lines += self._osc.lines
        return lines

    def read(self, scene: bpy.types.Scene) -> PerformerInput:
        """Poll every source, and return what the performer is doing."""
        if self._camera:
            self._camera.poll()
            self.picture = self._camera.picture
        if self._osc:
            self._osc.poll()
        if bpy.app.background and "EMPTY" in (self._hand_source, self._head_source):
            bpy.context.view_layer.update()  # with no window, nothing else would play its keys
        points = self._hand_points(scene.video_puppetry_pads)
        keys = self._mouse.keys()
        head = self._head_angles(scene)
        if not self._has_wrists:
            return PerformerInput(points[0], None, keys, head)
        wrists = (*points[0], *points[1]) if points[0] and points[1] else None
        return PerformerInput(None, wrists, keys, head)

    def _hand_points(self, settings: Any) -> list[Point3 | None]:
        """Return each hand's point above the pad map, or None for one that gives nothing."""
        if self._hand_source == "EMPTY":
            return [_point_of_empty(settings.hand), _point_of_empty(settings.other_hand)]
        if self._hand_source == "OSC":
            names = ("left", "right") if self._has_wrists else ("point",)
            return [self._osc.get(name) for name in names]
        if self._hand_source == "MOUSE" or self._camera is None:
            return [self._mouse.point()]
        status = self._camera.status
        return [marker.point(status.poses.get(name), status.size) for name, marker in self._markers.items()]

    def _head_angles(self, scene: bpy.types.Scene) -> Point3 | None:
        """Return the head's yaw, pitch and roll in radians, or None if nothing gives them."""
        if self._head_source == "EMPTY" and (obj := scene.video_puppetry_pads.head):
            pitch, roll, yaw = obj.matrix_local.to_euler("YXZ")
            return yaw, pitch, roll
        if self._head_source == "OSC" and (degrees := self._osc.get("head")):
            return math.radians(degrees[0]), math.radians(degrees[1]), math.radians(degrees[2])
        if self._camera and (pose := self._camera.status.poses.get(self._head_puppet_id)):
            self._first_head_gain = self._first_head_gain or pose.gain
            yaw = -cmath.phase(pose.gain / self._first_head_gain)
            return yaw, 0, 0
        return None


def _point_of_empty(obj: bpy.types.Object | None) -> Point3 | None:
    """Return an object's point above the pad map, which spans its local X and Y from -1 to 1."""
    if obj is None:
        return None
    location = obj.matrix_local.translation
    return 0.5 + location.x / 2, 0.5 + location.y / 2, location.z


def _check_settings(settings: Any, head_source: str) -> None:
    """Raise if the chosen controllers do not go together, or one lacks its object."""
    if settings.use_wrists and settings.controller in ("MOUSE", "PAPER"):
        raise PuppetryError("Two wrists need two Empties, two balls or OSC. Choose one under Controllers")
    controls = [(settings.hand, settings.controller, "hand"), (settings.head, head_source, "head")]
    if settings.use_wrists:
        controls.append((settings.other_hand, settings.controller, "right wrist"))
    for obj, source, part in controls:
        if source == "EMPTY" and obj is None:
            raise PuppetryError(f"Under Controllers, choose the object that stands for the {part}")
        if source == "PAPER" and not (obj and cast.is_puppet(obj)):
            raise PuppetryError(f"Under Controllers, choose the paper puppet that stands for the {part}")
