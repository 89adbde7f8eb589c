"""The search command."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from ..common.errors import PuppetryError
from ..video_puppetry.search.hits import Hit
from ..video_puppetry.search.index import Index
from ..video_puppetry.search.indexing import update
from ..video_puppetry.search.library import Library
from ..video_puppetry.search.matching import search
from ..video_puppetry.search.pose import BONES
from ..video_puppetry.search.query import Query, read_poses
from ..worker.pool import parallel_map
from .progress import with_bar


def cache_folder() -> Path:
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual, "video-puppetry", "indexes")


def open_library(folder: Path) -> Index:
    """Return a folder's index, which is brought up to date first if need be."""
    library = Library.at(folder, cache_folder())
    if not library.listing.clips:
        raise PuppetryError(f"{folder} holds no BVH or AMC files")
    if library.is_indexed:
        return library.index
    return with_bar("Indexing", update(library.index, library.listing, library.index_file, parallel_map))


def search_library(options: argparse.Namespace) -> None:
    poses = [(str(path), read_poses(path)) for path in options.queries]
    index = open_library(options.library)
    for entry in index.entries:
        if entry.problem:
            print(f"warning: skipped {entry.path}: {entry.problem}", file=sys.stderr)
    if not len(index.directions):
        raise PuppetryError(f"No file in {options.library} can be searched")
    if not poses and not options.text.strip():
        clips = sum(entry.poses > 0 for entry in index.entries)
        print(json.dumps({"clips": clips}) if options.json else f"{clips} clips are indexed")
        return
    for name, wanted in poses or [("", np.zeros((0, len(BONES), 3)))]:
        hits = search([index], Query(wanted, options.text, mirror=options.mirror), options.top)
        if options.json:
            print(json.dumps({"query": name or options.text, "results": [_fields(hit) for hit in hits]}))
            continue
        print(f"{name or options.text}:{'' if hits else ' no clip fits'}")
        for rank, hit in enumerate(hits, 1):
            line = "{:3}  {score:.2f}  {start:6.2f} to {end:6.2f} s  {clip}  {description}".format(
                rank, **_fields(hit)
            )
            print(f"{line}{' (mirrored)' * hit.is_mirrored}")


def _fields(hit: Hit) -> dict[str, Any]:
    return {
        "clip": str(hit.path),
        "start": round(hit.second_of(hit.span[0]), 3),
        "end": round(hit.second_of(hit.span[-1]), 3),
        "score": round(hit.score, 4),
        "times": [round(hit.second_of(pose), 3) for pose in hit.poses],
        "mirrored": hit.is_mirrored,
        "description": hit.clip.description,
    }
