"""Reads layered artwork from a file, or from a set of pictures. A format's libraries load when it is read."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .document import LayeredArt
from .limits import LARGEST_FILE, LayerBudget
from .picture_sets import art_of_pictures
from .stack import LayerStack, resolve

__all__ = ["LAYERED_SUFFIXES", "art_of_pictures", "read_flattened", "read_layers"]

_FORMATS = {".psd": "a Photoshop", ".psb": "a Photoshop", ".ora": "an OpenRaster", ".kra": "a Krita"}
LAYERED_SUFFIXES = tuple(_FORMATS)
_VISIBLE_DIFFERENCE = 20  # levels of 255
_MOST_DIFFERING = 0.002  # of the drawn pixels


def read_layers(path: Path) -> LayeredArt:
    """Return the layers of a Photoshop, OpenRaster or Krita file, of which there is at least one."""
    stack = _read_stack(path)
    art = resolve(stack)
    if not art.layers:
        raise PuppetryError(". ".join([f"{path.name} has no layer with pixels in it", *art.warnings[:3]]))
    if _is_usable(stack) and _differs(art.flattened(), stack.merged):
        warning = "The layers together do not look quite like the picture that the paint program saved"
        return replace(art, warnings=(*art.warnings, warning))
    return art


def read_flattened(path: Path) -> Array:
    """Return a layered file as one BGRA picture.

    Where the layers cannot be shown exactly, it is the paint program's own picture, if the file has one.
    """
    stack = _read_stack(path)
    art = resolve(stack)
    picture = art.flattened()
    if stack.merged is not None and _is_usable(stack) and (art.warnings or _differs(picture, stack.merged)):
        return stack.merged
    return picture


def _read_stack(path: Path) -> LayerStack:
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise PuppetryError(f"{path.name} is not a layered file. Save it as PSD, OpenRaster or Krita")
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PuppetryError(f"{path.name} is over {LARGEST_FILE // 1_000_000} MB. Save it smaller")
        file = path.open("rb")
    except OSError as error:
        raise PuppetryError(f"Cannot read {path}: {error.strerror}") from error
    with file:
        try:
            stack = _parse(file, suffix, LayerBudget(path.name))
        except (PuppetryError, ImportError, MemoryError):
            raise
        except Exception as error:  # the libraries raise errors of every kind for a bad file
            raise PuppetryError(f"{path.name} is damaged, or is not {_FORMATS[suffix]} file") from error
    if 0 in stack.size:
        raise PuppetryError(f"{path.name} is damaged: its canvas has no size")
    return stack


def _parse(file: BinaryIO, suffix: str, budget: LayerBudget) -> LayerStack:
    if suffix in (".psd", ".psb"):
        from .photoshop import read_photoshop

        return read_photoshop(file, budget)
    from .archive import LayerArchive
    from .krita import read_krita
    from .openraster import read_openraster

    with ZipFile(file) as archive:
        return (read_krita if suffix == ".kra" else read_openraster)(LayerArchive(archive, budget))


def _is_usable(stack: LayerStack) -> bool:
    """Return whether a stack has a merged picture that is more than a blank, which some programs save."""
    merged = stack.merged
    return merged is not None and merged.shape[1::-1] == stack.size and bool((merged != merged[0, 0]).any())


def _differs(picture: Array, merged: Array | None) -> bool:
    """Return whether two BGRA pictures look different on white."""
    ink = [
        cv2.multiply(255 - one[..., :3], cv2.cvtColor(one[..., 3], cv2.COLOR_GRAY2BGR), scale=1 / 255)
        for one in (picture, merged)
        if one is not None
    ]
    differing = (cv2.absdiff(*ink) > _VISIBLE_DIFFERENCE).any(axis=2).astype(np.uint8)
    # Programs smooth edges differently, so a difference that is one pixel wide does not count.
    patches = cv2.morphologyEx(differing, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    return bool(cv2.countNonZero(patches) > _MOST_DIFFERING * np.count_nonzero(picture[..., 3]))
