"""The records of layered artwork, whichever program saved it."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array, Size


@dataclass(frozen=True, eq=False)
class ArtLayer:
    """One layer as the paint program shows it, with its opacity, masks and clipped layers applied."""

    name: str
    pixels: Array  # 8-bit BGRA with straight alpha, cropped to what is not transparent
    left: int
    top: int
    groups: tuple[int, ...] = ()  # indices into the art's group_names, outermost first
    is_visible: bool = True


@dataclass(frozen=True, eq=False)
class LayeredArt:
    """A canvas and its layers, from back to front. A layer may reach beyond the canvas."""

    size: Size
    layers: tuple[ArtLayer, ...]
    group_names: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # what will not look as it does in the paint program

    def flattened(self) -> Array:
        """Return the canvas with the visible layers on it, as BGRA."""
        width, height = self.size
        canvas = np.zeros((height, width, 4), np.uint8)
        for layer in self.layers:
            left = max(layer.left, 0)
            top = max(layer.top, 0)
            under = canvas[top : max(0, layer.top + len(layer.pixels))]
            under = under[:, left : max(0, layer.left + layer.pixels.shape[1])]
            if layer.is_visible and under.size:
                over = layer.pixels[top - layer.top :, left - layer.left :][: len(under), : under.shape[1]]
                share = over[..., 3:] / np.float32(255)
                kept = under[..., 3:] / np.float32(255) * (1 - share)
                colour = (over[..., :3] * share + under[..., :3] * kept) / np.maximum(share + kept, 1e-6)
                under[...] = np.dstack([colour, (share + kept) * 255]).round()
        return canvas
