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
from .text import DEEPEST, MOST_JOINTS, broken, check_size, numbers, read_lines

_CHANNELS = {f"{axis}{kind}".lower(): f"{axis}{kind}" for axis in "XYZ" for kind in ("position", "rotation")}
# The first choice is part of a name, such as Arm{L}.
_KEYWORDS = re.compile(r"(\{[^\s{}]+\})|[{}]|(?<!\S)(?:OFFSET|CHANNELS)(?!\S)", re.IGNORECASE)


def read_bvh(path: Path, notes: list[str]) -> Clip:
    """What is odd but can be lived with is added to `notes`."""
    lines = read_lines(path)
    end = next((index for index, line in enumerate(lines) if line.strip().upper() == "MOTION"), len(lines))
    joints = _hierarchy(path, lines[:end])
    rest = [
        (number, line) for number, line in enumerate(lines[end + 1 :], end + 2) if line and not line.isspace()
    ]
    header = [re.fullmatch(r"\s*(frames|frame\s*time)\s*:(.*)", line, re.IGNORECASE) for _, line in rest[:2]]
    if len(header) < 2 or not (header[0] and header[1]):
        raise broken(
            path, min(end + 1, len(lines)), "MOTION, Frames: and Frame Time: should follow the skeleton"
        )
    (count,) = numbers(path, rest[0][0], header[0][2].split(), 1, "Frames")
    (frame_time,) = numbers(path, rest[1][0], header[1][2].split(), 1, "Frame Time")
    if not 1e-5 <= frame_time <= 60:
        raise broken(path, rest[1][0], f"a frame cannot last {frame_time:g} seconds")
    check_size(path.name, len(rest) - 2, len(joints))
    table = _table(path, rest[2:], sum(len(joint.channels) for joint in joints), notes)
    if len(table) != count:
        notes.append(f"{path.name} says that it has {count:g} frames, and has {len(table)}. Those are used")
    return _clip(joints, table, frame_time)


def _statements(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Some writers put a whole joint on one line."""
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith(("#", "//")):
            parts = _KEYWORDS.sub(
                lambda found: found[1] or f"\n{found[0]}" + "\n" * (found[0] in "{}"), line
            ).split("\n")
            yield from ((number, part.split()) for part in parts if part.split())


def _hierarchy(path: Path, lines: Sequence[str]) -> list[Joint]:
    joints: list[Joint] = []
    inside: list[int] = []  # open blocks; an End Site is -1
    opening = None
    for number, (word, *words) in _statements(lines):
        word = word.upper()
        in_joint = bool(inside) and inside[-1] >= 0
        if word == "{" and opening is not None:
            inside = [*inside, opening]
            opening = None
        elif opening is not None:
            raise broken(path, number, "a { should come here")
        elif (word == "ROOT" and not inside) or (word == "JOINT" and in_joint):
            if len(joints) == MOST_JOINTS:
                raise broken(path, number, f"a skeleton may have at most {MOST_JOINTS} joints")
            if len(inside) == DEEPEST:
                raise broken(path, number, f"a chain may have at most {DEEPEST} joints")
            opening = len(joints)
            joints.append(Joint(" ".join(words) or "Joint", inside[-1] if inside else -1, (0.0, 0.0, 0.0)))
        elif word == "END" and in_joint:
            opening = -1
        elif word == "}" and inside:
            inside.pop()
        elif word == "OFFSET" and inside:
            offset = numbers(path, number, words, 3, "OFFSET")
            index = inside[-1] if in_joint else inside[-2]
            joints[index] = (
                joints[index]._replace(offset=offset) if in_joint else joints[index]._replace(tip=offset)
            )
        elif word == "CHANNELS" and in_joint:
            channels = tuple(_CHANNELS.get(one.lower(), "") for one in words[1:])
            if "" in channels or words[:1] != [str(len(set(channels)))] or len(set(channels)) < len(channels):
                raise broken(path, number, "CHANNELS needs a count, and that many of Xposition to Zrotation")
            joints[inside[-1]] = joints[inside[-1]]._replace(channels=channels)
        elif word != "HIERARCHY":
            raise broken(
                path, number, f'"{word[:20]}" does not belong here' + ("" if joints else ". Is it a BVH?")
            )
    if not joints:
        raise PuppetryError(f"{path.name} holds no skeleton")
    if inside or opening is not None:
        raise broken(path, len(lines), "the skeleton ends before its last }")
    return joints


def _table(path: Path, rows: Sequence[tuple[int, str]], width: int, notes: list[str]) -> Array:
    if len(rows) > 1 and len(rows[-1][1].split()) < width:
        notes.append(f"{path.name} is cut short in line {rows[-1][0]}, which is left out")
        rows = rows[:-1]
    if not rows:
        raise PuppetryError(f"{path.name} has a skeleton and no frames")
    try:
        table = np.loadtxt([line for _, line in rows], ndmin=2, comments=None)
        if table.shape[1] == width and np.abs(table).max() < 1e12:
            return table
    except ValueError:
        pass  # the slow way finds the line
    return np.array([numbers(path, number, line.split(), width, "a frame") for number, line in rows])


def _clip(joints: Sequence[Joint], table: Array, frame_time: float) -> Clip:
    travel: dict[int, Array] = {}
    by_order: dict[str, dict[int, list[int]]] = defaultdict(dict)
    column = 0
    for index, joint in enumerate(joints):
        turns = [column + at for at, channel in enumerate(joint.channels) if channel.endswith("rotation")]
        by_order[_rotation_order(joint)][index] = turns
        for at, channel in enumerate(joint.channels):
            if channel.endswith("position"):
                if index not in travel:
                    travel[index] = np.tile(joint.offset, (len(table), 1))
                travel[index][:, "XYZ".index(channel[0])] = table[:, column + at]
        column += len(joint.channels)
    rotations = np.empty((len(table), len(joints), 4))
    for axes, columns in by_order.items():
        angles = np.radians(table[:, np.array(list(columns.values()), int)])
        rotations[:, list(columns)] = quaternions.from_eulers(axes, angles)
    return Clip(tuple(joints), rotations, frame_time, travel)


def _rotation_order(joint: Joint) -> str:
    return "".join(channel[0] for channel in joint.channels if channel.endswith("rotation"))


def bvh_text(clip: Clip) -> str:
    """The same clip always gives the same text."""
    lines = ["HIERARCHY"]
    columns = []
    open_joints = [-1]

    def write(*texts: str) -> None:
        lines.extend("\t" * min(len(open_joints) - 1, 64) + text for text in texts)

    def close_down_to(parent: int) -> None:
        while open_joints[-1] != parent:
            open_joints.pop()
            write("}")

    for index, joint in enumerate(clip.joints):
        close_down_to(joint.parent)
        write(f"{'ROOT' if joint.parent < 0 else 'JOINT'} {_as_name(joint.name)}", "{")
        open_joints.append(index)
        write(_offset(joint.offset), " ".join(["CHANNELS", str(len(joint.channels)), *joint.channels]))
        if joint.tip is not None:
            write("End Site", "{", f"\t{_offset(joint.tip)}", "}")
        angles = quaternions.to_eulers(clip.rotations[:, index], _rotation_order(joint))
        for channel in joint.channels:
            is_turn = channel.endswith("rotation")
            columns.append(
                np.degrees(angles[channel[0]]) if is_turn else clip.travel[index][:, "XYZ".index(channel[0])]
            )
    close_down_to(-1)
    lines += ["MOTION", f"Frames: {len(clip)}", f"Frame Time: {clip.frame_time:.9g}"]
    row = " ".join(["%.6f"] * len(columns))
    lines += [row % tuple(values) for values in (np.array(columns).T.round(6) + 0.0).tolist()]
    return "\n".join(lines) + "\n"


def _as_name(name: str) -> str:
    """An ASF may call a bone something that a BVH would take for its own syntax."""
    return _KEYWORDS.sub(lambda found: found[1] or f"{found[0].strip('{}')}_", name)


def _offset(offset: Sequence[float]) -> str:
    return "OFFSET " + " ".join(f"{round(value, 6) + 0.0:.6f}" for value in offset)
