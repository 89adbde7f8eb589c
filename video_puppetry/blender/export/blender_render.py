"""Has Blender render the frames of an export, as PNGs that the worker encodes as they come."""

from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from ....common.errors import PuppetryError
from ...export.formats import Output
from ...live.jobs import AddRenderedFrame
from ...live.worker_client import Worker
from ..core.activity import Steps
from .temporary_settings import temporary_settings

_DRAFT_SAMPLES = 8


class BlenderRender:
    """One render, during which the scene has the export's settings in place of the user's."""

    def __init__(self, scene: bpy.types.Scene, output: Output, worker: Worker) -> None:
        self.rendered = 0  # frames
        self._scene = scene
        self._output = output
        self._worker = worker

    def steps(self, left_out: Collection[bpy.types.Object], has_motion_blur: bool, modal: bool) -> Steps:
        """Render every frame, or fewer if Esc stops a modal render."""
        scene = self._scene
        hidden = [
            (obj, name, value)
            for obj in left_out
            for name, value in (("hide_render", True), ("visible_camera", False))
        ]
        with ExitStack() as stack:
            stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
            stack.enter_context(temporary_settings([*self._changes(has_motion_blur), *hidden]))
            try:
                yield from self._in_window() if modal else self._in_script()
            except RuntimeError as error:
                raise PuppetryError(f"The render failed ({str(error).strip()})") from error

    def _changes(self, has_motion_blur: bool) -> list[tuple[Any, str, Any]]:
        scene = self._scene
        output = self._output
        render = scene.render
        picture = render.image_settings
        changes = [
            (scene, "frame_start", output.frames[0]),
            (scene, "frame_end", output.frames[-1]),
            (render, "resolution_x", output.size[0]),
            (render, "resolution_y", output.size[1]),
            (render, "resolution_percentage", 100),
            (render, "use_crop_to_border", False),
            (render, "use_multiview", False),
            (render, "use_motion_blur", has_motion_blur),
            (render, "film_transparent", render.film_transparent or output.is_transparent),
            (render, "filepath", _as_output_path(self._worker.folder / "frame")),
            (render, "use_file_extension", True),
            (render, "use_placeholder", False),
            # With the interface locked, the file cannot be saved with these settings in it.
            (render, "use_lock_interface", True),
            (picture, "media_type", "IMAGE"),
            (picture, "file_format", "PNG"),
            (picture, "color_mode", "RGBA" if output.is_transparent else "RGB"),
            (picture, "color_depth", "8"),
            (picture, "color_management", "FOLLOW_SCENE"),
        ]
        if output.is_draft:
            changes.append(
                (scene.eevee, "taa_render_samples", min(scene.eevee.taa_render_samples, _DRAFT_SAMPLES))
            )
            if hasattr(scene, "cycles"):
                changes.append((scene.cycles, "samples", min(scene.cycles.samples, _DRAFT_SAMPLES)))
        return changes

    def _in_window(self) -> Steps:
        """Start Blender's own render, which shows its progress and takes Esc, and wait for its end."""
        yield  # so that the sidebar says why, before it is locked
        bpy.app.handlers.render_write.append(self._hand_over)
        try:
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True, scene=self._scene.name)
            while bpy.app.is_job_running("RENDER"):
                yield
        finally:
            bpy.app.handlers.render_write.remove(self._hand_over)

    def _in_script(self) -> Steps:
        for frame in self._output.frames:
            self._scene.frame_start = self._scene.frame_end = frame
            bpy.ops.render.render(animation=True, scene=self._scene.name)
            self._hand_over()
            self._worker.poll()
            yield

    def _hand_over(self, *_: object) -> None:
        frame = self._output.frames[self.rendered]
        self._worker.send(AddRenderedFrame(Path(self._scene.render.frame_path(frame=frame))))
        self.rendered += 1


def _as_output_path(path: Path) -> str:
    """Return a path as text in which Blender finds no template. From 4.5 on, braces make one."""
    return str(path).replace("{", "{{").replace("}", "}}") if bpy.app.version >= (4, 5) else str(path)
