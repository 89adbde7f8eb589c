"""Blender's pose library: the pose assets of this file and of the user's asset libraries."""

from contextlib import suppress
from pathlib import Path

import bpy

from ....common.errors import PuppetryError
from ...pads.pose_blending import Values
from ..core.pose_values import values_in


def pose_assets() -> list[tuple[str, str]]:
    """Each one's name and file, which is empty for this one."""
    found = [(action.name, "") for action in bpy.data.actions if action.asset_data]
    for library in bpy.context.preferences.filepaths.asset_libraries:
        for path in sorted(Path(bpy.path.abspath(library.path)).rglob("*.blend")) if library.path else ():
            with (
                suppress(OSError, ValueError),  # it may be damaged, or be this file
                bpy.data.temp_data() as data,
                data.libraries.load(str(path), assets_only=True) as (listed, _),
            ):
                found += [(name, str(path)) for name in listed.actions]
    return found


def read_asset(name: str, path: str, idle: Values) -> dict[str, list[float]]:
    """Nothing of another file stays in this one."""
    if not path:
        if name not in bpy.data.actions:
            raise PuppetryError(f'There is no pose "{name}" in this file')
        return values_in(bpy.data.actions[name], idle)
    with bpy.data.temp_data() as data:
        with data.libraries.load(bpy.path.abspath(path)) as (listed, loaded):
            loaded.actions = [name] if name in listed.actions else []
        if not loaded.actions:
            raise PuppetryError(f'There is no pose "{name}" in {path}')
        return values_in(loaded.actions[0], idle)
