"""The buttons. OpenCV is imported only when one is pressed, so the add-on starts quickly without it."""

import bpy

from ..video_puppetry.scene import settings
from . import activity, cast, lifecycle, matte, perform, sample, source, stage, takes

_CLASSES = [
    cls for module in (activity, cast, matte, perform, sample, source, stage, takes) for cls in module.CLASSES
]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    settings.cutout_listeners.append(matte.settings_changed)
    lifecycle.register()


def unregister() -> None:
    lifecycle.unregister()
    settings.cutout_listeners.remove(matte.settings_changed)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
