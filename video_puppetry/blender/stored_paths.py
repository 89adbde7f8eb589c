"""Keeping the paths in the add-on's settings right when a file is saved elsewhere, or its folder is moved.

Blender does this only for paths of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ...common.names import is_utf8, readable
from ..live.runtime_state import StatePart, state_part
from .texture.properties import choices_of


@dataclass
class _PathsBeforeSave(StatePart):
    """What `prepare_for_save` changed: each property's owner, its name and its old value."""

    changes: list[tuple[Any, str, str]] = field(default_factory=list)


def _mocap_paths() -> Iterator[tuple[Any, str]]:
    """Yield the owner and the property's name of each library's and texture source's path."""
    for scene in bpy.data.scenes:
        if not scene.library:
            yield from ((folder, "name") for folder in scene.video_puppetry_search.folders)
    for obj in bpy.data.objects:
        if not obj.library and obj.is_property_set("video_puppetry_texture"):
            for layer in obj.video_puppetry_texture.layers:
                yield from ((source, "path") for source in layer.sources if source.path)


def _footage_paths() -> Iterator[tuple[Any, str]]:
    """Yield the owner and the property's name of each path of a video or a picture sequence."""
    for scene in bpy.data.scenes:
        if not scene.library:
            yield from ((scene.video_puppetry, name) for name in ("video", "sequence"))
            yield from ((scene.video_puppetry_search.real, name) for name in ("left", "right"))


def prepare_for_save(target: str) -> None:
    """Make relative paths start from the .blend that is about to be written, and note what lies beside it."""
    folder = Path(target).absolute().parent
    changes = state_part(_PathsBeforeSave).changes
    changes.clear()
    for owner, name in _mocap_paths():
        path = Path(bpy.path.abspath(getattr(owner, name)))
        owner.in_project = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
    if not bpy.data.filepath or folder == Path(bpy.data.filepath).parent:
        return
    for owner, name in (*_mocap_paths(), *_footage_paths()):
        stored = getattr(owner, name)
        if stored.startswith("//"):
            changes.append((owner, name, stored))
            _set_path(owner, name, _relative_to(folder, bpy.path.abspath(stored)))


def finish_save(target: str) -> None:
    """Put the paths back if the open file is still the old one, as after Save Copy or a failed save."""
    changes = state_part(_PathsBeforeSave).changes
    if Path(bpy.data.filepath) != Path(target).absolute():
        for change in changes:
            _set_path(*change)
    changes.clear()


def follow_moved_project() -> None:
    """Point to the mocap that was inside the project's folder, where that folder is now."""
    for owner, name in _mocap_paths() if bpy.data.filepath else ():
        path = Path(bpy.data.filepath).parent / owner.in_project
        has_moved = owner.in_project and path != Path(bpy.path.abspath(getattr(owner, name)))
        if has_moved and path.exists():
            _set_path(owner, name, str(path) if is_utf8(path) else f"//{owner.in_project}")


def _relative_to(folder: Path, path: str) -> str:
    """Return a path as Blender writes it from a folder. One on another Windows drive stays whole."""
    if Path(path).anchor != folder.anchor:
        return path
    return str(bpy.path.relpath(path, start=str(folder)))


def _set_path(owner: Any, name: str, path: str) -> None:
    """Set a path to the same file. A texture layer that was up to date stays so."""
    block = owner.id_data
    layers = block.video_puppetry_texture.layers if isinstance(block, bpy.types.Object) else ()
    up_to_date = [layer for layer in layers if layer.made_with == choices_of(layer)]
    setattr(owner, name, readable(path))
    for layer in up_to_date:
        layer.made_with = choices_of(layer)
