"""Reads the layer stack of a PSD or PSB file, through psd-tools."""

from typing import Any, BinaryIO

import numpy as np
from psd_tools import PSDImage
from psd_tools.api.layers import AdjustmentLayer, FillLayer, ShapeLayer
from psd_tools.composite.paint import create_fill
from psd_tools.composite.vector import draw_vector_mask
from psd_tools.constants import BlendMode, ColorMode, Resource, Tag

from ...common.arrays import Array
from .colour import ColourConverter, linear_to_srgb, to_bytes
from .document import ArtLayer
from .limits import LayerBudget
from .regions import cropped
from .stack import LayerMask, LayerStack, StackItem

_MODES = {ColorMode.RGB: "RGB", ColorMode.CMYK: "CMYK", ColorMode.LAB: "LAB"}  # the others are grey
_CHANNELS = {"L": 1, "RGB": 3, "LAB": 3, "CMYK": 4}
_WHOLE_RANGE = (0, 65535)  # a Blend If slider that hides nothing


def read_photoshop(file: BinaryIO, budget: LayerBudget) -> LayerStack:
    """Return a file's stack. A file with no layers gives its picture as one."""
    reader = _PhotoshopReader(PSDImage.open(file), budget)
    document = reader.document
    if len(document):
        items = [reader.item(layer, 0) for layer in document]
        return LayerStack(document.size, items, reader.merged(), reader.warnings)
    picture = reader.merged()
    layer = None if picture is None else cropped(ArtLayer("Background", picture, 0, 0))
    return LayerStack(document.size, [StackItem("Background", layer)], None, reader.warnings)


class _PhotoshopReader:
    def __init__(self, document: PSDImage, budget: LayerBudget) -> None:
        budget.add_pixels(*document.size)
        self.document = document
        self.warnings: list[str] = []
        self._budget = budget
        self._converter = ColourConverter(self.warnings)
        if document.color_mode in (ColorMode.DUOTONE, ColorMode.MULTICHANNEL):
            self.warnings.append(f"The file is {document.color_mode.name.lower()}, and is shown in grey")
        if document.depth == 32:
            self.warnings.append("The file has 32 bits a channel, so its colours may differ")

    def merged(self) -> Array | None:
        """Return Photoshop's own picture of all the layers as BGRA, if it saved one."""
        if len(self.document) and not self.document.has_preview():
            return None
        colour = self.document.numpy("color")
        return self._bgra(colour, self.document.numpy("shape"))

    def item(self, layer: Any, depth: int) -> StackItem:
        """Return a layer or a group as an item of the stack."""
        self._budget.add_layer(depth)
        passes_through = layer.blend_mode == BlendMode.PASS_THROUGH
        item = StackItem(
            layer.name.rstrip("\0") or "Layer",
            is_visible=layer.visible,
            opacity=layer.opacity / 255 * layer.fill_opacity / 255,
            mode="normal" if passes_through else layer.blend_mode.name.lower().replace("_", " "),
            is_clipped=layer.clipping,
            passes_through=passes_through,
            losses=_losses(layer),
        )
        if layer.is_group():
            item.members = [self.item(member, depth + 1) for member in layer]
        elif not isinstance(layer, AdjustmentLayer):
            item.layer = self._layer(layer, item.name)
        if item.layer or item.members:
            item.masks = self._masks(layer)
        return item

    def _layer(self, layer: Any, name: str) -> ArtLayer | None:
        self._budget.add_pixels(*layer.size)
        if not layer.width or not layer.height:
            return None
        if layer.has_pixels():
            colour = layer.numpy("color")
            alpha = layer.numpy("shape")
        else:
            colour, alpha = create_fill(layer, layer.bbox)
        if colour is None:
            return None
        return cropped(ArtLayer(name, self._bgra(colour, alpha), layer.left, layer.top))

    def _bgra(self, colour: Array, alpha: Array | None) -> Array:
        mode = _MODES.get(self.document.color_mode, "L")
        profile = self.document.image_resources.get_data(Resource.ICC_PROFILE)
        if self.document.color_mode == ColorMode.INDEXED:
            mode = "RGB"
        colour = 1 - colour[..., :4] if mode == "CMYK" else colour[..., : _CHANNELS[mode]]
        if self.document.depth == 32:
            colour = linear_to_srgb(colour)
            profile = None
        bgr = self._converter.to_bgr(to_bytes(colour) if self.document.depth <= 8 else colour, mode, profile)
        return np.dstack([bgr, np.full(bgr.shape[:2], 255, np.uint8) if alpha is None else to_bytes(alpha)])

    def _masks(self, layer: Any) -> list[LayerMask]:
        masks = []
        mask = layer.mask
        settings = mask.parameters if mask is not None else None
        has_path = layer.has_vector_mask() and not layer.vector_mask.disabled
        # A shape's stored pixels are cut to its path already.
        is_cut = isinstance(layer, FillLayer | ShapeLayer) and layer.has_pixels()
        if has_path and not is_cut:
            box = self.document.viewbox if layer.is_group() else layer.bbox
            self._budget.add_pixels(box[2] - box[0], box[3] - box[1])
            path = LayerMask(to_bytes(draw_vector_mask(layer, box)[..., 0]), box[0], box[1], 0)
            masks.append(_thinned(path, settings and settings.vector_mask_density))
        if mask is None:
            return masks
        flags = mask.real_flags if mask.has_real() else mask.flags
        is_the_path = has_path and flags.user_mask_from_render and not mask.has_real()
        if not flags.mask_disabled and not is_the_path:
            self._budget.add_pixels(*mask.size)
            stored = layer.numpy("mask")
            values = np.zeros((0, 0), np.uint8) if stored is None else to_bytes(stored[..., 0])
            painted = LayerMask(values, mask.left, mask.top, mask.background_color)
            masks.append(_thinned(painted, settings and settings.user_mask_density))
        return masks


def _thinned(mask: LayerMask, density: int | None) -> LayerMask:
    """Return a mask that hides only as much as its density, of 255, lets it."""
    if density is None:
        return mask
    values = (255 - (255 - mask.values) * np.float32(density / 255)).round().astype(np.uint8)
    return LayerMask(values, mask.left, mask.top, round(255 - (255 - mask.outside) * density / 255))


def _losses(layer: Any) -> list[str]:
    """Return what Photoshop shows of a layer that is not in its stored pixels."""
    losses = []
    if isinstance(layer, AdjustmentLayer):
        losses.append("is an adjustment layer, and is left out. Merge it down to keep it")
    if layer.has_effects():
        losses.append("has layer effects, which are left out. Rasterize the layer style to keep them")
    if layer.has_stroke() and layer.stroke.enabled and not layer.has_pixels():
        losses.append("has a vector stroke, which is left out. Rasterize the layer to keep it")
    settings = layer.mask.parameters if layer.mask is not None else None
    if settings and (settings.user_mask_feather or settings.vector_mask_feather):
        losses.append("has a feathered mask, and is shown with a hard one. Apply the mask to keep that")
    ranges = layer._record.blending_ranges
    sliders = [
        *(ranges.composite_ranges or []),
        *(one for pair in ranges.channel_ranges or [] for one in pair),
    ]
    is_ranged = any(tuple(slider) != _WHOLE_RANGE for slider in sliders)
    if is_ranged or layer.tagged_blocks.get_data(Tag.KNOCKOUT_SETTING):
        losses.append("uses Blend If or Knockout, and is shown without. Merge it down to keep that")
    return losses
