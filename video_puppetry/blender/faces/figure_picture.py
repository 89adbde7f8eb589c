"""A jointed figure as one picture, on which its face is marked. Importing this loads OpenCV."""

from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ....common.arrays import Array
from ....vision.face.affine import AffineMap
from ....vision.face.marking import MarkedFace
from ....vision.face.retouching import area_of
from ....vision.face_records import Feature, FeatureKind
from ....vision.layers.document import ArtLayer, LayeredArt
from ..puppets import joints
from ..puppets.rest_transforms import rest_of
from ..puppets.skins import PlacedArt, placed_art

_LARGEST_FIGURE = 1200  # pixels, at which a face is marked
_LEAST_SHARE = 0.06  # of a feature's strokes, for a piece to count as holding part of it
_PART_KINDS = {FeatureKind.MOUTH: FeatureKind.IN_MOUTH, FeatureKind.EYE: FeatureKind.IN_EYE}


class FigurePicture:
    """The pieces of a figure at rest, flattened into one BGRA picture. It holds no Blender data."""

    def __init__(self, obj: bpy.types.Object) -> None:
        root = joints.root_of(obj)
        pieces = [piece for piece in joints.back_to_front(obj) if piece == root or _is_shown(piece)]
        arts = {piece.video_puppetry.id: placed_art(piece) for piece in pieces}
        # In the root's own space, so that a mirrored or squashed figure is marked as it was drawn.
        self._to_root = {
            piece.video_puppetry.id: AffineMap.of(partial(joints.between_pieces, piece, root))
            for piece in pieces
        }
        corners = np.concatenate([self._to_root[key](np.array(art.corners)) for key, art in arts.items()])
        size = complex(np.ptp(corners.real), np.ptp(corners.imag))
        step = max(abs(arts[root.video_puppetry.id].across), max(size.real, size.imag) / _LARGEST_FIGURE)
        shape = max(1, round(size.imag / step)), max(1, round(size.real / step))
        top_left = complex(corners.real.min(), corners.imag.max())
        self._placed = PlacedArt(np.empty(shape), top_left, step, -1j * step)
        self._layers = {key: self._warped(key, art, shape) for key, art in arts.items()}
        layers = tuple(ArtLayer(key, pixels, 0, 0) for key, pixels in self._layers.items())
        self.pixels = LayeredArt(shape[::-1], layers).flattened()

    def _warped(self, key: str, art: PlacedArt, shape: tuple[int, int]) -> Array:
        """Return a piece's art at its place in the whole picture."""
        to_figure = AffineMap.of(
            lambda pixel: self._placed.pixel(complex(self._to_root[key](art.local(pixel))))
        )
        return to_figure.warped(art.pixels, shape)

    def features_by_piece(self, face: MarkedFace) -> dict[str, list[Feature]]:
        """Return a marked face's features by the id of each piece that they are drawn on, in its space."""
        owners = np.full(self.pixels.shape[:2], -1)
        for index, pixels in enumerate(self._layers.values()):
            owners[pixels[..., 3] > 100] = index
        keys = list(self._layers)
        by_piece: dict[str, list[Feature]] = {}
        for mark, feature in zip(face.marks, face.features, strict=True):
            disc = feature.centre + feature.span / 4 * np.exp(2j * np.pi * np.arange(8) / 8)
            strokes = (
                mark.ink.strokes if mark.ink else area_of(self.pixels, replace(feature, outline=tuple(disc)))
            )
            counts = np.bincount(owners[(strokes > 0) & (owners >= 0)], minlength=len(keys))
            holders = [index for index, count in enumerate(counts) if count > _LEAST_SHARE * counts.sum()]
            holders = holders or [0]
            main = holders[0] if feature.is_eye else holders[-1]  # a lid stays when the pupil slides
            for index in holders:
                kind = feature.kind if index == main else _PART_KINDS[feature.kind]
                local = feature.mapped(self._placed.local).mapped(self._to_root[keys[index]].inverse)
                by_piece.setdefault(keys[index], []).append(replace(local, kind=kind))
        return by_piece


def _is_shown(piece: bpy.types.Object) -> bool:
    return piece.video_puppetry.role != "HIDDEN" and rest_of(piece).visible
