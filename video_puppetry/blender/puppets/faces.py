"""Giving a figure a face that talks, and taking it away. Importing this loads OpenCV."""

from collections.abc import Mapping, Sequence
from functools import partial

import bpy
import numpy as np

from ....vision.face.marking import MarkedFace
from ....vision.face.retouching import painted_out
from ....vision.face_records import Feature, FeatureKind, features_as_text
from ....vision.images import encode_png
from ..core import updates
from ..core.images import store_image
from ..core.linked_data import make_editable
from . import cast, joints
from .cutouts import drop_image, set_thumbnails
from .face_settings import SETTINGS, features_of, mouth_piece
from .skins import placed_art


def give_face(
    scene: bpy.types.Scene, obj: bpy.types.Object, face: MarkedFace, by_piece: Mapping[str, Sequence[Feature]]
) -> None:
    """Make a marked face the one that a piece's figure talks with. It keeps an earlier face's settings."""
    puppets = cast.puppets_of(scene)
    features = {puppets[key]: marked for key, marked in by_piece.items() if key in puppets}
    old_piece = mouth_piece(obj)
    with updates.suspend_baking():
        set_features(
            {piece: [] for piece in joints.back_to_front(obj) if piece.video_puppetry.face} | features
        )
        piece = mouth_piece(obj)
        if piece is None:
            return
        settings = piece.video_puppetry
        if old_piece is None:
            settings.mouth_style = face.style
            settings.mood = face.mood
        else:
            _copy_settings(old_piece, piece)
        settings.mouth_color = np.array(face.features[0].ink[::-1]) / 255
        settings.mouth_size = 1
        settings.mouth_offset = 0, 0
        settings.mouth_turn = 0


def remove_face(obj: bpy.types.Object) -> None:
    """Give a piece's figure its drawn mouth and eyes back."""
    set_features({piece: [] for piece in joints.back_to_front(obj) if piece.video_puppetry.face})


def move_features(
    obj: bpy.types.Object, features: Sequence[Feature], pieces: Sequence[bpy.types.Object]
) -> None:
    """Mark each of the features that a puppet had on the piece, cut from it, that it lies on now."""
    by_piece: dict[bpy.types.Object, list[Feature]] = {}
    for feature, piece in zip(features, pieces, strict=True):
        by_piece.setdefault(piece, []).append(feature.mapped(partial(joints.between_pieces, obj, piece)))
        if feature.kind == FeatureKind.MOUTH:
            _copy_settings(obj, piece)
    set_features(by_piece)


def _copy_settings(source: bpy.types.Object, target: bpy.types.Object) -> None:
    """Give one piece the settings of another's mouth."""
    for name in SETTINGS:
        setattr(target.video_puppetry, name, getattr(source.video_puppetry, name))


def set_features(features: Mapping[bpy.types.Object, Sequence[Feature]]) -> None:
    """Replace the features of some pieces, each in its own space, and paint them out of the art."""
    for obj in features:
        make_editable(obj)
    for obj, marked in features.items():
        drawn = encode_png(placed_art(obj).pixels)
        obj.video_puppetry.face = features_as_text([one.mapped(cast.mount_of(obj).pixel) for one in marked])
        if marked:
            paint_out(obj, drawn)
        else:
            drop_image(obj, "drawn_art")
            cast.show_picture(obj, drawn)
        set_thumbnails(obj, placed_art(obj).pixels)


def paint_out(obj: bpy.types.Object, png: bytes) -> None:
    """Keep a picture as a puppet's drawn art, and show it without its features."""
    store_image(obj.video_puppetry, "drawn_art", f".{obj.name} drawn", png)
    art = placed_art(obj)
    features = [feature.mapped(art.pixel) for feature in features_of(obj)]
    cast.show_picture(obj, encode_png(painted_out(art.pixels, features)))
