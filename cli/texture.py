"""The texture command."""

import argparse

import numpy as np

from ..common.errors import PuppetryError
from ..common.files import write_whole
from ..video_puppetry.mocap.bvh import bvh_text
from ..video_puppetry.mocap.clip import Clip
from ..video_puppetry.mocap.files import humanoid_of
from ..video_puppetry.mocap.humanoid import Humanoid, lineage
from ..video_puppetry.texture.sources import SourceClip, as_source
from ..video_puppetry.texture.texturing import Textured, TextureSettings, texture
from ..video_puppetry.texture.timing import runs_of
from .mocap_shared import check_outputs, read_with_warnings, speed_of


def texture_file(options: argparse.Namespace) -> None:
    check_outputs([options.keyed, *options.source], options.out, options.plot)
    stored = read_with_warnings(options.keyed, drop_t_pose=False)[0]
    skipped = int(not options.keep_t_pose and stored.starts_with_t_pose())  # it stays, and is not textured
    keyed = stored.frames(slice(skipped, None)).in_world()
    body = humanoid_of(stored)
    clips = [(path.name, read_with_warnings(path, not options.keep_t_pose)[0]) for path in options.source]
    sources = [as_source(name, clip, humanoid_of(clip), keyed, body, {}) for name, clip in clips]
    spacing = options.key_spacing / keyed.frame_time if options.key_spacing else len(keyed)
    if options.key_spacing and spacing < 1.5:
        raise PuppetryError(f"Keys {options.key_spacing:g} s apart would protect nearly every frame")
    keys = np.arange(0, len(keyed) - 0.5, spacing).round().astype(int).tolist() if options.key_spacing else []
    settings = TextureSettings(
        synthesized=_joints_named(options.synthesize, keyed, body), keys=keys, seed=options.seed
    )
    result = texture(keyed, body, sources, settings)
    write_whole(options.out, bvh_text(stored.with_motion_of(result.clip)).encode())
    if options.plot:
        _plot(options, keyed, result, sources)
    for run in runs_of(result.path):
        first = run[0]
        last = run[-1]
        taken = f"{sources[first.source].name}, {first.source_start:.2f} to {last.source_end:.2f} s"
        print(f"{first.start:6.2f} to {last.end:6.2f} s  from {taken}")


def _joints_named(names: str, clip: Clip, body: Humanoid | None) -> set[int]:
    """Each with the joints below it, if it is "arms" or "upper"."""
    index = {joint.name.casefold(): at for at, joint in enumerate(clip.joints)}
    joints = set()
    for name in filter(None, map(str.strip, names.split(","))):
        if name.casefold() in index:
            joints.add(index[name.casefold()])
        elif name.casefold() not in ("arms", "upper"):
            raise PuppetryError(
                f'There is no bone "{name}" to synthesize. Give arms, upper, or the names of bones'
            )
        elif body is None:
            raise PuppetryError(
                f'The keyed skeleton is not a human\'s, so name its bones in place of "{name}"'
            )
        else:
            lower = {joint for leg in body.legs for joint in lineage(clip.parents, leg.end)}
            spine = [joint for joint in lineage(clip.parents, body.chest) if joint not in lower][:1]
            tops = {arm.upper for arm in body.arms} | set(spine * (name.casefold() == "upper"))
            joints |= {
                joint for joint in range(len(clip.joints)) if tops.intersection(lineage(clip.parents, joint))
            }
    return joints


def _plot(options: argparse.Namespace, keyed: Clip, result: Textured, sources: list[SourceClip]) -> None:
    from .plots import Chart, write_plot

    joins = np.array([run[0].start for run in runs_of(result.path)[1:]])
    speeds = {"keyed": speed_of(keyed), "textured": speed_of(result.clip)}
    taken = {}
    for index in sorted({piece.source for piece in result.path}):
        strokes = [
            ((one.start, one.source_start), (one.end, one.source_end), (np.nan, np.nan))
            for one in result.path
            if one.source == index
        ]
        seconds, source_seconds = np.reshape(strokes, (-1, 2)).T
        taken[sources[index].name] = seconds, source_seconds
    write_plot(
        options.plot,
        [
            Chart("Seconds of the sources", taken, joins, "joins"),
            Chart("Mean joint speed, m/s", speeds, joins, "joins"),
        ],
    )
