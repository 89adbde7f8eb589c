"""The buttons. OpenCV is imported only when one is pressed, so the add-on starts quickly without it."""

import bpy

from ..video_puppetry.blender.core import updates
from ..video_puppetry.blender.mocap import properties as mocap_properties
from ..video_puppetry.blender.puppets import properties as puppets_properties
from . import activity, lifecycle, texture
from .film import baking, lists, rendering, sounds, stage
from .mocap import importing, retarget, stylize
from .pads import arrange, characters, wrists
from .pads import perform as pads_perform
from .puppets import cast, effects, joints, matte, perform, plug_ins, sample, tracking
from .recording import devices, recovery, source
from .search import doll, library, real_doll, real_doll_setup, results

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
    importing,
    arrange,
    pads_perform,
    perform,
    plug_ins,
    real_doll,
    real_doll_setup,
    rendering,
    retarget,
    sample,
    results,
    sounds,
    source,
    stage,
    stylize,
    recovery,
    texture,
    tracking,
    wrists,
)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    puppets_properties.cutout_listeners.append(matte.settings_changed)
    updates.listeners.append(baking.settings_changed)
    mocap_properties.style_listeners.append(stylize.settings_changed)
    plug_ins.load_installed()
    bpy.types.TOPBAR_MT_file_import.append(importing.draw_import_item)
    lifecycle.register()


def unregister() -> None:
    lifecycle.unregister()
    bpy.types.TOPBAR_MT_file_import.remove(importing.draw_import_item)
    mocap_properties.style_listeners.remove(stylize.settings_changed)
    updates.listeners.remove(baking.settings_changed)
    puppets_properties.cutout_listeners.remove(matte.settings_changed)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
