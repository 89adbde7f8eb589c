"""A take on disk, written a line a frame as it is performed, so that a crash loses none of it.

Each line is JSON: first a header, then [seconds, poses, weights, controls], which ends early if it can.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from ...common.arrays import Size
from ...common.errors import PuppetryError, check_format
from ...vision.records import PaperPose, TrackedFrame, TrackState
from .plan import Plan
from .take import Take

FORMAT = 2
SUFFIX = ".journal"


def encode_poses(poses: dict[str, PaperPose]) -> dict[str, list[float]]:
    """Return each puppet's pose as a row for JSON: state, layer, then the x and y of gain and of shift."""
    return {
        puppet_id: [
            int(pose.state),
            pose.layer,
            round(pose.gain.real, 6),
            round(pose.gain.imag, 6),
            round(pose.shift.real, 3),
            round(pose.shift.imag, 3),
        ]
        for puppet_id, pose in poses.items()
    }


def decode_poses(rows: dict[str, list[Any]]) -> dict[str, PaperPose]:
    """Return the poses in rows that `encode_poses` made, by puppet id."""
    return {
        puppet_id: PaperPose(
            state=TrackState(row[0]),
            gain=complex(row[2], row[3]),
            shift=complex(row[4], row[5]),
            layer=row[1],
        )
        for puppet_id, row in rows.items()
    }


def _rounded(values: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    """Return weights or controls with no more decimals than a journal needs."""
    return {owner: {name: round(value, 4) for name, value in own.items()} for owner, own in values.items()}


class JournalWriter:
    """Writes a journal, flushing every line. Use it in a `with` block."""

    def __init__(self, path: Path, size: Size, names: dict[str, str], plan: Plan) -> None:
        """Create the file and write its header. `names` gives the name of every armed puppet by its id."""
        self._file = path.open("w", encoding="utf-8", buffering=1)
        self._write({"format": FORMAT, "size": size, "names": names, "plan": asdict(plan)})

    def add(self, sample: TrackedFrame) -> None:
        """Append one tracked frame."""
        weights = _rounded(sample.weights)
        line: list[object] = [round(sample.time, 6), encode_poses(sample.poses)]
        if sample.controls:
            line += [weights, _rounded(sample.controls)]
        elif weights:
            line.append(weights)
        self._write(line)

    def _write(self, value: object) -> None:
        """Write a value as one line of JSON. If the disk refuses it, close the file."""
        try:
            self._file.write(json.dumps(value, separators=(",", ":")) + "\n")
        except OSError as error:
            self.__exit__()
            raise PuppetryError(f"Cannot write the take to the disk: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # only a line that was refused is left to write
            self._file.close()


@dataclass(frozen=True)
class Journal:
    """What a journal file holds: the take, its performers' names by id, and where it goes in the film."""

    take: Take
    names: dict[str, str]
    plan: Plan


def read_journal(path: Path) -> Journal:
    """Read a journal up to its first broken line, since a crash may have cut the last one off."""
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline())
            check_format("This take", header["format"], FORMAT)
            tracked_frames = []
            for line in file:
                try:
                    time, rows, *others = json.loads(line)
                except ValueError:
                    break
                tracked_frames.append(TrackedFrame(time, decode_poses(rows), *others))
        width, height = header["size"]
        return Journal(Take.of((width, height), tracked_frames), header["names"], Plan(**header["plan"]))
    except OSError as error:
        raise PuppetryError(f"Cannot read the take {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise PuppetryError(f"The take {path} is damaged") from error
