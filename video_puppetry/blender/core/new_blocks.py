"""Leaving nothing half made when work fails."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

# The kinds of data-block that the add-on makes.
_KINDS = ("objects", "meshes", "armatures", "materials", "images", "actions", "collections", "sounds")


def _blocks() -> Iterator[bpy.types.ID]:
    return (block for kind in _KINDS for block in getattr(bpy.data, kind))


@contextmanager
def removed_on_failure() -> Iterator[None]:
    """Remove the data-blocks that some work has made, if it fails or is cancelled."""
    old_uids = {block.session_uid for block in _blocks()}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for block in _blocks() if block.session_uid not in old_uids])
        raise
