"""Bringing an index up to date with its library."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...common.progress import Work
from ..mocap.files import humanoid_of, read_clip
from ..mocap.humanoid import TYPICAL_LEG, Limb, length_of
from .descriptions import LARGEST_LIST, describe, read_lists
from .index import RATE, Entry, Index, write_index
from .pose import AT, directions_of, points_of

_SAVE_EVERY = 15  # seconds, so that little is lost by cancelling

_Read = tuple[Entry, Array, Array]


class Listing(NamedTuple):
    clips: dict[str, str]  # stamps, by path in the library
    lists: dict[str, str]  # the same, of text files that may hold descriptions

    @property
    def lists_stamp(self) -> str:
        return repr(self.lists)

    def is_in(self, index: Index) -> bool:
        known = {entry.path: entry.stamp for entry in index.entries}
        return known == self.clips and index.lists_stamp == self.lists_stamp


def list_library(folder: Path) -> Listing:
    if not folder.is_dir():
        raise PuppetryError(f"There is no folder {folder}")
    listing = Listing({}, {})
    visited = set()
    for root, folders, names in os.walk(folder, followlinks=True):
        here = Path(root)
        if (real := here.resolve()) in visited:  # links can run in a circle
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        kinds = {name: name[-4:].lower() for name in sorted(names) if not name.startswith(".")}
        skeletons = "".join(f" {_stamp(here / name)}" for name, kind in kinds.items() if kind == ".asf")
        prefix = "" if here == folder else f"{here.relative_to(folder).as_posix()}/"
        for name, kind in kinds.items():
            if kind in (".bvh", ".amc"):
                listing.clips[prefix + name] = _stamp(here / name) + skeletons * (kind == ".amc")
            elif (
                kind in (".txt", ".csv", ".tsv")
                and (here / name).is_file()
                and (here / name).stat().st_size < LARGEST_LIST
            ):
                listing.lists[prefix + name] = _stamp(here / name)
    return listing


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "gone"  # reading it will say why
    return f"{status.st_size}:{status.st_mtime_ns}"


def update(
    index: Index, listing: Listing, path: Path, spread: Callable[..., Iterable[_Read]] = map
) -> Work[Index]:
    """Read what has changed, and write the index to the path. `spread` works like `map`."""
    listed = read_lists(index.folder / name for name in listing.lists)
    read: dict[str, _Read] = {
        entry.path: (entry, index.directions[index.poses_of(at)], index.heights[index.poses_of(at)])
        for at, entry in enumerate(index.entries)
        if listing.clips.get(entry.path) == entry.stamp
    }

    def save() -> Index:
        parts = [read[name] for name in listing.clips if name in read]
        nothing = Index.empty(index.folder)
        made = Index(
            index.folder,
            [entry._replace(description=describe(Path(entry.path), listed)) for entry, _, _ in parts],
            np.concatenate([nothing.directions, *(part[1] for part in parts)]),
            np.concatenate([nothing.heights, *(part[2] for part in parts)]),
            listing.lists_stamp,
        )
        write_index(path, made)
        return made

    changed = [name for name in listing.clips if name not in read]
    due = time.monotonic() + _SAVE_EVERY
    entries = [Entry(name, listing.clips[name]) for name in changed]
    for done, result in enumerate(spread(partial(_read, index.folder), entries), 1):
        read[result[0].path] = result
        yield done / len(changed)
        if (now := time.monotonic()) > due:
            save()
            due = time.monotonic() + max(_SAVE_EVERY, 40 * (time.monotonic() - now))
    return save()


def _read(folder: Path, entry: Entry) -> _Read:
    path = folder / entry.path
    nothing = Index.empty(folder)
    try:
        clip = read_clip(path, [])
        if (body := humanoid_of(clip)) is None:
            raise PuppetryError(f"{path.name} has no human skeleton")
    except PuppetryError as error:
        return entry._replace(problem=str(error)), nothing.directions, nothing.heights
    start = clip.frame_time * clip.starts_with_t_pose()
    clip = clip.sampled(np.arange(start, clip.times[-1] + 1e-6, 1 / RATE))
    points = points_of(clip, body)
    leg = length_of(Limb(AT["hip.L"], AT["knee.L"], AT["ankle.L"]), points) + 1e-9
    floor = np.percentile(points[:, [AT["ankle.L"], AT["ankle.R"]], 2].min(1), 10)
    heights = (points[:, 0, 2] - floor) * TYPICAL_LEG / leg
    entry = entry._replace(poses=len(points), start=start)
    return entry, directions_of(points).astype(np.float32), heights.astype(np.float32)
