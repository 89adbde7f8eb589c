"""Passes a film's draw lists from Blender to the worker, in a temporary file that is read as a stream."""

import pickle
from collections.abc import Iterator
from typing import BinaryIO

from .draw_list import DrawLayer, DrawList, Paint, Surface

FILE_NAME = "draw lists"
_ARRAYS = ("points", "triangles", "uvs")


class DrawListWriter:
    """Writes draw lists, and leaves out each array of a surface that it has written already."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._surfaces: dict[int, Surface] = {}  # the latest of each layer

    def add(self, draw_list: DrawList) -> None:
        """Append a frame, as plain tuples, since the worker knows our classes by other names."""
        rows = []
        for layer in draw_list.layers:
            old = self._surfaces.get(layer.key)
            arrays = {name: getattr(layer.surface, name) for name in _ARRAYS}
            changed = {name: array for name, array in arrays.items() if array is not getattr(old, name, None)}
            self._surfaces[layer.key] = layer.surface
            rows.append((layer.key, changed, tuple(layer.paint), layer.matrix))
        pickle.dump((rows, draw_list.background, draw_list.clip), self._file)


def read_draw_lists(file: BinaryIO, count: int) -> Iterator[DrawList]:
    """Yield the draw lists in a file. A surface that has not changed is the same object in each."""
    surfaces: dict[int, Surface] = {}
    for _ in range(count):
        rows, background, clip = pickle.load(file)
        layers = []
        for key, changed, paint, matrix in rows:
            if changed:
                kept = {name: getattr(surfaces[key], name) for name in _ARRAYS if name not in changed}
                surfaces[key] = Surface(**kept, **changed)
            layers.append(DrawLayer(key, surfaces[key], Paint(*paint), matrix))
        yield DrawList(layers, background, clip)
