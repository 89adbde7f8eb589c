"""Builds cutouts from a photo, a scan or a picture with alpha."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..images import on_white, resize_like, shrink
from ..records import Cutout
from . import doubts, masks
from .grouping import NEAR
from .masks import mask_of
from .page import Page
from .paper import runs_off_picture
from .sheets import FoundSheet, Shape, find_sheets

LARGEST_SHEET = 2048  # pixels along the longest side of a stored piece of paper
LARGEST_PICTURE = 4096  # and of the whole picture round it
SMALLEST_SIDE = 24  # pixels
_AS_LARGE = 0.4  # of the main drawing. Where a picture is to give one puppet, such a drawing is part of it

Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels


@dataclass(frozen=True)
class BuiltPuppet:
    """A new cutout, and where it lies in the picture that it was built from."""

    cutout: Cutout
    shape: Shape
    picture_shape: tuple[int, ...]  # height, width
    page: Page = field(repr=False)
    zoom: float  # the cutout's pixels for one of the picture
    corner: tuple[int, int] = (0, 0)  # the columns and rows that were cropped off, after that zoom
    area: Array | None = None  # 255 where its drawing is looked for, if not all over the paper
    doubt: str = ""  # why the matte may be wrong, and what to do

    @property
    def has_alpha(self) -> bool:
        """Whether the picture had transparency of its own."""
        return self.cutout.original is not None

    @property
    def white_balance(self) -> bool:
        """Whether it is a drawing on white paper, whose light should be evened out."""
        return self.shape == Shape.DRAWING and not self.page.is_coloured

    @property
    def from_picture(self) -> tuple[float, complex]:
        """The gain and shift that take a pixel of the picture to one of the cutout."""
        return self.zoom, (self.zoom - 1) * complex(0.5, 0.5) - complex(*self.corner)

    def matte_in_picture(self) -> Array:
        """Return the matte at its place in the whole picture, (height, width) from 0 to 255."""
        height, width = (round(self.zoom * side) for side in self.picture_shape)
        shift = np.array([[1, 0, self.corner[0]], [0, 1, self.corner[1]]], float)
        whole = cv2.warpAffine(self.cutout.matte, shift, (width, height), flags=cv2.INTER_NEAREST)
        return resize_like(whole, np.empty(self.picture_shape, np.uint8))

    def cropped(self) -> "BuiltPuppet":
        """Return the puppet with only its own part of the photo, which takes far less memory."""
        cutout, (left, top) = self.cutout.cropped()
        height, width = cutout.matte.shape
        area = None if self.area is None else self.area[top : top + height, left : left + width].copy()
        corner = self.corner[0] + left, self.corner[1] + top
        return replace(self, cutout=cutout, page=Page(cutout.photo, cutout.paper), corner=corner, area=area)


def build(picture: Array, table: Array | None = None, name: str = "the picture") -> BuiltPuppet:
    """Cut one puppet out of a BGR or BGRA picture: its main drawing, with any as large on that paper."""
    puppets = find_puppets(picture, table, name)
    main = puppets[0]
    large = [one for one in puppets if one.page is main.page and _area_of(one) > _AS_LARGE * _area_of(main)]
    if len(large) == len(puppets):
        return merged(large)
    return replace(merged(large), doubt=doubts.OTHERS_LEFT_OUT)


def find_puppets(
    picture: Array,
    table: Array | None = None,
    name: str = "the picture",
    box: Box | None = None,
    keeps_size: bool = False,
) -> list[BuiltPuppet]:
    """Cut out each drawing in a BGR or BGRA picture, largest first, or only the one in `box`.

    `table` is the same view without the drawings, if there is one. Errors call the picture `name`.
    A large photo is scaled down, unless `keeps_size`.
    """
    height, width = picture.shape[:2]
    if min(height, width) < SMALLEST_SIDE:
        raise PuppetryError(f"No drawing was found in {name}: it is only {width} by {height} pixels")
    boxed = None if box is None else box_matte(box, picture, name)
    if picture.shape[2] == 4:
        return [transparent_puppet(picture, name, boxed)]
    sheets = find_sheets(picture, table, boxed)
    if not sheets:
        raise PuppetryError(f"No drawing was found in {name}: it shows only the empty table")
    share = max(masks.longest_side(sheet.matte) / max(sheet.matte.shape) for sheet in sheets)
    photo = picture if keeps_size else shrink(picture, min(round(LARGEST_SHEET / share), LARGEST_PICTURE))
    boxed = None if boxed is None else resize_like(boxed, photo)
    puppets = [puppet for sheet in sheets for puppet in _puppets_on(photo, sheet, (height, width), boxed)]
    if not puppets:
        place = "the box" if box else "the paper"
        raise PuppetryError(
            f"No drawing was found in {name}: {place} looks blank. Use a darker pen or more light"
        )
    return sorted(puppets, key=_area_of, reverse=True)[: 1 if box else masks.MOST_PARTS]


def merged(puppets: list[BuiltPuppet]) -> BuiltPuppet:
    """Return one puppet of several that were found in one picture."""
    main = puppets[0]
    if len(puppets) == 1:
        return main
    photo = main.cutout.photo

    def union(mattes: list[Array]) -> Array:
        return np.maximum.reduce([resize_like(matte, photo) for matte in mattes])

    sheet = union([one.cutout.paper for one in puppets])
    cutout = replace(main.cutout, paper=sheet, matte=union([one.cutout.matte for one in puppets]))
    area = union([one.cutout.paper if one.area is None else one.area for one in puppets])
    page = main.page if all(one.page is main.page for one in puppets) else Page(photo, sheet)
    return replace(main, cutout=cutout, page=page, area=area)


def transparent_puppet(picture: Array, name: str, boxed: Array | None = None) -> BuiltPuppet:
    """Make a puppet of a BGRA picture as it is, or of its part in the matte `boxed`."""
    original = _shrunk_with_alpha(picture, LARGEST_PICTURE)
    alpha = np.ascontiguousarray(original[..., 3])
    visible = alpha if boxed is None else cv2.min(alpha, resize_like(boxed, alpha))
    if not visible.any():
        raise PuppetryError(f"No drawing was found in {name}: it is transparent")
    # The tracker needs a solid shape, even of a ghost.
    usual_alpha = np.median(visible[visible > visible.max() // 16])
    solid = cv2.convertScaleAbs(alpha, alpha=255 / usual_alpha)
    cutout = Cutout(on_white(original), solid, solid * mask_of(visible > 0), original)
    zoom = max(alpha.shape) / max(picture.shape[:2])
    area = None if boxed is None else resize_like(boxed, alpha)
    return BuiltPuppet(
        cutout, Shape.PAPER, picture.shape[:2], Page(cutout.photo, solid), zoom, area=area
    ).cropped()


def _shrunk_with_alpha(picture: Array, longest: int) -> Array:
    """Scale a BGRA picture down to at most `longest` pixels. Hidden colours do not bleed into its edge."""
    if max(picture.shape) <= longest:
        return picture
    return cv2.cvtColor(shrink(cv2.cvtColor(picture, cv2.COLOR_RGBA2mRGBA), longest), cv2.COLOR_mRGBA2RGBA)


def cut_matte(page: Page, shape: Shape, area: Array | None) -> Array:
    """Return the matte, 0 to 255, of what a page has in an area. It is all 0 if that is blank."""
    if shape == Shape.PAPER:
        return page.paper.copy() if area is None else cv2.min(page.paper, area)
    if area is not None:
        return page.matte_of(page.drawings(page.reduced(area)))
    drawings = page.drawings()
    return page.matte_of([one for one in drawings if one.sum() > _AS_LARGE * drawings[0].sum()])


def _area_of(puppet: BuiltPuppet) -> float:
    return float(cv2.mean(puppet.cutout.matte)[0])


def box_matte(box: Box, picture: Array, name: str) -> Array:
    """Return a matte of the picture's size that is 255 in a box, whose corners may come in any order."""
    height, width = picture.shape[:2]
    left, right = sorted(np.clip(box[::2], 0, width))
    top, bottom = sorted(np.clip(box[1::2], 0, height))
    if min(right - left, bottom - top) < SMALLEST_SIDE / 2:
        raise PuppetryError(f"The box is too small, or is not on {name}, which is {width} by {height} pixels")
    boxed = np.zeros((height, width), np.uint8)
    boxed[top:bottom, left:right] = 255
    return boxed


def _puppets_on(
    photo: Array, sheet: FoundSheet, picture_shape: tuple[int, int], boxed: Array | None
) -> list[BuiltPuppet]:
    """Return a puppet of each drawing on a sheet, or one of all that is in the matte `boxed`."""
    page = Page(photo, resize_like(sheet.matte, photo))
    zoom = max(photo.shape[:2]) / max(picture_shape)

    def puppet(matte: Array, shape: Shape, area: Array | None, doubt: str) -> BuiltPuppet:
        cutout = Cutout(photo, page.paper, matte)
        return BuiltPuppet(cutout, shape, picture_shape, page, zoom, area=area, doubt=doubt or sheet.doubt)

    def whole_paper() -> list[BuiltPuppet]:
        matte = cut_matte(page, Shape.PAPER, boxed)
        return [puppet(matte, Shape.PAPER, boxed, "")] if matte.any() else []

    if sheet.shape == Shape.PAPER:
        return whole_paper()
    within = None if boxed is None else _without_intruders(page, page.reduced(boxed))
    drawings = page.drawings(within)
    if page.is_cut_out and not runs_off_picture(page.inside) and _outline_was_missed(page, drawings):
        return whole_paper()
    if not drawings:
        return []
    if within is not None:
        matte = page.matte_of(drawings)
        doubt = doubts.doubt_about(page, page.reduced(matte), np.zeros_like(within), within)
        return [puppet(matte, Shape.DRAWING, page.enlarged(within), doubt)]
    mattes = [page.matte_of([drawing]) for drawing in drawings]
    figures = [page.reduced(matte) for matte in mattes]
    everything = np.maximum.reduce(figures)
    puppets = []
    for matte, figure in zip(mattes, figures, strict=True):
        others = everything - figure
        area = page.enlarged(_nearest_to(figure, others)) if others.any() else None
        puppets.append(
            puppet(matte, Shape.DRAWING, area, doubts.doubt_about(page, figure, others, page.inside))
        )
    return [one for one in puppets if one.cutout.matte.any()]


def _nearest_to(figure: Array, others: Array) -> Array:
    """Return a mask of what is near a figure, and nearer to it than to the mask `others`."""
    distance = masks.distance_to(figure)
    return mask_of((distance <= NEAR * masks.longest_side(figure)) & (distance < masks.distance_to(others)))


def _without_intruders(page: Page, box: Array) -> Array:
    """Return a box's mask without the marks that reach in from outside, such as a neighbour's arm."""
    count, labels = cv2.connectedComponents(masks.grow(page.marks, 1.5))
    inside = np.bincount(labels[(page.marks & box) > 0], minlength=count)
    outside = np.bincount(labels[page.marks > box], minlength=count)
    intrudes = (outside > 0.15 * inside) & (inside < 0.5 * inside.max())
    return box & mask_of(~intrudes)[labels]


def _outline_was_missed(page: Page, drawings: list[Array]) -> bool:
    """Return whether little was found on paper that is cut to a shape, so that its edge is the outline."""
    if not drawings:
        return True
    marks = np.maximum.reduce(drawings)
    is_small = cv2.countNonZero(masks.hull(marks)) < 0.45 * cv2.countNonZero(masks.hull(page.inside))
    is_sparse = cv2.countNonZero(masks.fill_holes(masks.grow(marks, 2))) < 0.35 * cv2.countNonZero(
        page.inside
    )
    return is_small or (is_sparse and page.is_tiny and np.median(page.strength[marks > 0]) < 1.3)
