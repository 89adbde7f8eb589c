"""Storing the puppet builder's arrays on a puppet's object, and reading them. Importing this loads OpenCV."""

import base64
from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array, Point
from ....common.errors import PuppetryError
from ....vision.builder import art, checks, masks
from ....vision.builder.build import BuiltPuppet, box_matte, cut_matte, find_puppets
from ....vision.builder.choosing import box_in
from ....vision.builder.doubts import doubt_about
from ....vision.builder.page import DEFAULT_THRESHOLD, Page
from ....vision.builder.sheets import Shape
from ....vision.images import decode_cutout, decode_mask, encode_photo, encode_png
from ....vision.records import Cutout
from ...film.stage_space import STAGE_SIZE, Mount
from ..core import updates
from ..core.images import image_bytes, release_image, set_preview, store_image
from ..core.linked_data import make_editable
from ..core.new_blocks import removed_on_failure
from . import cast

LARGEST_PUPPET = 0.3  # of the stage, at scale 1
_FEWEST_MATTE_PIXELS = 16
_REPAIR_MARGIN = 1.5  # pixels
_PREVIEW_PIXELS = 192
_ICON_PIXELS = 32


@removed_on_failure()
def add_cutout(
    scene: bpy.types.Scene,
    name: str,
    built: BuiltPuppet,
    mount: Mount | None = None,
    photo: bpy.types.Image | None = None,
) -> bpy.types.Object:
    """Add a puppet to the cast from a cutout that has just been built.

    `photo` is the cutout's photo, if another puppet has stored it already.
    """
    cutout = built.cutout
    gain, shift = built.from_picture
    height, width = built.picture_shape
    picture_side = gain * max(width, height)
    obj = cast.new_puppet(scene, name, mount or _usual_mount(cutout.matte, picture_side))
    puppet = obj.video_puppetry
    middle, _ = masks.centre_and_radius(cutout.matte)
    picture_centre = gain * complex(width - 1, height - 1) / 2 + shift
    puppet.sheet = middle.real, middle.imag, picture_centre.real, picture_centre.imag, picture_side
    puppet.sheet_pixels = (width, height) if built.has_alpha else (0, 0)
    if photo is None:
        data = encode_photo(cutout.photo) if cutout.original is None else encode_png(cutout.original)
        photo = store_image(puppet, "photo", f".{obj.name} photo", data)
    _store_cut(obj, built, photo)
    return obj


def _usual_mount(matte: Array, picture_side: float) -> Mount:
    """Return a mount that makes a puppet as large as it was on the table, unless it filled the picture."""
    largest = LARGEST_PUPPET * STAGE_SIZE / masks.longest_side(matte)
    return Mount(masks.centre_and_radius(matte)[0], min(STAGE_SIZE / picture_side, largest))


def _store_cut(obj: bpy.types.Object, built: BuiltPuppet, photo: bpy.types.Image) -> None:
    """Give a puppet the paper, matte and settings of a new cut of its photo."""
    puppet = obj.video_puppetry
    puppet.photo = None  # so that the settings do not set off another cut
    puppet.shape = built.shape.value
    puppet.threshold = DEFAULT_THRESHOLD
    puppet.white_balance = built.white_balance
    puppet.remove_ruling = built.shape == Shape.DRAWING
    puppet.photo = photo
    store_image(puppet, "paper", f".{obj.name} paper", encode_png(built.cutout.paper))
    drop_image(obj, "area")
    if built.area is not None:
        store_image(puppet, "area", f".{obj.name} area", encode_png(built.area))
    _store_matte(obj, built.cutout, built.page if puppet.remove_ruling else page_of(obj, built.cutout))
    puppet.doubt = built.doubt


def load_cutout(obj: bpy.types.Object) -> Cutout:
    """Decode the photo and the mattes that are stored on a puppet."""
    return decode_cutout(**cast.tracked_pictures(obj))


def page_of(obj: bpy.types.Object, cutout: Cutout) -> Page:
    """Return the sheet in a puppet's photo, as its settings have it."""
    return Page(cutout.photo, cutout.paper, obj.video_puppetry.threshold, obj.video_puppetry.remove_ruling)


def cut_again(obj: bpy.types.Object) -> None:
    """Cut a puppet's matte again from its settings. What was clicked or painted stays as it is."""
    puppet = obj.video_puppetry
    old = load_cutout(obj)
    page = page_of(obj, old)
    area = decode_mask(image_bytes(puppet.area)) if puppet.area else None
    matte = cut_matte(page, Shape(puppet.shape), area)
    if puppet.repairs:
        is_repaired = decode_mask(image_bytes(puppet.repairs)) > 0
        matte = np.where(is_repaired, old.matte, matte)
    _store_matte(obj, replace(old, matte=matte), page)
    puppet.doubt = ""
    if puppet.shape == Shape.DRAWING and not puppet.repairs:
        within = page.inside if area is None else page.reduced(area)
        puppet.doubt = doubt_about(page, page.reduced(matte), np.zeros_like(within), within)


def cut_in_box(obj: bpy.types.Object, corner: Point, opposite: Point) -> None:
    """Cut a puppet afresh from what a box holds in its photo. The corners are fractions of the photo."""
    puppet = obj.video_puppetry
    old = load_cutout(obj)
    box = box_in(old.photo, corner, opposite)
    if old.original is None:
        built = find_puppets(old.photo, name=f'the photo of "{obj.name}"', box=box, keeps_size=True)[0]
    else:
        area = box_matte(box, old.photo, f'the picture of "{obj.name}"')
        cutout = replace(old, matte=np.minimum(old.paper, area))
        built = BuiltPuppet(cutout, Shape.PAPER, area.shape, page_of(obj, old), 1, area=area)
    _require_solid(obj, built.cutout.matte)
    make_editable(obj)
    if not (obj.parent or obj.children):  # it may be another drawing now, so it is centred and sized anew
        mount = _usual_mount(built.cutout.matte, puppet.sheet[4])
        puppet.pivot = puppet.sheet[:2] = mount.pivot.real, mount.pivot.imag
        puppet.pixel_size = mount.pixel_size
    puppet.has_display_art = False
    drop_image(obj, "repairs")
    _store_cut(obj, built, puppet.photo)


def repair_matte(obj: bpy.types.Object, matte: Array) -> None:
    """Store a matte that the user has edited, and mark what changed so that `cut_again` keeps it."""
    puppet = obj.video_puppetry
    old = load_cutout(obj)
    repaired = 255 * masks.grow(masks.mask_of(matte != old.matte), _REPAIR_MARGIN)
    if puppet.repairs:
        repaired |= decode_mask(image_bytes(puppet.repairs))
    _store_matte(obj, replace(old, matte=matte), page_of(obj, old))
    store_image(puppet, "repairs", f".{obj.name} repairs", encode_png(repaired))
    puppet.doubt = ""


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
    photo, corner = load_cutout(obj).cropped()
    gain, shift, recognised = checks.line_up(built.cutout, photo)
    picture, corners = art.display_art(built.cutout, built.page, built.white_balance)
    show_display_art(obj, picture, gain * corners + shift + complex(*corner))
    return recognised


def show_display_art(obj: bpy.types.Object, picture: Array, corners: Array) -> None:
    """Show a BGRA picture that is not made from a puppet's photo. `corners` are pixels of the photo."""
    _show(obj, picture, corners)
    obj.video_puppetry.has_display_art = True


def _require_solid(obj: bpy.types.Object, matte: Array) -> None:
    if np.count_nonzero(matte > 127) >= _FEWEST_MATTE_PIXELS:
        return
    if obj.video_puppetry.matte is None:
        raise PuppetryError(f'Too little of "{obj.name}" is solid to make a puppet of it')
    raise PuppetryError(f'That would leave nothing of "{obj.name}", so its matte was not changed')


def _store_matte(obj: bpy.types.Object, cutout: Cutout, page: Page) -> None:
    """Store a cutout's matte on a puppet, and update the art and the warning that follow from it."""
    _require_solid(obj, cutout.matte)
    puppet = obj.video_puppetry
    store_image(puppet, "matte", f".{obj.name} matte", encode_png(cutout.matte))
    if not puppet.has_display_art:
        _show(obj, *art.display_art(cutout, page, puppet.white_balance))
    _update_warning(obj, cutout.cropped()[0])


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
    puppet.warning = checks.warning_for(
        cutout, signatures, lambda name: load_cutout(others[name]).cropped()[0]
    )


def _show(obj: bpy.types.Object, picture: Array, corners: Array) -> None:
    """Make a BGRA picture a puppet's art and its thumbnails. `corners` are as `cast.show_art` takes them."""
    cast.show_art(obj, encode_png(picture), corners, art.outline(picture, corners))
    set_thumbnails(obj, picture)
    if obj.children or obj.animation_data:  # its shadow and its feet follow its shape
        updates.changed(obj.video_puppetry)


def set_thumbnails(obj: bpy.types.Object, picture: Array) -> None:
    """Make the thumbnails that the panels show of a puppet, from its BGRA art."""
    previews = art.thumbnail(picture, _PREVIEW_PIXELS), art.thumbnail(picture, _ICON_PIXELS)
    set_preview(cast.drawn_image(obj), *previews)
