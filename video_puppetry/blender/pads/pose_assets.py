"""Blender's pose library: the pose assets of this file and of the user's asset libraries."""

from contextlib import suppress
from pathlib import Path

import bpy

from ....common.errors import PuppetryError
from ...pads.pose_blending import Values
from ..core.pose_values import pose_asset_values


def pose_assets() -> list[tuple[str, str]]:
    """Return each pose asset's name and the path of its file, which is "" for the open file."""
    assets = [(action.name, "") for action in bpy.data.actions if action.asset_data]
    for library in bpy.context.preferences.filepaths.asset_libraries:
        if not library.path:
            continue
        folder = Path(bpy.path.abspath(library.path))
        for path in sorted(folder.rglob("*.blend")):
            with (
                suppress(OSError, ValueError),  # it may be damaged, or be this file
                bpy.data.temp_data() as data,
                data.libraries.load(str(path), assets_only=True) as (available, _),
            ):
                assets += [(name, str(path)) for name in available.actions]
    return assets


def read_asset(name: str, path: str, idle: Values) -> dict[str, list[float]]:
    """Return a pose asset's values, by data path. Nothing of another file stays in the open one."""
    if not path:
        if name not in bpy.data.actions:
            raise PuppetryError(f'There is no pose "{name}" in this file')
        return pose_asset_values(bpy.data.actions[name], idle)
    with bpy.data.temp_data() as data:
        with data.libraries.load(bpy.path.abspath(path)) as (available, loaded):
            loaded.actions = [name] if name in available.actions else []
        if not loaded.actions:
            raise PuppetryError(f'There is no pose "{name}" in {path}')
        return pose_asset_values(loaded.actions[0], idle)
