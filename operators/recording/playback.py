"""The film as the performer sees and hears it while rehearsing and recording."""

import time

import bpy

from ...video_puppetry.blender import baking
from ...video_puppetry.blender.core import live_override
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.film import live_preview
from ...video_puppetry.blender.film.live_preview import PuppetPreview
from ...video_puppetry.blender.film.soundtrack import Monitor
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.takes.controls import Controls
from ...video_puppetry.takes.plan import Plan


class RecordingPlayback:
    """Plays the film's picture and sound during a take. It holds no Blender data, since undo may free it."""

    def __init__(self, scene: bpy.types.Scene, plan: Plan) -> None:
        live_override.restore_all()
        baking.bake(scene)
        self.plan = plan
        self.preview = PuppetPreview(scene, plan)
        span = self.preview.span
        self._rate = rate_of(scene)
        # The plan is in the scene's own seconds. These are in the film's, which include the scene's speed.
        self._start = plan.start * span.pace / self._rate
        self._speed = plan.speed * span.pace / self._rate
        self.monitor = Monitor(scene, span.first + span.frames - 1)
        self._phase = Phase.STARTING
        self._phase_began = time.perf_counter()

    def is_over(self, status: Status) -> bool:
        """Return whether a punch-in has been recorded to its end."""
        plan = self.plan
        if not plan.length or status.phase != Phase.RECORDING:
            return False
        return (status.time - plan.latency) * plan.speed > plan.length

    def show(self, scene: bpy.types.Scene, status: Status, controls: Controls | None = None) -> None:
        """Pose the stage, play the effects' sounds and set the current frame, for one moment of the take."""
        if status.phase == Phase.STARTING:
            return
        first_frame = self.preview.span.first
        is_playing = status.phase != Phase.REHEARSING
        playhead = self._start  # seconds from the scene's first frame
        if is_playing:
            playhead += status.time * self._speed
        if status.phase != self._phase:
            self._phase = status.phase
            self._phase_began = time.perf_counter()
            self.preview.cue(playhead, is_silent=not is_playing)
            if is_playing:
                spent_cueing = (time.perf_counter() - self._phase_began) * self._speed
                self.monitor.play_from(first_frame / self._rate + playhead + spent_cueing, self._speed)
        # In rehearsal the playhead stands still, but the effects run on.
        effect_clock = playhead if is_playing else playhead + time.perf_counter() - self._phase_began
        voices = {self.plan.speaker: status.voice}
        film = self.preview.play(playhead, effect_clock, status.poses, status.size, voices, controls)
        live_preview.show_film(scene, film)
        for _, name, volume in film.sounds:
            self.monitor.fire(name, volume)
        frame = first_frame + round(max(playhead, 0) * self._rate)
        if scene.frame_current != frame:  # so that the scene's other animation plays along
            scene.frame_current = frame
