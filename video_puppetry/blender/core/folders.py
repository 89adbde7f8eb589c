"""Where the add-on keeps its own files."""

from pathlib import Path

import bpy

ADDON = __package__.removesuffix(".video_puppetry.blender.core")  # the name of the add-on's top package


def user_folder(name: str) -> Path:
    """Return one of the add-on's folders among the user's Blender files. It is made if need be."""
    if ADDON.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(ADDON, path=name, create=True))
    return Path(bpy.utils.user_resource("DATAFILES", path=f"video_puppetry/{name}", create=True))
