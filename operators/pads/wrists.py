"""Calibrating a performer's wrists to a character's poses."""

import json
import math
import time
from contextlib import ExitStack

import bpy

from ...video_puppetry.blender.core import live_override
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.pads import characters
from ...video_puppetry.blender.pads.live_preview import CharacterPreview
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.pads.pad_map import Column, PadMap
from ...video_puppetry.pads.weights import BODY, IDLE
from ..activity import ActivityOperator
from .controllers import Controllers
from .mouse import PadMouse

_LEAST_APART = 0.02  # of the map, between the wrists' places in two poses


def calibrate(activity: Activity) -> Steps:
    """Show each pose of the chosen character in turn, and store where the wrists are as they mimic it.

    Both hands are busy, so a pose is taken when they have come to rest.
    """
    character_id = activity.scene.video_puppetry_pads.rig.video_puppetry_character.id
    columns = characters.pad_map_of(activity.scene).columns
    column = next(column for column in columns if column.id == character_id)
    poses = [(IDLE, "Idle")]  # each one's weight name and label
    poses += [(spot.name, spot.label) for pose_bin in column.bins for spot in pose_bin.spots]
    preview = CharacterPreview(activity.scene, timeline.span_of(activity.scene))
    places = list[tuple[float, ...]]()  # both wrists' points, for each pose so far
    offers = {Request.RECORD: "Take It Now", Request.BACK: "Back", Request.STOP: "Cancel"}
    with ExitStack() as stack:
        stack.callback(live_override.restore_all)
        controllers = Controllers(activity.scene, PadMouse(PadMap(), is_hand=False), stack)
        stillness = _Stillness()
        while len(places) < len(poses):
            if activity.asked(Request.STOP):
                return
            wrists = controllers.read(activity.scene).wrists
            weight_name, label = poses[len(places)]
            is_new = wrists is not None and all(math.dist(wrists, place) > _LEAST_APART for place in places)
            progress = stillness.progress(wrists if is_new else None)
            weights = {character_id: {BODY: 1.0, weight_name: 1.0}}
            preview.show(activity.scene, activity.scene.frame_current, 0, weights)
            title = f'Mimic "{label}"\n{len(places) + 1} of {len(poses)}'
            hint = "\n".join([*controllers.lines, _advice(wrists, is_new), "Backspace: back    Esc: cancel"])
            activity.show(ActivityView(title, hint, offers, progress, controllers.picture))
            if (activity.asked(Request.RECORD) or progress >= 1) and is_new and wrists:
                places.append(wrists)
            elif activity.asked(Request.BACK):
                del places[-1:]
            yield
    places_by_weight = {weight_name: place for (weight_name, _), place in zip(poses, places, strict=True)}
    _store_calibration(activity, column, places_by_weight)


def _advice(wrists: tuple[float, ...] | None, is_new: bool) -> str:
    """Return what the performer should do next. `is_new` wrists are away from every earlier pose."""
    if not wrists:
        return "No wrists are seen"
    if not is_new:
        return "Move your wrists"
    return "Hold still, or press Space"


def _store_calibration(activity: Activity, column: Column, places: dict[str, tuple[float, ...]]) -> None:
    """Put a character's wrist places, by weight name, in the chosen profile, which is added if it is new."""
    settings = activity.scene.video_puppetry_pads
    profile = settings.profiles.get(settings.profile) or settings.profiles.add()
    profile.name = settings.profile
    profile.wrists = json.dumps(json.loads(profile.wrists) | {column.id: places})
    activity.changed_file = True
    activity.outcome = f"{profile.name} is calibrated for {column.name}"


class _Stillness:
    """Times how long the wrists have stayed in one place."""

    SECONDS = 1.5  # that count as having come to rest

    def __init__(self) -> None:
        self._place: tuple[float, ...] | None = None
        self._since = 0.0

    def progress(self, place: tuple[float, ...] | None) -> float:
        """Return how much of the wait is over, from 0 to 1. A move, or no place, starts it again."""
        if place is None or self._place is None or math.dist(place, self._place) > _LEAST_APART:
            self._place = place
            self._since = time.perf_counter()
        return min((time.perf_counter() - self._since) / self.SECONDS, 1)


class VIDEO_PUPPETRY_OT_calibrate_wrists(ActivityOperator):
    bl_idname = "video_puppetry.calibrate_wrists"
    bl_label = "Calibrate"
    bl_description = "Mimic each pose of the chosen character, so that your wrists can find it again"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry_pads
        if not (settings.rig and settings.rig.name in context.scene.objects):
            return "Choose a character first"
        if not settings.use_wrists:
            return "Turn on Two Wrists first"
        return ""

    def steps(self, activity: Activity) -> Steps:
        return calibrate(activity)


CLASSES = (VIDEO_PUPPETRY_OT_calibrate_wrists,)
