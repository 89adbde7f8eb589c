"""Reading Acclaim's ASF skeletons and AMC motions, the format of CMU's database and of HDM05."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..curves import quaternions
from .clip import Clip, Joint
from .text import DEEPEST, MOST_JOINTS, MOST_SAMPLES, broken, check_size, numbers, read_lines

RATE = 120  # an AMC does not say; nearly all of CMU's are this
_INCH = 0.0254
_TURNS = ("Zrotation", "Yrotation", "Xrotation")
_DOFS = ("rx", "ry", "rz", "tx", "ty", "tz", "l")


@dataclass
class _Bone:
    name: str = "root"
    direction: tuple[float, ...] = (0.0, 0.0, 0.0)
    length: float = 0.0
    axis: tuple[float, ...] = (0.0, 0.0, 0.0)
    axis_order: str = "XYZ"
    dofs: tuple[str, ...] = ()


@dataclass
class _Skeleton:
    bones: dict[str, _Bone]
    children: dict[str, list[str]]
    length_unit: float = 1.0  # inches are multiplied by it
    in_degrees: bool = True


def find_skeleton(motion: Path) -> Path:
    """02.asf serves 02_01.amc. A folder's only ASF serves all of its motions."""
    found = sorted(path for path in motion.absolute().parent.iterdir() if path.suffix.lower() == ".asf")
    named = [path for path in found if f"{motion.stem}_".lower().startswith(f"{path.stem}_".lower())]
    if not named and len(found) != 1:
        raise PuppetryError(
            f"{motion.name} needs its skeleton beside it, such as {motion.stem.split('_')[0]}.asf"
        )
    return max(named or found, key=lambda path: len(path.stem))


def _rows(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        if words := line.partition("#")[0].split():
            yield number, words


def _read_skeleton(path: Path) -> _Skeleton:
    bone = _Bone()
    section = ""
    skeleton = _Skeleton({"root": bone}, defaultdict(list))
    placed = {"root"}
    for number, (first, *words) in _rows(read_lines(path)):
        word = first.lower()
        if word.startswith(":"):
            section = word
            bone = skeleton.bones["root"]
        elif section == ":units" and word == "length":
            (skeleton.length_unit,) = numbers(path, number, words, 1, "length")
            if skeleton.length_unit <= 0:
                raise broken(path, number, "the unit of length must be above 0")
        elif section == ":units" and word == "angle":
            skeleton.in_degrees = not "".join(words).lower().startswith("rad")
        elif section == ":bonedata" and word == "begin":
            bone = _Bone("")
        elif section == ":bonedata" and word == "end":
            if not bone.name or bone.name.lower() in skeleton.bones or len(skeleton.bones) == MOST_JOINTS:
                raise broken(
                    path, number, f"each bone needs a name of its own, and there may be {MOST_JOINTS}"
                )
            skeleton.bones[bone.name.lower()] = bone
        elif section in (":root", ":bonedata"):
            _read_field(path, number, bone, word, words)
        elif section == ":hierarchy" and word not in ("begin", "end"):
            for name in (word, *map(str.lower, words)):
                if name not in skeleton.bones:
                    raise broken(path, number, f'there is no bone "{name[:30]}"')
            for name in map(str.lower, words):
                if name in placed:
                    raise broken(path, number, f'"{name}" has a parent already')
                placed.add(name)
                skeleton.children[word].append(name)
    if not skeleton.children["root"]:
        raise PuppetryError(f"{path.name} has no :hierarchy from its root. It is cut short, or is not an ASF")
    level = ["root"]
    for _ in range(DEEPEST):
        if not (level := [child for name in level for child in skeleton.children[name]]):
            return skeleton
    raise PuppetryError(f"{path.name} has a chain of over {DEEPEST} joints, which is the most there may be")


def _read_field(path: Path, number: int, bone: _Bone, word: str, words: list[str]) -> None:
    if word == "name" and words:
        bone.name = words[0]
    elif word == "direction":
        bone.direction = numbers(path, number, words, 3, word)
    elif word == "length":
        (bone.length,) = numbers(path, number, words, 1, word)
    elif word == "orientation":
        bone.axis = numbers(path, number, words, 3, word)
    elif word == "axis":
        bone.axis_order = "".join(words[-1:]).upper()
        if sorted(bone.axis_order) != list("XYZ"):
            raise broken(path, number, "axis should end in an order, such as XYZ")
        bone.axis = numbers(path, number, words[:-1], 3, word) if words[:-1] else bone.axis
    elif word in ("dof", "order"):
        bone.dofs = tuple(map(str.lower, words))
        if not set(bone.dofs) <= set(_DOFS):
            raise broken(path, number, f"{word} may list only {', '.join(_DOFS)}")


def _read_motion(path: Path, skeleton: _Skeleton, notes: list[str]) -> tuple[dict[str, Array], bool]:
    """Each moving bone's (frames, dofs) values, and whether angles are in degrees."""
    lines = read_lines(path)
    if len(lines) * len(skeleton.bones) > MOST_SAMPLES:  # only then is it worth counting
        frames = sum(line.partition("#")[0].strip().isdigit() for line in lines)
        check_size(path.name, frames, len(skeleton.bones))
    starts = [number - 1 for number, words in islice(_rows(lines), 2000) if words[0].isdigit()][:3]
    if len(starts) == 3:
        first_frames, in_degrees = _read_lines(path, lines[: starts[2]], skeleton, [])
        if (values := _read_columns(lines[starts[0] :], starts[1] - starts[0], first_frames)) is not None:
            return values, in_degrees
    return _read_lines(path, lines, skeleton, notes)


def _read_columns(lines: list[str], period: int, first_frames: dict[str, Array]) -> dict[str, Array] | None:
    """The quick way, for a file whose frames all list the same bones in the same order. Most do."""
    if len(lines) % period or not all(line.strip().isdigit() for line in lines[::period]):
        return None
    values: dict[str, Array] = {
        name: np.zeros((len(lines) // period, own.shape[1])) for name, own in first_frames.items()
    }
    for row, words in enumerate(map(str.split, lines[1:period]), 1):
        if not words or (name := words[0].lower()) not in values:
            return None
        fields = [("name", f"U{len(name) + 1}"), ("values", float, values[name].shape[1:])]
        try:
            table = np.loadtxt(lines[row::period], np.dtype(fields), comments=None)
        except ValueError:
            return None
        if (
            len(table) != len(values[name])
            or (table["name"] != words[0]).any()
            or not np.abs(table["values"]).max() < 1e12
        ):
            return None
        values[name] = table["values"]
    return values


def _read_lines(
    path: Path, lines: list[str], skeleton: _Skeleton, notes: list[str]
) -> tuple[dict[str, Array], bool]:
    moving = {name: bone for name, bone in skeleton.bones.items() if bone.dofs}
    frames: list[tuple[int, dict[str, tuple[int, list[str]]]]] = []
    in_degrees = skeleton.in_degrees
    for number, (first, *words) in _rows(lines):
        word = first.lower()
        if word.startswith(":"):
            in_degrees = {":degrees": True, ":radians": False}.get(word, in_degrees)
        elif word.isdigit() and not words:
            frames.append((number, {}))
        elif frames and word in skeleton.bones:
            frames[-1][1][word] = number, words
        elif words or not frames:
            cause = (
                f'its skeleton has no bone "{first[:30]}"' if frames else "a frame number should come first"
            )
            raise broken(path, number, cause)
    if not frames or not frames[0][1]:
        raise PuppetryError(f"{path.name} has no frames")
    listed = [name for name in moving if name in frames[0][1]]
    last = frames[-1][1]
    if len(frames) > 1 and any(
        name not in last or len(last[name][1]) < len(moving[name].dofs) for name in listed
    ):
        notes.append(f"{path.name} is cut short in its last frame, which is left out")
        frames.pop()
    values = {name: np.zeros((len(frames), len(bone.dofs))) for name, bone in moving.items()}
    for name in listed:
        for index, (start, frame) in enumerate(frames):
            if name not in frame:
                raise broken(path, start, f"this frame lacks {name}")
            values[name][index] = numbers(path, *frame[name], len(moving[name].dofs), name)
    return values, in_degrees


def read_amc(path: Path, notes: list[str]) -> Clip:
    if not path.is_file():
        raise PuppetryError(f"There is no file {path}")
    skeleton = _read_skeleton(find_skeleton(path))
    values, in_degrees = _read_motion(path, skeleton, notes)
    if not values:
        raise PuppetryError(f"The skeleton of {path.name} has no bone that can move")
    frames = len(next(iter(values.values())))
    joints: list[Joint] = []
    waiting: list[tuple[str, int, tuple[float, ...]]] = [("root", -1, (0.0, 0.0, 0.0))]
    rotations = []
    while waiting:  # depth first, which is the order that a BVH needs
        name, parent, offset = waiting.pop()
        bone = skeleton.bones[name]
        below = skeleton.children[name]
        end = tuple(bone.length * part for part in bone.direction)
        waiting += [(child, len(joints), end) for child in reversed(below)]
        channels = ("Xposition", "Yposition", "Zposition") * (parent < 0) + _TURNS
        joints.append(Joint(bone.name, parent, offset, channels, None if below else end))
        rotations.append(
            _rotation(bone, values.get(name, np.zeros((frames, 0))), in_degrees, skeleton.in_degrees)
        )
    root = skeleton.bones["root"].dofs
    travel = [
        values["root"][:, root.index(dof)] if dof in root else np.zeros(frames) for dof in ("tx", "ty", "tz")
    ]
    return Clip(
        tuple(joints),
        np.stack(rotations, 1),
        1 / RATE,
        {0: np.stack(travel, 1)},
        _INCH / skeleton.length_unit,
    )


def _rotation(bone: _Bone, values: Array, in_degrees: bool, axis_in_degrees: bool) -> Array:
    """The first axis that is listed turns first, about the bone's own axes."""
    turns = [index for index, dof in enumerate(bone.dofs) if dof.startswith("r")][::-1]
    angles = np.radians(values[:, turns]) if in_degrees else values[:, turns]
    motion = quaternions.from_eulers("".join(bone.dofs[index][1].upper() for index in turns), angles)
    order = bone.axis_order[::-1]
    axis = np.array([bone.axis["XYZ".index(letter)] for letter in order])
    own = quaternions.from_eulers(order, np.radians(axis) if axis_in_degrees else axis)
    return np.c_[motion[:, :3] @ quaternions.rotate(own, np.eye(3)), motion[:, 3]]
