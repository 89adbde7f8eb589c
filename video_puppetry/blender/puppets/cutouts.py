"""Storing the puppet builder's arrays on a puppet's object, and reading them. Importing this loads OpenCV."""

import base64

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.builder import art, checks, masks
from ....vision.builder.build import BuiltPuppet, Shape, cut_matte
from ....vision.images import decode_cutout, decode_mask, encode_photo, encode_png
from ....vision.records import Cutout
from ...film.stage_space import STAGE_SIZE, Mount
from ..core import updates
from ..core.images import image_bytes, release_image, set_preview, store_image
from ..core.new_blocks import removed_on_failure
from . import cast

LARGEST_PUPPET = 0.3  # of the stage, at scale 1
_FEWEST_MATTE_PIXELS = 16
_REPAIR_MARGIN = 1.5  # pixels
_PREVIEW_PIXELS = 192
_ICON_PIXELS = 32


@removed_on_failure()
def add_cutout(scene: bpy.types.Scene, name: str, built: BuiltPuppet) -> bpy.types.Object:
    """Add a puppet to the cast from a cutout that has just been built."""
    cutout = built.cutout
    # As large as it was on the table, unless it filled the picture, as a scan does.
    as_photographed = STAGE_SIZE / max(built.picture_shape) / built.from_picture[0]
    largest = LARGEST_PUPPET * STAGE_SIZE / masks.longest_side(cutout.matte)
    pixel_size = min(as_photographed, largest)  # metres
    pivot, _ = masks.centre_and_radius(cutout.matte)
    obj = cast.new_puppet(scene, name, Mount(pivot, pixel_size))
    puppet = obj.video_puppetry
    gain, shift = built.from_picture
    height, width = built.picture_shape
    picture_centre = gain * complex(width - 1, height - 1) / 2 + shift
    puppet.sheet = *puppet.pivot, picture_centre.real, picture_centre.imag, gain * max(width, height)
    puppet.sheet_pixels = (width, height) if built.has_alpha else (0, 0)
    # There is no photo yet, so these do not set off a new cut.
    puppet.shape = built.shape.value
    puppet.white_balance = built.shape == Shape.DRAWING
    store_image(puppet, "photo", f".{obj.name} photo", encode_photo(cutout.photo))
    store_image(puppet, "paper", f".{obj.name} paper", encode_png(cutout.paper))
    _store_matte(obj, cutout)
    return obj


def load_cutout(obj: bpy.types.Object) -> Cutout:
    """Decode the photo and the mattes that are stored on a puppet."""
    return decode_cutout(**cast.tracked_pictures(obj))


def cut_again(obj: bpy.types.Object) -> None:
    """Cut a puppet's matte again from its settings. What was clicked or painted stays as it is."""
    puppet = obj.video_puppetry
    old = load_cutout(obj)
    matte = cut_matte(old.photo, old.paper, Shape(puppet.shape), puppet.threshold)
    if puppet.repairs:
        is_repaired = decode_mask(image_bytes(puppet.repairs)) > 0
        matte = np.where(is_repaired, old.matte, matte)
    _store_matte(obj, Cutout(old.photo, old.paper, matte))


def repair_matte(obj: bpy.types.Object, matte: Array) -> None:
    """Store a matte that the user has edited, and mark what changed so that `cut_again` keeps it."""
    puppet = obj.video_puppetry
    old = load_cutout(obj)
    repaired = 255 * masks.grow(masks.mask_of(matte != old.matte), _REPAIR_MARGIN)
    if puppet.repairs:
        repaired |= decode_mask(image_bytes(puppet.repairs))
    _store_matte(obj, Cutout(old.photo, old.paper, matte))
    store_image(puppet, "repairs", f".{obj.name} repairs", encode_png(repaired))


def drop_image(obj: bpy.types.Object, slot: str) -> None:
    """Clear one of a puppet's image properties, and remove the image if nothing else uses it."""
    image = getattr(obj.video_puppetry, slot)
    if image is not None:
        setattr(obj.video_puppetry, slot, None)
        release_image(image)


def use_display_art(obj: bpy.types.Object, built: BuiltPuppet) -> bool:
    """Show another picture in place of a puppet's photo.

    Return whether it was recognised as the same drawing, and so lined up exactly.
    """
    gain, shift, recognised = checks.line_up(built.cutout, load_cutout(obj))
    picture, corners = art.display_art(built.cutout, built.shape == Shape.DRAWING)
    _show(obj, picture, gain * corners + shift)
    obj.video_puppetry.has_display_art = True
    return recognised


def _store_matte(obj: bpy.types.Object, cutout: Cutout) -> None:
    """Store a cutout's matte on a puppet, and update the art and the warning that follow from it."""
    if np.count_nonzero(cutout.matte > 127) < _FEWEST_MATTE_PIXELS:
        if obj.video_puppetry.matte is None:
            raise PuppetryError(f'Too little of "{obj.name}" is solid to make a puppet of it')
        raise PuppetryError(f'That would leave nothing of "{obj.name}", so its matte was not changed')
    puppet = obj.video_puppetry
    store_image(puppet, "matte", f".{obj.name} matte", encode_png(cutout.matte))
    if not puppet.has_display_art:
        _show(obj, *art.display_art(cutout, puppet.white_balance))
    _update_warning(obj, cutout)


def _update_warning(obj: bpy.types.Object, cutout: Cutout) -> None:
    """Store a puppet's signature, and why it may not track well, such as a likeness to another puppet."""
    puppet = obj.video_puppetry
    others = {
        other.name: other
        for scene in obj.users_scene
        for other in cast.puppets_of(scene).values()
        if other != obj and other.video_puppetry.matte
    }
    signatures = {name: base64.b64decode(other.video_puppetry.signature) for name, other in others.items()}
    puppet.signature = base64.b64encode(checks.signature(cutout)).decode()
    puppet.warning = checks.warning_for(cutout, signatures, lambda name: load_cutout(others[name]))


def _show(obj: bpy.types.Object, picture: Array, corners: Array) -> None:
    """Make a BGRA picture a puppet's art and its thumbnails. `corners` are as `cast.show_art` takes them."""
    image = cast.show_art(obj, encode_png(picture), corners, art.outline(picture, corners))
    set_preview(image, art.thumbnail(picture, _PREVIEW_PIXELS), art.thumbnail(picture, _ICON_PIXELS))
    if obj.children or obj.animation_data:  # its shadow and its feet follow its shape
        updates.changed(obj.video_puppetry)
