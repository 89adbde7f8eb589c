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
    """Give a keyed clip the detail of mocap, write it as BVH, and print which mocap went where."""
    check_outputs([options.keyed, *options.source], options.out, options.plot)
    stored, _ = read_with_warnings(options.keyed, drop_t_pose=False)
    skipped = int(not options.keep_t_pose and stored.starts_with_t_pose())  # it stays, and is not textured
    keyed = stored.frames(slice(skipped, None)).in_world()
    body = humanoid_of(stored)
    clips = [(path.name, read_with_warnings(path, not options.keep_t_pose)[0]) for path in options.source]
    sources = [as_source(name, clip, humanoid_of(clip), keyed, body, {}) for name, clip in clips]
    keys = _spaced_keys(keyed, options.key_spacing) if options.key_spacing else []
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
        origin = f"{sources[first.source].name}, {first.source_start:.2f} to {last.source_end:.2f} s"
        print(f"{first.start:6.2f} to {last.end:6.2f} s  from {origin}")


def _spaced_keys(clip: Clip, seconds: float) -> list[int]:
    """Return frames of a clip that are `seconds` apart, from its first."""
    spacing = seconds / clip.frame_time  # frames
    if spacing < 1.5:
        raise PuppetryError(f"Keys {seconds:g} s apart would protect nearly every frame")
    return np.arange(0, len(clip) - 0.5, spacing).round().astype(int).tolist()


def _joints_named(names: str, clip: Clip, body: Humanoid | None) -> set[int]:
    """Return the joints in a list with commas, which may hold bones' names, "arms" and "upper"."""
    index_by_name = {joint.name.casefold(): index for index, joint in enumerate(clip.joints)}
    joints = set()
    for name in filter(None, map(str.strip, names.split(","))):
        if name.casefold() in index_by_name:
            joints.add(index_by_name[name.casefold()])
        elif name.casefold() not in ("arms", "upper"):
            raise PuppetryError(
                f'There is no bone "{name}" to synthesize. Give arms, upper, or the names of bones'
            )
        elif body is None:
            raise PuppetryError(
                f'The keyed skeleton is not a human\'s, so name its bones in place of "{name}"'
            )
        else:
            joints |= _upper_joints(clip, body, with_spine=name.casefold() == "upper")
    return joints


def _upper_joints(clip: Clip, body: Humanoid, with_spine: bool) -> set[int]:
    """Return the joints of both arms, and if asked those of the spine and all that hangs from it."""
    roots = {arm.upper for arm in body.arms}
    if with_spine:
        lower_body = {joint for leg in body.legs for joint in lineage(clip.parents, leg.end)}
        spine = [joint for joint in lineage(clip.parents, body.chest) if joint not in lower_body]
        roots.update(spine[:1])
    return {joint for joint in range(len(clip.joints)) if roots.intersection(lineage(clip.parents, joint))}


def _plot(options: argparse.Namespace, keyed: Clip, result: Textured, sources: list[SourceClip]) -> None:
    """Write charts of which mocap went where, and of the joints' speed before and after."""
    from .plots import Chart, write_plot

    joins = np.array([run[0].start for run in runs_of(result.path)[1:]])
    speeds = {"keyed": speed_of(keyed), "textured": speed_of(result.clip)}
    source_lines = {}
    for index in sorted({piece.source for piece in result.path}):
        strokes = [
            ((piece.start, piece.source_start), (piece.end, piece.source_end), (np.nan, np.nan))
            for piece in result.path
            if piece.source == index
        ]
        seconds, source_seconds = np.reshape(strokes, (-1, 2)).T
        source_lines[sources[index].name] = seconds, source_seconds
    write_plot(
        options.plot,
        [
            Chart("Seconds of the sources", source_lines, joins, "joins"),
            Chart("Mean joint speed, m/s", speeds, joins, "joins"),
        ],
    )
