"""Rehearsing and recording on the pose pads, arranging them, and calibrating a performer's wrists."""

import json
import math
import time
from contextlib import ExitStack
from dataclasses import replace

import bpy
from bpy.props import BoolProperty

from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.live.snapshot import PadView, Request, Snapshot
from ..video_puppetry.pads.desk import Desk, Pad
from ..video_puppetry.pads.puppeteer import Feel, Input, Puppeteer
from ..video_puppetry.pads.weights import BODY, IDLE, Weights
from ..video_puppetry.scene import stand_in, timeline
from ..video_puppetry.scene.characters import characters_of, desk_of
from ..video_puppetry.scene.pad_view import pixel_of
from ..video_puppetry.scene.troupe import Troupe
from ..vision.records import PuppetryError
from .activity import Activity, ActivityOperator, Steps
from .base import POSING
from .controllers import Controllers
from .ensemble import Ensemble
from .pad_mouse import PadMouse
from .perform import keep_takes, snapshot_of, stop_playback
from .prompter import Prompter

_GRIP = 16  # pixels within which a press takes hold of a pose
_LEAST_APART = 0.02  # of the map, between the wrists' places in two poses


def _mouse_for(activity: Activity, desk: Desk, is_hand: bool) -> PadMouse:
    mouse = PadMouse(desk, is_hand)
    activity.listener = mouse.takes
    return mouse


def perform_pads(activity: Activity, record: bool) -> Steps:
    stop_playback()
    frame, fault, ensemble = activity.scene.frame_current, None, None
    try:
        with ExitStack() as stack:
            ensemble = Ensemble(activity.scene, stack, has_pads=True)
            yield from _follow(activity, ensemble, stack, record)
    except PuppetryError as error:
        fault = error
    finally:
        stand_in.restore_puppets()
    activity.scene.frame_current = frame
    keep_takes(activity, ensemble.take_ids if ensemble else [], fault)


def _puppeteer(scene: bpy.types.Scene) -> Puppeteer:
    settings, desk = scene.video_puppetry_pads, desk_of(scene)
    if settings.use_wrists and BODY in settings.passes and not any(column.wrists for column in desk.columns):
        raise PuppetryError(f'"{settings.profile}" is not calibrated. Press Calibrate under Controllers')
    lift = Feel.lift if settings.controller == "MOUSE" else settings.lift  # the button lifts a mouse
    puppeteer = Puppeteer(
        desk, Feel(settings.decay, settings.rise, settings.fall, lift, set(settings.passes))
    )
    puppeteer.column = next(
        (at for at, rig in enumerate(characters_of(scene).values()) if rig == settings.rig), 0
    )
    return puppeteer


def _follow(activity: Activity, ensemble: Ensemble, stack: ExitStack, record: bool) -> Steps:
    puppeteer = _puppeteer(activity.scene)
    mouse = _mouse_for(activity, puppeteer.desk, activity.scene.video_puppetry_pads.controller == "MOUSE")
    controllers, starts = Controllers(activity.scene, mouse, stack), math.inf
    prompter = Prompter(activity.scene, timeline.plan_recording(activity.scene, is_live=True))
    stack.callback(prompter.monitor.stop)
    ensemble.cue(activity.scene, prompter.plan)
    status = Status()
    while not (activity.asked(Request.STOP) or prompter.is_over(status)):
        given = controllers.read(activity.scene)
        if controllers.is_ready and starts == math.inf and (record or activity.asked(Request.RECORD)):
            starts = time.perf_counter() + activity.scene.video_puppetry.countdown
            puppeteer.release()
        at = (now := time.perf_counter()) - starts
        phase = Phase.REHEARSING if starts == math.inf else Phase.COUNTDOWN if at < 0 else Phase.RECORDING
        status = Status(phase if controllers.is_ready else Phase.STARTING, 0 if starts == math.inf else at)
        weights = (
            puppeteer.step(now, given, ensemble.playing(activity.scene)) if puppeteer.desk.columns else {}
        )
        prompter.show(activity.scene, ensemble.step(activity.scene, status, weights))
        snapshot = snapshot_of(status, {}, controllers.picture, starts != math.inf, has_voice=False)
        snapshot.hint = "\n".join([*controllers.lines, *ensemble.lines, snapshot.hint])
        activity.show(replace(snapshot, pads=_view(puppeteer, given, weights)))
        yield


def _view(puppeteer: Puppeteer, given: Input, weights: dict[str, Weights]) -> PadView | None:
    desk, pad = puppeteer.desk, puppeteer.pad
    vector = desk.vector(pad, given.point) if pad and given.point else None
    return PadView(desk, puppeteer.column, pad, vector, given.point, weights) if desk.columns else None


def arrange(activity: Activity) -> Steps:
    """The character takes the pose that is being dragged."""
    mouse, held = _mouse_for(activity, desk_of(activity.scene), is_hand=True), None
    troupe = Troupe(activity.scene, timeline.span_of(activity.scene))
    try:
        while not activity.asked(Request.STOP):
            desk, shown = desk_of(activity.scene), {}
            if mouse.pad is None or mouse.pad not in desk.pads:
                mouse.desk, held = desk, None
            elif held := held or _take_hold(mouse, mouse.pad):
                rig = characters_of(activity.scene)[desk.columns[mouse.pad.column].id]
                for pose in rig.video_puppetry_character.bins[mouse.pad.row].poses:
                    if pose.weight == held:
                        pose.place, activity.changed_file = (
                            [round(4 * value) / 4 for value in mouse.vector],
                            True,
                        )
                shown = {desk.columns[mouse.pad.column].id: {BODY: 1.0, held: 1.0}}
            troupe.show(activity.scene, activity.scene.frame_current, 0, shown)
            hint = "Drag a pose. The wheel moves it forward and back\nEsc: done"
            view = PadView(desk, -1, mouse.pad if held else None, weights=shown) if desk.columns else None
            activity.show(Snapshot("Arranging poses", hint, {Request.STOP: "Done"}, pads=view))
            yield
    finally:
        stand_in.restore_puppets()


def _take_hold(mouse: PadMouse, pad: Pad) -> str | None:
    spots = mouse.desk.pads[pad].spots
    gaps = [math.dist(pixel_of(mouse.box, mouse.desk, pad, spot.place), mouse.pixel) for spot in spots]
    if min(gaps, default=math.inf) > _GRIP * (bpy.context.preferences.system.ui_scale or 1):
        return None
    spot = spots[gaps.index(min(gaps))]
    mouse.forward = spot.place[1]
    return spot.name


def calibrate(activity: Activity) -> Steps:
    """Each pose is shown in turn. Both hands are busy, so it is taken when they have come to rest."""
    key = activity.scene.video_puppetry_pads.rig.video_puppetry_character.id
    column = next(one for one in desk_of(activity.scene).columns if one.id == key)
    poses = [(IDLE, "Idle"), *((spot.name, spot.label) for one in column.bins for spot in one.spots)]
    troupe, places = Troupe(activity.scene, timeline.span_of(activity.scene)), list[tuple[float, ...]]()
    offers = {Request.RECORD: "Take It Now", Request.BACK: "Back", Request.STOP: "Cancel"}
    with ExitStack() as stack:
        stack.callback(stand_in.restore_puppets)
        controllers, still = Controllers(activity.scene, PadMouse(Desk(), False), stack), _Stillness()
        while len(places) < len(poses):
            if activity.asked(Request.STOP):
                return
            wrists, (weight, label) = controllers.read(activity.scene).wrists, poses[len(places)]
            is_new = wrists is not None and all(math.dist(wrists, one) > _LEAST_APART for one in places)
            share = still.share(wrists if is_new else None)
            troupe.show(activity.scene, activity.scene.frame_current, 0, {key: {BODY: 1.0, weight: 1.0}})
            advice = (
                "Hold still, or press Space"
                if is_new
                else "Move your wrists"
                if wrists
                else "No wrists are seen"
            )
            hint = "\n".join([*controllers.lines, advice, "Backspace: back    Esc: cancel"])
            activity.show(
                Snapshot(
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
    profile.name, profile.wrists = settings.profile, json.dumps(json.loads(profile.wrists) | {key: own})
    activity.changed_file, activity.outcome = True, f"{profile.name} is calibrated for {column.name}"


class _Stillness:
    SECONDS = 1.5

    def __init__(self) -> None:
        self._place: tuple[float, ...] | None = None
        self._since = 0.0

    def share(self, place: tuple[float, ...] | None) -> float:
        if place is None or self._place is None or math.dist(place, self._place) > _LEAST_APART:
            self._place, self._since = place, time.perf_counter()
        return min((time.perf_counter() - self._since) / self.SECONDS, 1)


def _characters_obstacle(context: bpy.types.Context) -> str:
    return (
        ""
        if any(column.rig for column in context.scene.video_puppetry_pads.columns)
        else "Add a character first"
    )


class VIDEO_PUPPETRY_OT_perform_pads(ActivityOperator):
    bl_idname = "video_puppetry.perform_pads"
    bl_label = "Perform on the Pads"
    bl_description = "Blend the characters' poses live, and play what the link brings. Space starts a take"
    modes = POSING

    record: BoolProperty(name="Record", description="Count down and record at once", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if context.scene.video_puppetry_link.listens else _characters_obstacle(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        has_keys = self.options.is_invoke and not bpy.app.background
        if not (has_keys or (self.record and context.scene.video_puppetry.record_from == "PUNCH")):
            self.report(
                {"ERROR"}, "Without a window only a punch-in can be recorded, since nothing could stop it"
            )
            return {"CANCELLED"}
        return super().execute(context)

    def steps(self, activity: Activity) -> Steps:
        return perform_pads(activity, self.record)


class VIDEO_PUPPETRY_OT_arrange_poses(ActivityOperator):
    bl_idname = "video_puppetry.arrange_poses"
    bl_label = "Arrange"
    bl_description = "Show the pad map in the viewport, and drag poses to their places on it"
    modes = POSING

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "This needs a window" if bpy.app.background else _characters_obstacle(context)

    def steps(self, activity: Activity) -> Steps:
        return arrange(activity)


class VIDEO_PUPPETRY_OT_calibrate_wrists(ActivityOperator):
    bl_idname = "video_puppetry.calibrate_wrists"
    bl_label = "Calibrate"
    bl_description = "Mimic each pose of the chosen character, so that your wrists can find it again"
    modes = POSING

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry_pads
        if not (settings.rig and settings.rig.name in context.scene.objects):
            return "Choose a character first"
        return "" if settings.use_wrists else "Turn on Two Wrists first"

    def steps(self, activity: Activity) -> Steps:
        return calibrate(activity)


CLASSES = (
    VIDEO_PUPPETRY_OT_perform_pads,
    VIDEO_PUPPETRY_OT_arrange_poses,
    VIDEO_PUPPETRY_OT_calibrate_wrists,
)
