"""Joins the layers of a piece of artwork into one character."""

from dataclasses import dataclass

import numpy as np

from .document import ArtLayer, LayeredArt
from .hierarchy import LayerTree
from .regions import fills_canvas
from .silhouettes import LayerShape, working_step

_PLAIN_SPREAD = 12  # levels of 255 from a plain background's own colour


@dataclass(frozen=True)
class Piece:
    """A layer, and where it hangs."""

    layer: ArtLayer
    parent: int | None  # an index into the character's pieces, or None for the root
    pin: complex  # a pixel of the canvas, as x + iy


def assemble(art: LayeredArt) -> list[Piece]:
    """Return the pieces of a character from back to front, without any plain background."""
    backgrounds = [layer for layer in art.layers if fills_canvas(layer, art.size)]
    figure = [layer for layer in art.layers if layer not in backgrounds]
    layers = [layer for layer in art.layers if layer in figure or not _is_plain(layer)]
    if not any(layer.is_visible for layer in layers):
        layers = list(art.layers)
    if not any(layer.is_visible for layer in figure):
        figure = layers
    if not layers:
        return []
    step = working_step(figure)
    tree = LayerTree(figure, [LayerShape(layer, step) for layer in figure])
    places = {layer: index for index, layer in enumerate(layers)}
    pieces = {}
    for index, parent in tree.parents.items():
        pin = tree.pins[index] * step + (step - 1) * (0.5 + 0.5j)
        pieces[figure[index]] = Piece(figure[index], None if parent is None else places[figure[parent]], pin)
    # Everything overlaps scenery, so it takes no part in the tree, and hangs from the root.
    root = next(places[layer] for layer, piece in pieces.items() if piece.parent is None)
    middle = complex(art.size[0] - 1, art.size[1] - 1) / 2
    return [pieces.get(layer) or Piece(layer, root, middle) for layer in layers]


def _is_plain(layer: ArtLayer) -> bool:
    """Return whether a layer is of one colour, but for the grain of paper."""
    step = max(1, min(layer.pixels.shape[:2]) // 500)
    colours = layer.pixels[::step, ::step, :3].reshape(-1, 3)
    differences = np.abs(colours - np.median(colours, axis=0)).max(axis=1)
    return bool((differences > _PLAIN_SPREAD).mean() < 0.0005)
