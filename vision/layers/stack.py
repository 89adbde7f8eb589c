"""Turns a paint program's layer stack into plain layers, which need only be laid over one another."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...common.arrays import Array, Size
from .blending import BLEND_MODES, paint
from .document import ArtLayer, LayeredArt
from .regions import alpha_at, boxes_meet, coverage, cropped, fade, fills_canvas, window

_MOST_SPILL = 0.02  # the share of a blended layer that may lie outside what it is painted into


@dataclass(frozen=True)
class LayerMask:
    """An 8-bit mask, whose value is `outside` beyond its rectangle."""

    values: Array
    left: int
    top: int
    outside: int


@dataclass
class StackItem:
    """A layer or a group with the settings that the file gives it."""

    name: str
    layer: ArtLayer | None = None
    members: list["StackItem"] | None = None  # a group's, from back to front
    is_visible: bool = True
    opacity: float = 1
    masks: list[LayerMask] = field(default_factory=list)
    mode: str = "normal"  # in BLEND_MODES, "erase", "mask", or else the file's own name for it
    is_clipped: bool = False  # to the nearest item beneath that is not, as in Photoshop
    inherits_alpha: bool = False  # from all that is beneath it in its group, as in Krita
    passes_through: bool = False
    losses: list[str] = field(default_factory=list)  # what is not read, as the ends of sentences about it


@dataclass
class LayerStack:
    """What a reader finds in a file."""

    size: Size
    items: list[StackItem]  # from back to front
    merged: Array | None  # the paint program's own picture of it all, as BGRA
    warnings: list[str]


def resolve(stack: LayerStack) -> LayeredArt:
    """Apply a stack's opacities, masks, clipping and blend modes to its layers, whose pixels it changes."""
    resolver = _StackResolver(stack.size)
    layers = resolver.layers_of(stack.items, (), [], is_shown=True)
    kept = tuple(filter(None, map(cropped, layers)))
    warnings = tuple(dict.fromkeys(stack.warnings + resolver.warnings))
    return LayeredArt(stack.size, kept, tuple(resolver.group_names), warnings)


class _StackResolver:
    def __init__(self, size: Size) -> None:
        self.size = size
        self.group_names: list[str] = []
        self.warnings: list[str] = []

    def layers_of(
        self, items: list[StackItem], groups: tuple[int, ...], backdrop: list[ArtLayer], is_shown: bool
    ) -> list[ArtLayer]:
        """Return the layers of a group's items. Blended items may also be painted into the `backdrop`."""
        layers: list[ArtLayer] = []
        base: list[ArtLayer] | None = None
        is_base_visible = True
        for item in items:
            is_clipped = item.is_clipped and base is not None
            is_seen = is_shown and item.is_visible and (is_base_visible or not is_clipped)
            beneath = [layer for layer in backdrop + layers if layer.is_visible]
            own = self._own_layers(item, groups, beneath, is_seen)
            warnings = [f'"{item.name}" {loss}' for loss in item.losses]
            if base is not None and is_clipped:
                own = self._clip(item, own, [layer for layer in base if layer.is_visible], warnings)
            else:
                # A background has alpha everywhere, so inheriting from it changes nothing.
                if item.inherits_alpha and not any(fills_canvas(layer, self.size) for layer in beneath):
                    own = self._clip(item, own, beneath, warnings)
                elif item.mode != "normal" and item.is_visible:
                    own = self._blend(item, own, beneath, warnings)
                base = own
                is_base_visible = item.is_visible
            layers += own if item.is_visible else [replace(layer, is_visible=False) for layer in own]
            if is_seen:
                self.warnings += warnings
        return layers

    def _own_layers(
        self, item: StackItem, groups: tuple[int, ...], beneath: list[ArtLayer], is_seen: bool
    ) -> list[ArtLayer]:
        """Return an item's layers with its opacity and masks applied."""
        if item.members is None:
            layers = [replace(item.layer, groups=groups)] if item.layer else []
        else:
            self.group_names.append(item.name)
            is_open = item.passes_through and item.is_visible and item.opacity == 1 and not item.masks
            inner = (*groups, len(self.group_names) - 1)
            layers = self.layers_of(item.members, inner, beneath if is_open else [], is_seen)
            if item.opacity < 1 and is_seen and _any_overlap([one for one in layers if one.is_visible]):
                self.warnings.append(
                    f'The group "{item.name}" is translucent, so its layers show through one another'
                )
        for layer in layers:
            if item.opacity < 1:
                fade(layer, item.opacity)
            for mask in item.masks:
                place = layer.left - mask.left, layer.top - mask.top
                fade(layer, window(mask.values, *place, layer.pixels.shape, mask.outside) / np.float32(255))
        return layers

    def _clip(
        self, item: StackItem, own: list[ArtLayer], base: list[ArtLayer], warnings: list[str]
    ) -> list[ArtLayer]:
        """Paint an item's visible layers into `base`, and return the hidden ones cut to its outline."""
        if item.mode not in BLEND_MODES:
            warnings.append(_shown_as_normal(item))
        hidden = []
        for layer in own:
            if item.is_visible and layer.is_visible:
                for target in base:
                    _paint_into(target, layer, item.mode if item.mode in BLEND_MODES else "normal")
            else:
                fade(layer, coverage(base, layer))
                hidden.append(layer)
        return hidden

    def _blend(
        self, item: StackItem, own: list[ArtLayer], beneath: list[ArtLayer], warnings: list[str]
    ) -> list[ArtLayer]:
        """Paint an item into the layers that it is seen on, and return those of its own that are left."""
        shown = [layer for layer in own if layer.is_visible]
        hidden = [layer for layer in own if not layer.is_visible]
        if item.mode in ("erase", "mask"):
            for target in beneath:
                alpha = coverage(shown, target)
                fade(target, alpha if item.mode == "mask" else 1 - alpha)
            return hidden
        # What is painted into the background would not move with the character.
        figure = [layer for layer in beneath if not fills_canvas(layer, self.size)]
        if item.mode not in BLEND_MODES or any(_spill(layer, figure) > _MOST_SPILL for layer in shown):
            warnings.append(_shown_as_normal(item))
            return own
        for layer in shown:
            for target in reversed(figure):
                if boxes_meet(target, layer):
                    _paint_into(target, layer, item.mode)
                    # An arm's shading must not be left on the body behind it.
                    fade(layer, alpha_at(target, layer) < 1)
        return hidden


def _shown_as_normal(item: StackItem) -> str:
    return f'"{item.name}" has the blend mode {item.mode}, and is shown as normal. Merge it down to keep that'


def _paint_into(target: ArtLayer, layer: ArtLayer, mode: str) -> None:
    if boxes_meet(target, layer):
        over = window(layer.pixels, target.left - layer.left, target.top - layer.top, target.pixels.shape)
        paint(target.pixels, over, mode)


def _spill(layer: ArtLayer, beneath: list[ArtLayer]) -> float:
    """Return the share of a layer that has nothing beneath it."""
    alpha = layer.pixels[..., 3]
    return float(alpha[coverage(beneath, layer) == 0].sum() / max(alpha.sum(), 1))


def _any_overlap(layers: list[ArtLayer]) -> bool:
    return any(_spill(layer, layers[:index]) < 1 - _MOST_SPILL for index, layer in enumerate(layers))
