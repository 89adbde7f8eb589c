"""Reads the layer stack of a Krita file."""

from xml.etree.ElementTree import Element

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .archive import LayerArchive
from .colour import to_bytes
from .document import ArtLayer
from .krita_tiles import decode_tiles
from .regions import cropped, window
from .stack import LayerMask, LayerStack, StackItem

# Pillow's mode, the type of a channel, and where the mode's channels are in a pixel. Alpha is last.
_COLOUR_SPACES = {
    "RGBA": ("RGB", "u1", [2, 1, 0]),
    "RGBA16": ("RGB", "<u2", [2, 1, 0]),
    "RGBAF16": ("RGB", "<f2", [0, 1, 2]),
    "RGBAF32": ("RGB", "<f4", [0, 1, 2]),
    "GRAYA": ("L", "u1", [0]),
    "GRAYA16": ("L", "<u2", [0]),
    "GRAYAU16": ("L", "<u2", [0]),
    "GRAYAF16": ("L", "<f2", [0]),
    "GRAYAF32": ("L", "<f4", [0]),
    "CMYK": ("CMYK", "u1", [0, 1, 2, 3]),
    "CMYKA16": ("CMYK", "<u2", [0, 1, 2, 3]),
    "CMYKAU16": ("CMYK", "<u2", [0, 1, 2, 3]),
    "LABAU8": ("LAB", "u1", [0, 1, 2]),
    "LABA": ("LAB", "<u2", [0, 1, 2]),
}
_MODES = {
    "add": "linear dodge",
    "dodge": "color dodge",
    "burn": "color burn",
    "diff": "difference",
    "luminize": "luminosity",
    "soft light svg": "soft light",
    "destination-in": "mask",
}
_KINDS = {
    "shapelayer": "vector layer",
    "adjustmentlayer": "filter layer",
    "generatorlayer": "fill layer",
    "clonelayer": "clone layer",
    "filelayer": "file layer",
    "filtermask": "filter mask",
    "transformmask": "transform mask",
    "colorizemask": "colorize mask",
}


def read_krita(archive: LayerArchive) -> LayerStack:
    """Return the stack that an archive's maindoc.xml describes."""
    image = archive.xml("maindoc.xml").findall("IMAGE")[0]
    reader = _KritaReader(archive, image)
    return LayerStack(reader.size, reader.items(image, 0), archive.merged(), archive.warnings)


class _KritaReader:
    def __init__(self, archive: LayerArchive, image: Element) -> None:
        self.size = int(image.attrib["width"]), int(image.attrib["height"])
        archive.budget.add_pixels(*self.size)
        self._archive = archive
        self._colour_space = image.get("colorspacename", "RGBA")
        # The folder is named after the image, in an encoding that depends on the system that saved it.
        self._files = {name.rpartition("/layers/")[2]: name for name in archive.names if "/layers/" in name}

    def items(self, group: Element, depth: int) -> list[StackItem]:
        """Return the items of the image or of a group, from back to front."""
        elements = reversed(group.findall("layers/layer"))
        return [self._item(one, depth) for one in elements if one.get("nodetype") != "referenceimages"]

    def _item(self, element: Element, depth: int) -> StackItem:
        self._archive.budget.add_layer(depth)
        mode = element.get("compositeop", "normal").replace("_", " ")
        channels = element.get("channelflags", "")
        item = StackItem(
            element.get("name") or "Layer",
            is_visible=element.get("visible") != "0",
            opacity=min(255, max(0, int(element.get("opacity", "255")))) / 255,
            mode=_MODES.get(mode, mode),
            inherits_alpha=channels.endswith("0"),
            passes_through=element.get("passthrough") == "1",
        )
        kind = element.attrib["nodetype"]
        if kind == "grouplayer":
            item.members = self.items(element, depth + 1)
        elif kind == "paintlayer":
            item.layer = self._layer(element, item.name)
        else:
            item.losses.append(f"is a {_KINDS.get(kind, kind)}, and is left out. Convert it to a paint layer")
        if "0" in channels[:-1]:
            item.losses.append("has a colour channel turned off, and is shown with it on")
        if element.get("layerstyle"):
            item.losses.append("has a layer style, which is left out. Flatten the layer to keep it")
        if element.get("keyframes"):
            item.losses.append("is animated, and only one of its frames is read")
        for mask in element.findall("masks/mask"):
            self._add_mask(item, mask)
        return item

    def _add_mask(self, item: StackItem, element: Element) -> None:
        kind = element.attrib["nodetype"]
        if element.get("visible") == "0" or kind == "selectionmask":
            return
        name = element.attrib["filename"] + ".pixelselection"
        if kind == "transparencymask" and name in self._files:
            default = self._optional(name + ".defaultpixel") or b"\0"
            values, left, top = self._tiles(element, name, default[:1])
            item.masks.append(LayerMask(values[..., 0], left, top, default[0]))
        else:
            kind = _KINDS.get(kind, "vector mask")
            item.losses.append(f"has a {kind}, which is left out. Flatten the layer to keep it")

    def _layer(self, element: Element, name: str) -> ArtLayer | None:
        space = element.get("colorspacename", self._colour_space)
        if space not in _COLOUR_SPACES:
            raise PuppetryError(
                f"{self._archive.budget.file_name} uses the colour space {space}, which is not read. "
                "Convert the image to RGB"
            )
        mode, channel_type, order = _COLOUR_SPACES[space]
        file = element.attrib["filename"]
        clear = bytes(np.dtype(channel_type).itemsize * (len(order) + 1))
        default = self._optional(file + ".defaultpixel") or clear
        if len(default) != len(clear):
            raise ValueError("a default pixel of another colour space")
        stored, left, top = self._tiles(element, file, default)
        if np.frombuffer(default, channel_type)[-1] > 0:
            # A background has no tiles but where it was painted on.
            self._archive.budget.add_pixels(*self.size)
            is_tiled = window(np.ones((*stored.shape[:2], 1), bool), -left, -top, self.size[::-1])
            on_canvas = window(stored, -left, -top, self.size[::-1])
            stored = np.where(is_tiled, on_canvas, np.frombuffer(default, np.uint8))
            left = top = 0
        if not stored.size:
            return None
        channels = stored.view(channel_type)
        colour = self._archive.converter.to_bgr(channels[..., order], mode, self._optional(file + ".icc"))
        return cropped(ArtLayer(name, np.dstack([colour, to_bytes(channels[..., -1])]), left, top))

    def _tiles(self, element: Element, name: str, default: bytes) -> tuple[Array, int, int]:
        stored, left, top = decode_tiles(self._archive.read(self._files[name]), default, self._archive.budget)
        return stored, left + int(element.get("x", "0")), top + int(element.get("y", "0"))

    def _optional(self, name: str) -> bytes | None:
        return self._archive.read(self._files[name]) if name in self._files else None
