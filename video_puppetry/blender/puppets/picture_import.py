"""Making puppets of picture files. Importing this loads OpenCV."""

from pathlib import Path

import bpy

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.builder.build import build
from ....vision.images import decode, list_images, on_white, read_image
from ...live.ui_state import ActivityView, Request
from ..core import images, viewport
from ..core.activity import Activity, Steps
from . import cast
from .cutouts import add_cutout


def _empty_table(scene: bpy.types.Scene) -> Array | None:
    table = scene.video_puppetry.table
    try:
        return on_white(decode(images.image_bytes(table))) if table else None
    except ValueError as error:
        raise PuppetryError(
            f'The empty table\'s picture "{table.name}" cannot be read. Clear it, or take another'
        ) from error


def add_picture(activity: Activity, path: Path, name: str, known_as: str) -> str:
    """Returns what to tell the user."""
    obj = add_cutout(activity.scene, name, build(read_image(path), _empty_table(activity.scene), known_as))
    activity.changed_file = True
    viewport.reveal_puppets(bpy.context.screen)
    return f'Added "{obj.name}". {obj.video_puppetry.warning}'.strip()


def add_pictures(activity: Activity, paths: list[Path]) -> Steps:
    """One bad picture does not stop the others."""
    paths = [picture for path in paths for picture in (list_images(path) if path.is_dir() else [path])]
    faults = []
    added = 0
    before = set(cast.puppets_of(activity.scene))
    for index, path in enumerate(paths):
        activity.show(ActivityView(f"Cutting out {path.name}", progress=index / len(paths)))
        yield
        if activity.asked(Request.STOP):
            break
        try:
            message = add_picture(activity, path, path.stem, path.name)
        except PuppetryError as error:
            faults.append(str(error))
        else:
            added += 1
            activity.outcome = message if added == 1 else f"Added {added} puppets"
    cast.match_scales([obj for key, obj in cast.puppets_of(activity.scene).items() if key not in before])
    if faults:
        raise PuppetryError("\n".join(faults))
