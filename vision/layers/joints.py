"""Finds where one silhouette is pinned to another."""

import numpy as np

from .silhouettes import LayerShape

CONTAINED = 0.9  # the share of a piece that lies on another when it is wholly on it


def pin_between(child: LayerShape, parent: LayerShape) -> complex:
    """Return the point about which a piece turns on its parent."""
    contact = child.contact(parent)
    if not len(contact):
        return complex(child.outline[np.abs(child.outline - parent.centre).argmin()])
    middle = complex(contact.mean())
    is_contained = len(contact) >= CONTAINED * child.area
    if not child.is_elongated or (is_contained and not is_limb_on(child, parent)):
        return child.centre if is_contained else middle
    held = [end for end in child.ends if parent.holds(end)]
    if len(held) == 2 and not is_contained and is_level(child):
        return middle  # a hat's brim, or a belt
    if held:
        return held[0]
    # An arm that lies along the body's edge has neither end on it.
    upper = child.ends[0]
    is_alongside = np.abs(contact - upper).min() < child.width and not is_level(child)
    return complex(contact[np.abs(contact - upper) < child.width].mean()) if is_alongside else middle


def is_limb_on(child: LayerShape, parent: LayerShape) -> bool:
    """Return whether a piece that lies wholly on another is a limb, and not a mouth, a nose or a belt."""
    if not child.is_elongated or child.length < 0.3 * parent.length:
        return False
    return not is_level(child) or abs(child.centre.real - parent.centre.real) > 0.35 * child.length


def joint_fit(child: LayerShape, limb: LayerShape, limb_pin: complex) -> float:
    """Return how well a piece continues a limb from its free end, from 0 to 1."""
    if not limb.is_elongated or child.area > 2 * limb.area:
        return 0
    free_end = max(limb.ends, key=lambda end: abs(end - limb_pin))
    contact = child.contact(limb)
    if not len(contact) or len(contact) >= CONTAINED * child.area:
        return 0
    miss = np.abs(contact - free_end).min()
    if child.is_elongated:
        miss = max(miss, min(abs(end - free_end) for end in child.ends) - limb.width / 2)
    return max(0, 1 - float(miss) / (0.8 * limb.width))


def is_level(shape: LayerShape) -> bool:
    """Return whether a long shape lies nearly horizontally."""
    span = shape.ends[1] - shape.ends[0]
    return abs(span.imag) < 0.4 * abs(span.real)
