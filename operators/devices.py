"""Choosing cameras and microphones."""

import time
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from .base import PuppetryOperator


def _offer(context: bpy.types.Context, job: str, operator: str, **properties: str) -> None:
    """A menu of cameras or microphones. They are listed in the capture process, as a driver may hang."""
    from ..video_puppetry.live.worker import Worker

    names: list[str] = []
    with Worker({"job": job}) as worker:
        while not worker.finished:
            names += [name for event in worker.poll(patience=15) for name in event.get("names", ())]
            time.sleep(0.01)

    def draw(menu: Any, _context: bpy.types.Context) -> None:
        for name in names:
            button = menu.layout.operator(operator, text=name, translate=False)
            for field, value in {"name": name, **properties}.items():
                setattr(button, field, value)

    if not bpy.app.background:
        context.window_manager.popup_menu(draw, title=job.title())


class VIDEO_PUPPETRY_OT_choose_camera(PuppetryOperator):
    bl_idname = "video_puppetry.choose_camera"
    bl_label = "Choose Camera"
    bl_description = "Choose among the cameras that are connected"

    name: StringProperty(
        name="Camera", description="Without a name, a menu offers them", options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        if self.name:
            context.scene.video_puppetry.camera = self.name
        else:
            _offer(context, "cameras", self.__class__.bl_idname)


class VIDEO_PUPPETRY_OT_choose_doll_camera(PuppetryOperator):
    bl_idname = "video_puppetry.choose_doll_camera"
    bl_label = "Choose Camera"
    bl_description = "Choose among the cameras that are connected"

    side: EnumProperty(
        name="Side", description="Which camera", items=(("left", "Left", ""), ("right", "Right", ""))
    )
    name: StringProperty(
        name="Camera", description="Without a name, a menu offers them", options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        if self.name:
            setattr(context.scene.video_puppetry_search.real, self.side, self.name)
        else:
            _offer(context, "cameras", self.__class__.bl_idname, side=self.side)


class VIDEO_PUPPETRY_OT_choose_microphone(PuppetryOperator):
    bl_idname = "video_puppetry.choose_microphone"
    bl_label = "Choose Microphone"
    bl_description = "Choose among the microphones that are connected"

    name: StringProperty(
        name="Microphone", description="Without a name, a menu offers them", options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        if self.name:
            context.scene.video_puppetry.microphone = self.name
        else:
            _offer(context, "microphones", self.__class__.bl_idname)


CLASSES = (
    VIDEO_PUPPETRY_OT_choose_camera,
    VIDEO_PUPPETRY_OT_choose_doll_camera,
    VIDEO_PUPPETRY_OT_choose_microphone,
)
