"""The buttons. OpenCV is imported only when one is pressed, so the add-on starts quickly without it."""

import bpy

from ..video_puppetry.scene import changes, mocap_settings, puppet_settings
from . import (
    activity,
    baking,
    cast,
    characters,
    devices,
    doll,
    effects,
    joints,
    library,
    lifecycle,
    lists,
    matte,
    mocap,
    pad_arrange,
    pad_perform,
    perform,
    plug_ins,
    real_doll,
    real_doll_setup,
    rendering,
    retarget,
    sample,
    search,
    sounds,
    source,
    stage,
    stylize,
    takes,
    texture,
    tracking,
    wrists,
)

_MODULES = (
    activity,
    baking,
    cast,
    characters,
    devices,
    doll,
    effects,
    joints,
    library,
    lists,
    matte,
    mocap,
    pad_arrange,
    pad_perform,
    perform,
    plug_ins,
    real_doll,
    real_doll_setup,
    rendering,
    retarget,
    sample,
    search,
    sounds,
    source,
    stage,
    stylize,
    takes,
    texture,
    tracking,
    wrists,
)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    puppet_settings.cutout_listeners.append(matte.settings_changed)
    changes.listeners.append(baking.settings_changed)
    mocap_settings.style_listeners.append(stylize.settings_changed)
    plug_ins.load_installed()
    bpy.types.TOPBAR_MT_file_import.append(mocap.draw_import_item)
    lifecycle.register()


def unregister() -> None:
    lifecycle.unregister()
    bpy.types.TOPBAR_MT_file_import.remove(mocap.draw_import_item)
    mocap_settings.style_listeners.remove(stylize.settings_changed)
    changes.listeners.remove(baking.settings_changed)
    puppet_settings.cutout_listeners.remove(matte.settings_changed)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
