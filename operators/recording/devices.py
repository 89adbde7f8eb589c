"""Choosing cameras and microphones."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ...video_puppetry.live import jobs
from ...video_puppetry.live.worker_client import wait_for
from ..base import PuppetryOperator

_LISTINGS = {"cameras": jobs.ListCameras(), "microphones": jobs.ListMicrophones()}


def _open_device_menu(context: bpy.types.Context, devices: str, operator: str, **properties: str) -> None:
    """Open a menu of "cameras" or "microphones", whose items run `operator` with a name and `properties`.

    The worker lists the devices, since a driver may hang.
    """
    names = wait_for(_LISTINGS[devices])

    def draw(menu: Any, _context: bpy.types.Context) -> None:
        for name in names:
            button = menu.layout.operator(operator, text=name, translate=False)
            for field, value in {"name": name, **properties}.items():
                setattr(button, field, value)

    if not bpy.app.background:
        context.window_manager.popup_menu(draw, title=devices.title())


class _ChoosesDevice:
    """A mixin for operators that store a device's name, or without a name open a menu of devices."""

    bl_idname = ""
    name: StringProperty(
        name="Device", description="Without a name, a menu offers them", options={"SKIP_SAVE"}
    )

    def choose(
        self, context: bpy.types.Context, devices: str, owner: Any, field: str, **properties: str
    ) -> None:
        """Store the name in `owner.field`, or open the menu, whose items run this operator again."""
        if self.name:
            setattr(owner, field, self.name)
        else:
            _open_device_menu(context, devices, type(self).bl_idname, **properties)


class _ChoosesCamera(_ChoosesDevice):
    """A mixin with the label and the tooltip of the operators that choose a camera."""

    bl_label = "Choose Camera"
    bl_description = "Choose among the cameras that are connected"


class VIDEO_PUPPETRY_OT_choose_camera(_ChoosesCamera, PuppetryOperator):
    bl_idname = "video_puppetry.choose_camera"

    def act(self, context: bpy.types.Context) -> None:
        self.choose(context, "cameras", context.scene.video_puppetry, "camera")


class VIDEO_PUPPETRY_OT_choose_doll_camera(_ChoosesCamera, PuppetryOperator):
    bl_idname = "video_puppetry.choose_doll_camera"

    side: EnumProperty(
        name="Side", description="Which camera", items=(("left", "Left", ""), ("right", "Right", ""))
    )

    def act(self, context: bpy.types.Context) -> None:
        self.choose(context, "cameras", context.scene.video_puppetry_search.real, self.side, side=self.side)


class VIDEO_PUPPETRY_OT_choose_microphone(_ChoosesDevice, PuppetryOperator):
    bl_idname = "video_puppetry.choose_microphone"
    bl_label = "Choose Microphone"
    bl_description = "Choose among the microphones that are connected"

    def act(self, context: bpy.types.Context) -> None:
        self.choose(context, "microphones", context.scene.video_puppetry, "microphone")


CLASSES = (
    VIDEO_PUPPETRY_OT_choose_camera,
    VIDEO_PUPPETRY_OT_choose_doll_camera,
    VIDEO_PUPPETRY_OT_choose_microphone,
)
