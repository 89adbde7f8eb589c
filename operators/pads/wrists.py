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
from ...video_puppetry.pads.pad_map import PadMap
from ...video_puppetry.pads.weights import BODY, IDLE
from ..activity import ActivityOperator
from .controllers import Controllers
from .mouse import PadMouse

_LEAST_APART = 0.02  # of the map, between the wrists' places in two poses


def calibrate(activity: Activity) -> Steps:
    """Each pose is shown in turn. Both hands are busy, so it is taken when they have come to rest."""

    key = activity.scene.video_puppetry_pads.rig.video_puppetry_character.id
    column = next(one for one in characters.pad_map_of(activity.scene).columns if one.id == key)
    poses = [(IDLE, "Idle"), *((spot.name, spot.label) for one in column.bins for spot in one.spots)]
    preview = CharacterPreview(activity.scene, timeline.span_of(activity.scene))
    places = list[tuple[float, ...]]()
    offers = {Request.RECORD: "Take It Now", Request.BACK: "Back", Request.STOP: "Cancel"}
    with ExitStack() as stack:
        stack.callback(live_override.restore_all)
        controllers = Controllers(activity.scene, PadMouse(PadMap(), False), stack)
        still = _Stillness()
        while len(places) < len(poses):
            if activity.asked(Request.STOP):
                return
            wrists = controllers.read(activity.scene).wrists
            weight, label = poses[len(places)]
            is_new = wrists is not None and all(math.dist(wrists, one) > _LEAST_APART for one in places)
            share = still.share(wrists if is_new else None)
            preview.show(activity.scene, activity.scene.frame_current, 0, {key: {BODY: 1.0, weight: 1.0}})
            advice = "Hold still, or press Space" if is_new else "Move your wrists"
            advice = advice if wrists else "No wrists are seen"
            hint = "\n".join([*controllers.lines, advice, "Backspace: back    Esc: cancel"])
            activity.show(
                ActivityView(
                    f'Mimic "{label}"\n{len(places) + 1} of {len(poses)}',
                    hint,
                    offers,
                    share,
                    controllers.picture,
                )
            )
            if (activity.asked(Request.RECORD) or share >= 1) and is_new and wrists:
                places.append(wrists)
            elif activity.asked(Request.BACK):
                del places[-1:]
            yield
    settings = activity.scene.video_puppetry_pads
    profile = settings.profiles.get(settings.profile) or settings.profiles.add()
    own = {weight: place for (weight, _), place in zip(poses, places, strict=True)}
    profile.name = settings.profile
    profile.wrists = json.dumps(json.loads(profile.wrists) | {key: own})
    activity.changed_file = True
    activity.outcome = f"{profile.name} is calibrated for {column.name}"


class _Stillness:
    SECONDS = 1.5

    def __init__(self) -> None:
        self._place: tuple[float, ...] | None = None
        self._since = 0.0

    def share(self, place: tuple[float, ...] | None) -> float:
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
        return "" if settings.use_wrists else "Turn on Two Wrists first"

    def steps(self, activity: Activity) -> Steps:
        return calibrate(activity)


CLASSES = (VIDEO_PUPPETRY_OT_calibrate_wrists,)
