"""Making puppets of picture files. Importing this loads OpenCV."""

from pathlib import Path

import bpy

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.names import readable
from ....vision.builder.build import build
from ....vision.images import decode, list_images, on_white, read_image
from ...live.ui_state import ActivityView, Request
from ..core import images, viewport
from ..core.activity import Activity, Steps
from . import cast
from .cutouts import add_cutout


def _empty_table(scene: bpy.types.Scene) -> Array | None:
    """Return the scene's picture of the empty table as BGR, or None if it has none."""
    table = scene.video_puppetry.table
    try:
        return on_white(decode(images.image_bytes(table))) if table else None
    except ValueError as error:
        raise PuppetryError(
            f'The empty table\'s picture "{table.name}" cannot be read. Clear it, or take another'
        ) from error


def add_picture(activity: Activity, path: Path, name: str, known_as: str) -> str:
    """Add a puppet from a picture file, and return what to tell the user. Errors call the file `known_as`."""
    built = build(read_image(path), _empty_table(activity.scene), known_as)
    obj = add_cutout(activity.scene, name, built)
    activity.changed_file = True
    viewport.reveal_puppets(bpy.context.screen)
    return f'Added "{obj.name}". {obj.video_puppetry.warning}'.strip()


def add_pictures(activity: Activity, paths: list[Path]) -> Steps:
    """Add a puppet for each picture file, and for each picture in a folder.

    One bad picture does not stop the others: the problems are raised together at the end.
    """
    paths = [picture for path in paths for picture in (list_images(path) if path.is_dir() else [path])]
    problems = []
    added_count = 0
    old_ids = set(cast.puppets_of(activity.scene))
    for index, path in enumerate(paths):
        activity.show(ActivityView(f"Cutting out {path.name}", progress=index / len(paths)))
        yield
        if activity.asked(Request.STOP):
            break
        try:
            message = add_picture(activity, path, readable(path.stem), readable(path.name))
        except PuppetryError as error:
            problems.append(str(error))
        else:
            added_count += 1
            activity.outcome = message if added_count == 1 else f"Added {added_count} puppets"
    cast.match_scales(
        [obj for puppet_id, obj in cast.puppets_of(activity.scene).items() if puppet_id not in old_ids]
    )
    if problems:
        raise PuppetryError("\n".join(problems))
