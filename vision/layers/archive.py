"""Reads the files inside an OpenRaster or Krita archive, within the limits."""

import io
from xml.etree import ElementTree
from zipfile import ZipFile

import cv2
import numpy as np
from PIL.PngImagePlugin import PngImageFile

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .colour import ColourConverter, to_bytes
from .limits import LARGEST_FILE, LARGEST_LAYER_LIST, LayerBudget

_MOST_UNPACKED = 8_000_000_000  # bytes, of all the files that are read


class LayerArchive:
    """An open archive, with the count of what has been taken from it and the warnings so far."""

    def __init__(self, archive: ZipFile, budget: LayerBudget) -> None:
        self.names = set(archive.namelist())
        self.budget = budget
        self.warnings: list[str] = []
        self.converter = ColourConverter(self.warnings)
        self._archive = archive
        self._unpacked = 0

    def read(self, name: str, limit: int = LARGEST_FILE) -> bytes:
        """Return the bytes of a file, which may unpack to `limit` at most."""
        size = self._archive.getinfo(name).file_size
        self._unpacked += size
        if size > limit or self._unpacked > _MOST_UNPACKED:
            passed = limit if size > limit else _MOST_UNPACKED
            raise PuppetryError(
                f"{self.budget.file_name} unpacks to over {passed // 1_000_000} MB. Save it smaller"
            )
        with self._archive.open(name) as file:
            return file.read(size)

    def xml(self, name: str) -> ElementTree.Element:
        """Return the root of an XML file, with the namespaces taken off its tags."""
        data = self.read(name, LARGEST_LAYER_LIST)
        if b"<!ENTITY" in data.replace(b"\0", b""):
            raise PuppetryError(f"{self.budget.file_name} declares XML entities, which are not read")
        root = ElementTree.fromstring(data)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def png(self, name: str) -> Array:
        """Return a PNG file as 8-bit BGRA in sRGB."""
        data = self.read(name)
        header = PngImageFile(io.BytesIO(data))
        self.budget.add_pixels(*header.size)
        stored = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        if stored is None:
            raise ValueError("not a picture")
        stored = np.atleast_3d(stored)
        profile = header.info.get("icc_profile")
        if stored.shape[2] == 4 and not profile:
            return to_bytes(stored)
        if stored.shape[2] == 1 or (profile and profile[16:20] == b"GRAY"):
            colour = self.converter.to_bgr(stored[..., :1], "L", profile)
        else:
            colour = self.converter.to_bgr(stored[..., 2::-1], "RGB", profile)
        alpha = to_bytes(stored[..., 3]) if stored.shape[2] == 4 else np.full(stored.shape[:2], 255, np.uint8)
        return np.dstack([colour, alpha])

    def merged(self) -> Array | None:
        """Return the paint program's own picture of all the layers, if it saved one."""
        return self.png("mergedimage.png") if "mergedimage.png" in self.names else None
