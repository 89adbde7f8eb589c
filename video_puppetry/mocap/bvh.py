"""Reading and writing BVH."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..curves import quaternions
from .clip import Clip, Joint
from .gaps import without_gaps
from .text import DEEPEST, MOST_JOINTS, check_size, is_usable, line_error, numbers, read_lines

_CHANNELS = {f"{axis}{kind}".lower(): f"{axis}{kind}" for axis in "XYZ" for kind in ("position", "rotation")}
# Where a line is split into statements. Group 1 is part of a name, such as Arm{L}, and is not split.
_KEYWORDS = re.compile(r"(\{[^\s{}]+\})|[{}]|(?<!\S)(?:OFFSET|CHANNELS)(?!\S)", re.IGNORECASE)
_HEADER = re.compile(r"\s*(frames|frame\s*time)\s*:(.*)", re.IGNORECASE)
_END_SITE = -1  # stands for an End Site among the indices of joints
_MOST_TABS = 64


def read_bvh(path: Path, notes: list[str]) -> Clip:
    """Read a BVH as a clip. Warnings for the user are added to `notes`."""
    lines = read_lines(path)
    motion_starts = (index for index, line in enumerate(lines) if line.strip().upper() == "MOTION")
    skeleton_end = next(motion_starts, len(lines))
    joints = _hierarchy(path, lines[:skeleton_end])
    numbered = enumerate(lines[skeleton_end + 1 :], skeleton_end + 2)
    rows = [(line_number, line) for line_number, line in numbered if line and not line.isspace()]
    stated_frames, frame_time = _header(path, rows[:2], min(skeleton_end + 1, len(lines)))
    check_size(path.name, len(rows) - 2, len(joints))
    table = _table(path, rows[2:], joints, notes)
    if len(table) != stated_frames:
        notes.append(
            f"{path.name} says that it has {stated_frames:g} frames, and has {len(table)}. Those are used"
        )
    return without_gaps(_clip(joints, table, frame_time), path.name, notes)


def _header(path: Path, rows: Sequence[tuple[int, str]], motion_line: int) -> tuple[float, float]:
    """Return the frame count and the seconds a frame, from the two numbered lines after MOTION."""
    fields = {}
    for line_number, line in rows:
        if match := _HEADER.fullmatch(line):
            keyword = "".join(match[1].lower().split())
            fields[keyword] = line_number, match[2].split()
    if len(fields) < 2:
        raise line_error(path, motion_line, "MOTION, Frames: and Frame Time: should follow the skeleton")
    count_line, count_words = fields["frames"]
    time_line, time_words = fields["frametime"]
    (count,) = numbers(path, count_line, count_words, 1, "Frames")
    (frame_time,) = numbers(path, time_line, time_words, 1, "Frame Time")
    if not 1e-5 <= frame_time <= 60:
        raise line_error(path, time_line, f"a frame cannot last {frame_time:g} seconds")
    return count, frame_time


def _statements(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each statement's line number and words. Some programs write a whole joint on one line."""

    def with_line_breaks(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        if match[0] in ("{", "}"):
            return f"\n{match[0]}\n"
        return f"\n{match[0]}"

    for line_number, line in enumerate(lines, 1):
        if line.lstrip().startswith(("#", "//")):
            continue
        for statement in _KEYWORDS.sub(with_line_breaks, line).split("\n"):
            if words := statement.split():
                yield line_number, words


def _hierarchy(path: Path, lines: Sequence[str]) -> list[Joint]:
    """Parse the lines before MOTION into joints."""
    joints: list[Joint] = []
    blocks: list[int] = []  # the joints whose { is open, outermost first
    opening = None  # the joint whose { must come next
    for line_number, (first, *words) in _statements(lines):
        keyword = first.upper()
        in_joint = bool(blocks) and blocks[-1] != _END_SITE
        if opening is not None:
            if keyword != "{":
                raise line_error(path, line_number, "a { should come here")
            blocks.append(opening)
            opening = None
        elif (keyword == "ROOT" and not blocks) or (keyword == "JOINT" and in_joint):
            if len(joints) == MOST_JOINTS:
                raise line_error(path, line_number, f"a skeleton may have at most {MOST_JOINTS} joints")
            if len(blocks) == DEEPEST:
                raise line_error(path, line_number, f"a chain may have at most {DEEPEST} joints")
            opening = len(joints)
            parent = blocks[-1] if blocks else -1
            joints.append(Joint(" ".join(words) or "Joint", parent, (0.0, 0.0, 0.0)))
        elif keyword == "END" and in_joint:
            opening = _END_SITE
        elif keyword == "}" and blocks:
            blocks.pop()
        elif keyword == "OFFSET" and blocks:
            offset = numbers(path, line_number, words, 3, "OFFSET")
            if in_joint:
                joints[blocks[-1]] = joints[blocks[-1]]._replace(offset=offset)
            else:
                joints[blocks[-2]] = joints[blocks[-2]]._replace(tip=offset)
        elif keyword == "CHANNELS" and in_joint:
            joints[blocks[-1]] = joints[blocks[-1]]._replace(channels=_channels(path, line_number, words))
        elif keyword != "HIERARCHY":
            hint = "" if joints else ". Is it a BVH?"
            raise line_error(path, line_number, f'"{keyword[:20]}" does not belong here{hint}')
    if not joints:
        raise PuppetryError(f"{path.name} holds no skeleton")
    if blocks or opening is not None:
        raise line_error(path, len(lines), "the skeleton ends before its last }")
    return joints


def _channels(path: Path, line_number: int, words: list[str]) -> tuple[str, ...]:
    """Check the words after CHANNELS, and return the channels in their usual spelling."""
    channels = tuple(_CHANNELS.get(word.lower(), "") for word in words[1:])
    has_count = words[:1] == [str(len(channels))]
    has_repeats = len(set(channels)) < len(channels)
    if "" in channels or has_repeats or not has_count:
        raise line_error(path, line_number, "CHANNELS needs a count, and that many of Xposition to Zrotation")
    return channels


def _table(path: Path, rows: Sequence[tuple[int, str]], joints: Sequence[Joint], notes: list[str]) -> Array:
    """Parse numbered lines into (frames, channels) values. A last line that is cut short is left out.

    Any value but a root's position may be NaN.
    """
    is_optional = [
        joint.parent >= 0 or channel.endswith("rotation") for joint in joints for channel in joint.channels
    ]
    optional = set(np.flatnonzero(is_optional).tolist())
    width = len(is_optional)
    if len(rows) > 1:
        last_number, last_line = rows[-1]
        if len(last_line.split()) < width:
            notes.append(f"{path.name} is cut short in line {last_number}, which is left out")
            rows = rows[:-1]
    if not rows:
        raise PuppetryError(f"{path.name} has a skeleton and no frames")
    try:
        table = np.loadtxt([line for _, line in rows], ndmin=2, comments=None)
        if table.shape[1] == width and is_usable(table, optional):
            return table
    except ValueError:
        pass  # parsing a line at a time finds the faulty one
    return np.array(
        [numbers(path, number, line.split(), width, "a frame", optional) for number, line in rows]
    )


def _clip(joints: Sequence[Joint], table: Array, frame_time: float) -> Clip:
    """Make a clip from a (frames, channels) table of positions and degrees."""
    travel: dict[int, Array] = {}
    # Each joint's columns of angles, grouped by rotation order so that a group is converted at once.
    by_order: dict[str, dict[int, list[int]]] = defaultdict(dict)
    first_column = 0
    for index, joint in enumerate(joints):
        angle_columns = []
        for column, channel in enumerate(joint.channels, first_column):
            if channel.endswith("rotation"):
                angle_columns.append(column)
            else:
                if index not in travel:
                    travel[index] = np.tile(joint.offset, (len(table), 1))
                travel[index][:, "XYZ".index(channel[0])] = table[:, column]
        by_order[_rotation_order(joint)][index] = angle_columns
        first_column += len(joint.channels)
    rotations = np.empty((len(table), len(joints), 4))
    for axes, columns_by_joint in by_order.items():
        columns = np.array(list(columns_by_joint.values()), int)
        rotations[:, list(columns_by_joint)] = quaternions.from_eulers(axes, np.radians(table[:, columns]))
    return Clip(tuple(joints), rotations, frame_time, travel)


def _rotation_order(joint: Joint) -> str:
    """Return the axes of a joint's rotation channels, such as "ZYX"."""
    return "".join(channel[0] for channel in joint.channels if channel.endswith("rotation"))


def bvh_text(clip: Clip) -> str:
    """Return a clip as the text of a BVH. The same clip always gives the same text."""
    lines = _hierarchy_lines(clip.joints)
    lines += ["MOTION", f"Frames: {len(clip)}", f"Frame Time: {clip.frame_time:.9g}"]
    columns = []
    for index, joint in enumerate(clip.joints):
        angles = quaternions.to_eulers(clip.rotations[:, index], _rotation_order(joint))
        for channel in joint.channels:
            axis = channel[0]
            if channel.endswith("rotation"):
                columns.append(np.degrees(angles[axis]))
            else:
                columns.append(clip.travel[index][:, "XYZ".index(axis)])
    table = np.array(columns).T.round(6) + 0.0  # adding 0 turns -0 into 0
    row_format = " ".join(["%.6f"] * len(columns))
    lines += [row_format % tuple(values) for values in table.tolist()]
    return "\n".join(lines) + "\n"


def _hierarchy_lines(joints: Sequence[Joint]) -> list[str]:
    """Return the HIERARCHY section for joints that are in depth-first order."""
    lines = ["HIERARCHY"]
    open_joints = [-1]

    def write(*texts: str) -> None:
        indent = "\t" * min(len(open_joints) - 1, _MOST_TABS)
        lines.extend(indent + text for text in texts)

    def close_down_to(parent: int) -> None:
        while open_joints[-1] != parent:
            open_joints.pop()
            write("}")

    for index, joint in enumerate(joints):
        close_down_to(joint.parent)
        keyword = "ROOT" if joint.parent < 0 else "JOINT"
        write(f"{keyword} {_safe_name(joint.name)}", "{")
        open_joints.append(index)
        write(_offset_line(joint.offset))
        write(" ".join(["CHANNELS", str(len(joint.channels)), *joint.channels]))
        if joint.tip is not None:
            write("End Site", "{", f"\t{_offset_line(joint.tip)}", "}")
    close_down_to(-1)
    return lines


def _safe_name(name: str) -> str:
    """Return a joint's name without anything that a BVH would take for its own syntax, as an ASF allows."""
    return _KEYWORDS.sub(lambda match: match[1] or f"{match[0].strip('{}')}_", name)


def _offset_line(offset: Sequence[float]) -> str:
    return "OFFSET " + " ".join(f"{round(value, 6) + 0.0:.6f}" for value in offset)
