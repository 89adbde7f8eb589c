"""Operations on masks: uint8 arrays, (height, width), that are 1 inside and 0 outside."""

import cv2
import numpy as np

from ...common.arrays import Array

MOST_PARTS = 24  # drawings, or pieces of paper, in one photo


def mask_of(condition: Array) -> Array:
    """Convert a boolean array to a mask."""
    return condition.astype(np.uint8)


def distance_to(mask: Array) -> Array:
    """Return each pixel's distance to the nearest pixel of the mask, in pixels."""
    return cv2.distanceTransform(mask_of(mask == 0), cv2.DIST_L2, cv2.DIST_MASK_5)


def grow(mask: Array, radius: float) -> Array:
    """Return the mask widened by `radius` pixels all round."""
    return mask_of(distance_to(mask) <= radius)


def trim(mask: Array, radius: float) -> Array:
    """Return the mask without a rim of `radius` pixels. The picture's own border is not a rim."""
    return 1 - grow(mask_of(mask == 0), radius)


def outlines(mask: Array) -> list[Array]:
    """Return the outer contour of each part, as (N, 1, 2) pixels, x then y."""
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def fill_holes(mask: Array) -> Array:
    """Return the mask with everything that it encloses."""
    return cv2.drawContours(np.zeros_like(mask), outlines(mask), -1, 1, cv2.FILLED)


def parts_touching(mask: Array, seeds: Array, connectivity: int = 8) -> Array:
    """Return the connected parts of the mask that share a pixel with the mask `seeds`."""
    count, labels = cv2.connectedComponents(mask, connectivity=connectivity)
    wanted = np.zeros(count, np.uint8)
    wanted[labels[seeds > 0]] = 1
    wanted[0] = 0
    return wanted.take(labels)


def largest_part(mask: Array) -> Array:
    """Return the part whose outline encloses the most, filled."""
    largest = sorted(outlines(mask), key=cv2.contourArea)[-1:]
    return cv2.drawContours(np.zeros_like(mask), largest, -1, 1, cv2.FILLED)


def hull(mask: Array) -> Array:
    """Return the mask's convex hull, filled."""
    result = np.zeros_like(mask)
    if not mask.any():
        return result
    return cv2.fillConvexPoly(result, cv2.convexHull(np.vstack(outlines(mask))), 1)


def border_of(mask: Array) -> Array:
    """Return a mask of the same size that holds only the picture's outermost pixels."""
    return np.pad(np.zeros_like(mask[1:-1, 1:-1]), 1, constant_values=1)


def longest_side(mask: Array) -> int:
    """Return the longer side of the mask's bounding box, in pixels."""
    return max(cv2.boundingRect(mask)[2:])


def centre_and_radius(matte: Array) -> tuple[complex, float]:
    """Return a matte's centroid as x + iy, and its RMS distance from there (at least 1), in pixels."""
    moments = cv2.moments(matte)
    radius = np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"])
    return complex(moments["m10"], moments["m01"]) / moments["m00"], max(float(radius), 1.0)


def window_round(mask: Array, margin: float) -> tuple[slice, slice]:
    """Return the rows and columns that hold the mask, with a margin in fractions of its longest side."""
    left, top, width, height = cv2.boundingRect(mask)
    pad = round(margin * max(width, height))
    rows = slice(max(top - pad, 0), min(top + height + pad, mask.shape[0]))
    columns = slice(max(left - pad, 0), min(left + width + pad, mask.shape[1]))
    return rows, columns


def spread(values: Array, known: Array, reach: float) -> Array:
    """Blur a float image's `known` pixels by about `reach` pixels, and continue them over the rest."""
    step = max(1.0, reach / 3)
    size = max(2, round(known.shape[1] / step)), max(2, round(known.shape[0] / step))
    weight = known.astype(np.float32)
    weighted = np.atleast_3d(values) * weight[..., None]
    layers = cv2.resize(np.dstack([weighted, weight]), size, interpolation=cv2.INTER_AREA)
    sigma = reach / step
    near = cv2.GaussianBlur(layers, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
    far = cv2.GaussianBlur(layers, (0, 0), 4 * sigma, borderType=cv2.BORDER_CONSTANT)
    total = near + 0.02 * far + 1e-4 * layers.mean((0, 1))
    field = total[..., :-1] / np.maximum(total[..., -1:], 1e-20)
    return cv2.resize(field, known.shape[::-1], interpolation=cv2.INTER_LINEAR).reshape(values.shape)


def noise_of(values: Array) -> float:
    """Estimate a standard deviation from the median absolute deviation, which outliers do not move."""
    subset = values.ravel()[:: max(1, values.size // 20000)]
    return float(1.4826 * np.median(np.abs(subset - np.median(subset))))


def rim_of(mask: Array) -> Array:
    """Return a mask's outermost pixels, those on the picture's border included."""
    return mask - cv2.erode(mask, None, borderValue=0)


def slope_of(values: Array) -> Array:
    """Return how much a one-channel picture changes from pixel to pixel, as floats."""
    across = cv2.Sobel(values, cv2.CV_32F, 1, 0, scale=1 / 8)
    down = cv2.Sobel(values, cv2.CV_32F, 0, 1, scale=1 / 8)
    return cv2.magnitude(across, down)


def parts_of(mask: Array, smallest_share: float) -> list[Array]:
    """Return a filled mask of each part, largest first, down to a share of the largest one's area."""
    contours = sorted(outlines(mask), key=cv2.contourArea, reverse=True)[:MOST_PARTS]
    wanted = [
        one for one in contours if cv2.contourArea(one) >= smallest_share * cv2.contourArea(contours[0])
    ]
    return [cv2.drawContours(np.zeros_like(mask), [contour], -1, 1, cv2.FILLED) for contour in wanted]


def solidity(mask: Array) -> float:
    """Return the share of its convex hull that a mask fills."""
    return cv2.countNonZero(mask) / max(cv2.countNonZero(hull(mask)), 1)


def least_channel(picture: Array) -> Array:
    """Return each pixel's lowest of three channels, which is high only where a photo is white."""
    first, second, third = cv2.split(picture)
    return cv2.min(cv2.min(first, second), third)


def nearest_pixel(picture: Array, point: complex) -> tuple[int, int]:
    """Return the row and column of a picture that are nearest to a point, as x + iy."""
    height, width = picture.shape[:2]
    return int(np.clip(round(point.imag), 0, height - 1)), int(np.clip(round(point.real), 0, width - 1))
