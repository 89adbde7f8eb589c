"""Takes a set of pictures of one size as the layers of a character, if that is what they are."""

import re
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .document import ArtLayer, LayeredArt
from .limits import MOST_LAYERS
from .regions import alpha_at, cropped, fills_canvas
from .silhouettes import LayerShape, overlaps, working_step

# Photoshop's Layers to Files writes PREFIX_0001s_0002_NAME for the third layer down in the second group down.
_PHOTOSHOP_NAME = re.compile(r"(?:^|_)((?:\d{4}s_)*)(\d{4})_(.+)")
_GUESSED = "The files' names do not give the whole order of the layers, so it is guessed"


def art_of_pictures(pictures: Mapping[str, Array]) -> LayeredArt | None:
    """Return BGRA pictures as one character's layers, or None if they are separate drawings or frames."""
    sizes = {(picture.shape[1], picture.shape[0]) for picture in pictures.values()}
    if len(sizes) != 1 or len(pictures) > MOST_LAYERS:
        return None
    size = sizes.pop()
    whole = (ArtLayer(name, _with_alpha(picture), 0, 0) for name, picture in pictures.items())
    layers = list(filter(None, map(cropped, whole)))
    backgrounds = [layer for layer in layers if fills_canvas(layer, size)]
    parts = [layer for layer in layers if layer not in backgrounds]
    if len(parts) < 2 or len(backgrounds) > 1:
        return None
    step = working_step(parts)
    shapes = [LayerShape(layer, step) for layer in parts]
    areas = np.array([shape.area for shape in shapes])
    shared = overlaps(shapes)
    if not _hold_together(shared) or _are_alternatives(parts, size, areas, shared):
        return None
    # For each pair, whether the first is a detail that the second would hide if it were in front.
    is_hidden_by = (shared > 0.9 * areas[:, None]) & (areas[:, None] < 0.5 * areas)
    for detail, cover in np.argwhere(is_hidden_by):
        under = alpha_at(parts[cover], parts[detail])[parts[detail].pixels[..., 3] > 0]
        is_hidden_by[detail, cover] = under.mean() > 0.9
    art = _in_photoshop_order(parts, size, is_hidden_by) or _in_other_order(parts, size, areas, is_hidden_by)
    return replace(art, layers=(*backgrounds, *art.layers))


def _with_alpha(picture: Array) -> Array:
    return picture if picture.shape[2] == 4 else cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)


def _hold_together(shared: Array) -> bool:
    """Return whether most of the pictures are joined by touching."""
    from scipy.sparse.csgraph import connected_components  # it loads slowly

    labels = connected_components(shared > 0, directed=False)[1]
    return bool(np.bincount(labels).max() > len(shared) / 2)


def _are_alternatives(parts: list[ArtLayer], size: Size, areas: Array, shared: Array) -> bool:
    """Return whether the pictures take one another's place, as separate characters and frames do."""
    boxes = np.array([(one.left, one.top, *one.pixels.shape[1::-1]) for one in parts])
    middles = boxes[:, :2] + boxes[:, 2:] / 2
    smaller = np.minimum.outer(areas, areas)
    larger = np.maximum.outer(areas, areas)
    is_centred = (np.abs(middles / size - 0.5) < 0.04).all()
    if is_centred and areas.min() > 0.05 * areas.max():
        return True
    is_one_moving = len(parts) > 2 and (np.ptp(boxes[:, 2:], axis=0) < 0.1 * boxes[:, 2:].max(axis=0)).all()
    if is_one_moving and np.ptp(areas) < 0.1 * areas.max():
        return True
    # Spare mouths also cover one another, so the largest picture must be among those that do.
    is_rival = ((shared > 0.5 * smaller) & (smaller > 0.3 * larger)).any(axis=1)
    return bool(is_rival[areas.argmax()] and is_rival.mean() > 0.6)


def _in_photoshop_order(parts: list[ArtLayer], size: Size, is_hidden_by: Array) -> LayeredArt | None:
    """Return the layers in the order and groups of Photoshop's names, if they have them."""
    matches = [match for layer in parts if (match := _PHOTOSHOP_NAME.search(layer.name))]
    places = [(*re.findall(r"\d+", match[1]), match[2]) for match in matches]
    # Photoshop counts from 0, so a larger number, such as a year, is something else.
    if len(set(places)) < len(parts) or any(int(place[-1]) > MOST_LAYERS for place in places):
        return None
    groups = sorted({place[:depth] for place in places for depth in range(1, len(place))})
    layers = [
        replace(layer, name=match[3], groups=tuple(groups.index(place[:at]) for at in range(1, len(place))))
        for layer, match, place in zip(parts, matches, places, strict=True)
    ]
    # Layers and groups are counted apart, so the names do not say which of the two is in front.
    groups_first = [[(at == len(place) - 1, number) for at, number in enumerate(place)] for place in places]
    order = sorted(range(len(parts)), key=lambda index: groups_first[index], reverse=True)
    holders = {place[:-1] for place in places}
    is_guessed = any(group[:-1] in holders for group in groups)
    if is_guessed:
        order = _with_details_showing(order, is_hidden_by)
    names = tuple(f"Group {index + 1}" for index in range(len(groups)))
    return LayeredArt(size, tuple(layers[index] for index in order), names, (_GUESSED,) * is_guessed)


def _in_other_order(parts: list[ArtLayer], size: Size, areas: Array, is_hidden_by: Array) -> LayeredArt:
    """Return the layers in the order of the numbers in their names, or else with the largest at the back."""
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", layer.name)] for layer in parts]
    columns = zip(*numbers, strict=False)
    counters = next((column for column in columns if len(set(column)) == len(parts)), None)
    if counters is None:
        order = [int(index) for index in np.argsort(-areas, kind="stable")]
        return LayeredArt(size, tuple(parts[index] for index in order), warnings=(_GUESSED,))
    # Some programs count from the back and some from the front. The right way hides fewer details.
    is_earlier = np.less.outer(counters, counters)
    hidden_rising = (is_hidden_by & is_earlier).sum()
    hidden_falling = (is_hidden_by & ~is_earlier).sum()
    order = sorted(range(len(parts)), key=counters.__getitem__, reverse=bool(hidden_falling < hidden_rising))
    warnings = ("The lowest number is taken to be at the back",) if hidden_rising == hidden_falling else ()
    return LayeredArt(size, tuple(parts[index] for index in order), warnings=warnings)


def _with_details_showing(order: list[int], is_hidden_by: Array) -> list[int]:
    """Return an order in which each detail is put off until all that would hide it have come."""
    waiting = list(order)
    result = []
    while waiting:
        result.append(next(index for index in waiting if not is_hidden_by[index, waiting].any()))
        waiting.remove(result[-1])
    return result
