"""Reading the mouth and eyes that are marked on a puppet, and their settings."""

import cmath
from dataclasses import replace

import bpy

from ....vision.face_records import Feature, FeatureKind, Mood, features_from_text
from ...film.scene_data import TalkingFace
from .cast import mount_of
from .joints import family_of, root_of

# The properties that the piece with the mouth holds for its figure.
SETTINGS = (
    "own_mouths",
    "mouth_style",
    "mood",
    "mouth_size",
    "mouth_offset",
    "mouth_turn",
    "mouth_color",
    "blinks",
    "nod",
)


def features_of(obj: bpy.types.Object) -> list[Feature]:
    """Return the features that are marked on a piece, in its own space."""
    return [feature.mapped(mount_of(obj).local) for feature in features_from_text(obj.video_puppetry.face)]


def has_mouth(obj: bpy.types.Object) -> bool:
    """Return whether a piece has its figure's mouth."""
    return any(feature.kind == FeatureKind.MOUTH for feature in features_from_text(obj.video_puppetry.face))


def mouth_piece(obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the piece with the mouth in the figure that a piece belongs to, or None if it does not talk."""
    return next(filter(has_mouth, [obj, *family_of(root_of(obj))]), None)


def face_of(obj: bpy.types.Object) -> TalkingFace | None:
    """Return a piece's face as the film takes it, with the mouth where the user has moved it."""
    settings = obj.video_puppetry
    if not settings.face:
        return None
    features = [
        replace(
            feature,
            centre=feature.centre + feature.span * complex(*settings.mouth_offset),
            span=feature.span * cmath.rect(settings.mouth_size, settings.mouth_turn),
        )
        if feature.kind == FeatureKind.MOUTH
        else feature
        for feature in features_of(obj)
    ]
    return TalkingFace(features, Mood(settings.mood), settings.blinks, settings.nod)
