"""The latest search's results and their pictures, for the panel and the viewport. None of it is saved."""

import time
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import bpy.utils.previews
import numpy as np

from ....common.arrays import Array
from ...search import index, pictures, pose

if TYPE_CHECKING:
    from ...search.hits import Hit
    from ...search.query import Query

PAGE = 4
PREVIEW_SIZE = 160  # pixels
_LONGEST_PREVIEW = 200  # frames of the index: ten seconds
_ICON_SIZE = 96
_MOST_ICONS = 300


@dataclass
class SearchResults:
    indexes: "list[index.Index]" = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # why each bad file was
    has_cmu: bool = False
    query: "Query | None" = None  # None until there has been a search
    hits: "list[Hit]" = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)  # for the hits of this page
    page: int = 0

    @property
    def pages(self) -> int:
        return -(-len(self.hits) // PAGE)

    @property
    def shown(self) -> "list[tuple[int, Hit]]":
        """With their numbers, from 1."""
        return list(enumerate(self.hits, 1))[PAGE * self.page : PAGE * (self.page + 1)]

    def show(self, query: "Query | None", hits: "list[Hit]", page: int = 0) -> None:
        self.query = query
        self.hits = hits
        self.page = page
        self.reasons = [", ".join(hit.reasons(query)[:3]) for _, hit in self.shown] if query else []
        _preview_frame.cache_clear()
        if _icons and len(_icons[0]) > _MOST_ICONS:
            free_icons()


search_results = SearchResults()
_icons: list[Any] = []


def icon_of(directions: Array) -> int:
    if not _icons:
        _icons.append(bpy.utils.previews.new())
    if (key := directions.tobytes().hex()) not in _icons[0]:
        icon = _icons[0].new(key)
        pixels = np.ones((_ICON_SIZE, _ICON_SIZE, 4), np.float32)
        pixels[..., :3] = pictures.picture_of(directions, _ICON_SIZE)
        icon.image_size = _ICON_SIZE, _ICON_SIZE
        icon.image_pixels_float.foreach_set(pixels.ravel())
    return int(_icons[0][key].icon_id)


def free_icons() -> None:
    while _icons:
        bpy.utils.previews.remove(_icons.pop())


def previews() -> Array:
    """This page's hits side by side, as they are now in their loops. BGR, top row first."""
    tick = int(time.monotonic() * index.RATE)
    return np.hstack(
        [
            _preview_frame(number, tick % len(hit.span[:_LONGEST_PREVIEW]))
            for number, hit in search_results.shown
        ]
    )


@lru_cache(maxsize=PAGE * _LONGEST_PREVIEW)
def _preview_frame(number: int, step: int) -> Array:
    hit = search_results.hits[number - 1]
    now, matched = hit.directions([hit.span[step], (*hit.poses, 0)[0]])
    picture = pictures.picture_of(now, PREVIEW_SIZE, pose.heading_of(matched), hit.height(hit.span[step]))
    picture[:, -2:] = 0.06
    return (255 * picture[::-1, :, ::-1]).astype(np.uint8)
