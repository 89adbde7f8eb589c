"""The pictures of a face's mouths and eyes, for the objects that show them. Importing this loads OpenCV."""

from typing import NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.builder import art, masks
from ....vision.face import mouth_cells, stock_mouths
from ....vision.face.own_mouths import cell_in
from ....vision.face.retouching import cut_out_eye
from ....vision.face_records import FeatureKind, Mood, MouthStyle
from ....vision.images import decode
from ...film.sprites import Eye, Mouth
from ...sound.mouth_shapes import STAND_INS
from ..core.images import image_bytes
from ..puppets.face_settings import features_of, mouth_piece
from ..puppets.skins import placed_art

_THICKEST_LID = 0.5  # of half an eye's width


class FeaturePicture(NamedTuple):
    """What one object of a face shows."""

    name: str
    pixels: Array  # BGRA
    corners: Array  # as x + iz in halves of the feature's width, anticlockwise from bottom left


def picture_of(obj: bpy.types.Object, sprite: Mouth | Eye) -> FeaturePicture:
    """Return the picture of one mouth shape, or of one eye, of a piece."""
    if isinstance(sprite, Mouth):
        return _cropped(f"{obj.name} Mouth {sprite.shape}", _mouth(obj, sprite.shape, Mood(sprite.mood)))
    eye = features_of(obj)[sprite.index]
    if sprite.is_shut:
        style = MouthStyle((mouth_piece(obj) or obj).video_puppetry.mouth_style)
        stroke = min(2 * eye.stroke / abs(eye.span), _THICKEST_LID)
        pen = stock_mouths.Pen(MouthStyle.CLEAN if style == MouthStyle.OWN else style, eye.ink, stroke)
        return _cropped(f"{obj.name} Eyelid", stock_mouths.shut_eye(pen))
    placed = placed_art(obj)
    cut = cut_out_eye(placed.pixels, eye.mapped(placed.pixel))
    if cut is None:
        raise PuppetryError(f'An eye of "{obj.name}" is not on its art any more. Press Make It Talk again')
    pixels, window = cut
    corners = (placed.local(art.corners_of(window)) - eye.centre) / (eye.span / 2)
    return FeaturePicture(f"{obj.name} Eye", pixels, corners)


def _mouth(obj: bpy.types.Object, shape: str, mood: Mood) -> Array:
    """Return the cell of one of a piece's mouths."""
    settings = obj.video_puppetry
    if settings.mouth_style == MouthStyle.OWN:
        return _own_mouth(obj, shape, mood)
    mouth = next(feature for feature in features_of(obj) if feature.kind == FeatureKind.MOUTH)
    ink = [round(255 * channel) for channel in reversed(settings.mouth_color[:])]
    stroke = 2 * mouth.stroke / abs(mouth.span) / settings.mouth_size
    return stock_mouths.stock_mouth(
        shape, mood, stock_mouths.fitted_pen(MouthStyle(settings.mouth_style), ink, stroke)
    )


def _own_mouth(obj: bpy.types.Object, shape: str, mood: Mood) -> Array:
    """Return the user's drawing of a shape, or the nearest that there is, in that mood if it was drawn."""
    image = obj.video_puppetry.own_mouths
    if image is None:
        raise PuppetryError(f'"{obj.name}" has no mouths of your own yet. Press Load Mouths under Face')
    atlas = decode(image_bytes(image))
    stand_ins = STAND_INS.get(shape, "") + "XA"
    cells = (cell_in(atlas, one, letter) for one in (mood, *Mood) for letter in stand_ins)
    return next(cell for cell in cells if cell[..., 3].any())


def _cropped(name: str, cell: Array) -> FeaturePicture:
    window = masks.window_round(np.ascontiguousarray(cell[..., 3]), 0.06)
    return FeaturePicture(name, cell[window], mouth_cells.corners_in_units(window))
