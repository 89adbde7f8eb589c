"""Decodes the tiles in which Krita stores the pixels of a layer or a mask."""

import io

import numpy as np

from ...common.arrays import Array
from .limits import LayerBudget

_SIDE = 64


def decode_tiles(data: bytes, default: bytes, budget: LayerBudget) -> tuple[Array, int, int]:
    """Return the pixels' bytes as (height, width, bytes), and their left and top. Raise ValueError if bad.

    `default` is the pixel wherever there is no tile.
    """
    file = io.BytesIO(data)
    header = {key: int(value) for key, value in (file.readline().split() for _ in range(5))}
    count = header.pop(b"DATA", -1)
    wanted = {b"VERSION": 2, b"TILEWIDTH": _SIDE, b"TILEHEIGHT": _SIDE, b"PIXELSIZE": len(default)}
    if header != wanted or count < 0:
        raise ValueError("not Krita's tiles")
    tiles = {}
    for _ in range(count):
        column, row, _compression, length = file.readline().split(b",")
        tiles[int(column), int(row)] = file.read(min(int(length), len(data)))
    if not tiles:
        return np.zeros((0, 0, len(default)), np.uint8), 0, 0
    left = min(x for x, _ in tiles)
    top = min(y for _, y in tiles)
    width = max(x for x, _ in tiles) + _SIDE - left
    height = max(y for _, y in tiles) + _SIDE - top
    if any((x - left) % _SIDE or (y - top) % _SIDE for x, y in tiles):
        raise ValueError("a tile is off the grid")
    budget.add_pixels(width, height)
    pixels = np.full((height, width, len(default)), np.frombuffer(default, np.uint8))
    for (x, y), tile in tiles.items():
        pixels[y - top :, x - left :][:_SIDE, :_SIDE] = _tile_pixels(tile, len(default))
    return pixels, left, top


def _tile_pixels(tile: bytes, pixel_size: int) -> Array:
    if not tile.startswith(b"\1"):
        return np.frombuffer(tile[1:], np.uint8).reshape(_SIDE, _SIDE, pixel_size)
    # A compressed tile holds every pixel's first byte, then every second byte, and so on.
    planes = np.frombuffer(unpack_lzf(tile[1:], _SIDE * _SIDE * pixel_size), np.uint8)
    return planes.reshape(pixel_size, _SIDE, _SIDE).transpose(1, 2, 0)


def unpack_lzf(data: bytes, size: int) -> bytearray:
    """Decompress LZF data of a known size. Raise ValueError if it is bad."""
    result = bytearray()
    at = 0
    end = len(data)
    while at < end - 1 and len(result) < size:
        control = data[at]
        at += 1
        if control < 32:
            result += data[at : at + control + 1]
            at += control + 1
            continue
        length = (control >> 5) + 2
        if length == 9 and at < end - 1:
            length += data[at]
            at += 1
        distance = ((control & 31) << 8) + data[at] + 1
        at += 1
        start = len(result) - distance
        if start < 0:
            raise ValueError("a reference to before the start")
        if length <= distance:
            result += result[start : start + length]
        else:
            result += (result[start:] * (length // distance + 1))[:length]
    if len(result) != size:
        raise ValueError("the wrong length")
    return result
