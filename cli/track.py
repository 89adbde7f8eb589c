"""The track command."""

import argparse
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..common.files import check_writable, write_whole
from ..video_puppetry.export.formats import format_of
from ..video_puppetry.takes.take import Take
from ..video_puppetry.takes.tracks_csv import write_tracks
from ..vision.builder import checks
from ..vision.builder.build import BuiltPuppet, build
from ..vision.feed import Feed
from ..vision.footage import Footage
from ..vision.images import FLAT_SUFFIXES, encode_png, list_images, read_colour, read_image
from ..vision.records import Source, SourceKind, TrackedFrame, TrackState, View
from ..vision.sources import open_footage
from ..vision.tracking.live import LiveTracker
from ..vision.tracking.model import Model
from ..vision.tracking.refined import RefinedTracker
from ..vision.tracking.threads import tune_process
from .headless import require_blender, start_blender
from .progress import bar

Frames = list[tuple[int, TrackedFrame]]  # each with its index in the footage


def track(options: argparse.Namespace) -> None:
    """Cut out the puppets, track them through a video, and write the outputs.

    A blank page or a video that is cut short is an error, raised at the end so that the rest is kept.
    """
    _check_outputs(options)
    footage = open_footage(_source_of(options))
    height, width = footage.first_picture().shape[:2]
    cast, faults = _build_cast(options.puppets, options.background)
    if options.mattes:
        for name, built in cast.items():
            write_whole(options.mattes / f"{name}.png", encode_png(built.matte_in_picture()))
    models = {name: Model(built.cutout) for name, built in cast.items()}
    tune_process()
    track_footage = _track_live if options.live else _track_refined
    frames, statistics = track_footage(footage, models)
    from_pictures = {name: built.from_picture for name, built in cast.items()}
    write_tracks(options.out, frames, from_pictures, footage.reduction)
    take = Take.of((width, height), [tracked_frame for _, tracked_frame in frames])
    if not take.tracks:
        faults.append(f"None of the puppets was seen in {options.video.name}")
    elif options.blend or options.render:
        start_blender()
        from .blend_output import stage_take

        stage_take(cast, take, footage.rate, options.blend, options.render)
    for name in sorted(take.tracks):
        tracked = (take.tracks[name]["state"] == TrackState.TRACKED).sum()
        print(f"{name}: tracked in {tracked} of {len(frames)} frames")
    print("\n".join(statistics))
    warnings = [
        f"{name} was never found in {options.video.name}" for name in sorted(cast.keys() - take.tracks)
    ]
    for warning in filter(None, (*warnings, footage.rate_warning)):
        print(f"warning: {warning}", file=sys.stderr)
    if footage.fault:
        faults.append(f"{footage.fault}. The frames before that were kept")
    if faults:
        raise PuppetryError("\nerror: ".join(faults))


def _source_of(options: argparse.Namespace) -> Source:
    is_sequence = options.video.is_dir() or options.video.suffix.lower() in FLAT_SUFFIXES
    kind = SourceKind.SEQUENCE if is_sequence else SourceKind.VIDEO
    view = View(options.rotate // 90, options.mirror, options.corners)
    return Source(kind, str(options.video), options.rate, view=view)


def _check_outputs(options: argparse.Namespace) -> None:
    """Raise PuppetryError before the long work, if an output cannot be made or would overwrite an input."""
    if options.blend or options.render:
        require_blender()
    if options.blend and options.blend.suffix != ".blend":
        raise PuppetryError(f"{options.blend} must end in .blend")
    if options.render and not format_of(options.render.name):
        raise PuppetryError(f"{options.render} must end in .mp4, .webm, .mov or .gif")
    inputs = {path.resolve() for path in (options.video, options.puppets, options.background) if path}
    for path in filter(None, (options.out, options.blend, options.render, options.mattes)):
        if path.resolve() in inputs:
            raise PuppetryError(f"{path} is an input, and would be overwritten")
        check_writable(path / "matte.png" if path is options.mattes else path)


def _build_cast(folder: Path, background: Path | None) -> tuple[dict[str, BuiltPuppet], list[str]]:
    """Cut a puppet out of each picture in a folder. Return them by name, and why any others failed."""
    table = read_colour(background) if background else None
    paths = [path for path in list_images(folder) if not (background and path.samefile(background))]
    cast: dict[str, BuiltPuppet] = {}
    signatures: dict[str, bytes] = {}
    faults = []
    with bar("Cutting out", len(paths), "puppet") as progress:
        for path in paths:
            try:
                if path.stem in cast:
                    raise PuppetryError(f"Two pictures in {folder} are called {path.stem}. Rename one")
                built = build(read_image(path), table, path.name).cropped()
            except PuppetryError as error:
                faults.append(str(error))
                continue
            finally:
                progress.update()
            tracking_warning = checks.warning_for(built.cutout, signatures, lambda name: cast[name].cutout)
            for warning in filter(None, (built.doubt, tracking_warning)):
                progress.write(f"warning: {path.name}: {warning}", file=sys.stderr)
            cast[path.stem] = built
            signatures[path.stem] = checks.signature(built.cutout)
    if not cast:
        raise PuppetryError(
            "\nerror: ".join(faults) or f"There are no puppets in {folder}, only the background"
        )
    return cast, faults


def _track_refined(footage: Footage, models: Mapping[str, Model]) -> tuple[Frames, list[str]]:
    """Track every frame, looking both ways in time. Return the frames, and lines of statistics."""
    tracker = RefinedTracker(models)
    with bar("Tracking", footage.count, "frame") as progress:

        def pictures() -> Iterator[tuple[float, Array]]:
            for frame in footage.pictures():
                yield frame
                progress.update()

        began = time.perf_counter()
        tracked_frames = tracker.track(pictures())
    rate = len(tracked_frames) / (time.perf_counter() - began)
    return list(enumerate(tracked_frames)), [f"fps {rate:.1f}"]


def _track_live(footage: Footage, models: Mapping[str, Model]) -> tuple[Frames, list[str]]:
    """Track at the footage's own pace, as from a camera. Return the frames, and lines of statistics."""
    frames = []
    delays = []
    with (
        LiveTracker(models) as tracker,
        bar("Tracking", footage.count, "frame") as progress,
        Feed(footage) as feed,
    ):
        began = time.perf_counter()
        while (frame := feed.next()) is not None:
            tracked_frame = tracker.step(frame.picture, frame.time, frame.arrived)
            frames.append((frame.index, tracked_frame))
            delays.append(time.perf_counter() - frame.arrived)
            progress.update(frame.index + 1 - progress.n)
        rate = len(frames) / (time.perf_counter() - began)
    return frames, [
        f"dropped {feed.delivered - len(frames)} of {feed.delivered}",
        f"latency_ms {1000 * np.percentile(delays, 95):.1f} at the 95th percentile",
        f"fps {rate:.1f}",
    ]
