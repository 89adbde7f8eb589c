"""A take on disk, written a line a frame as it is performed, so that a crash loses none of it."""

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

FORMAT = 1
SUFFIX = ".journal"


def encode_poses(poses: dict[str, PaperPose]) -> dict[str, list[float]]:
    return {
        puppet: [
            int(p.state),
            p.layer,
            round(p.gain.real, 6),
            round(p.gain.imag, 6),
            round(p.shift.real, 3),
            round(p.shift.imag, 3),
        ]
        for puppet, p in poses.items()
    }


def decode_poses(rows: dict[str, list[Any]]) -> dict[str, PaperPose]:
    return {
        puppet: PaperPose(TrackState(r[0]), complex(r[2], r[3]), complex(r[4], r[5]), r[1])
        for puppet, r in rows.items()
    }


class JournalWriter:
    def __init__(self, path: Path, size: Size, names: dict[str, str], plan: Plan) -> None:
        """`names` gives the name of every armed puppet by its id."""
        self._file = path.open("w", encoding="utf-8", buffering=1)
        self._write({"format": FORMAT, "size": size, "names": names, "plan": asdict(plan)})

    def add(self, sample: TrackedFrame) -> None:
        weights = {
            key: {name: round(one, 4) for name, one in own.items()} for key, own in sample.weights.items()
        }
        self._write([round(sample.time, 6), encode_poses(sample.poses), *[weights] * bool(weights)])

    def _write(self, value: object) -> None:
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
    take: Take
    names: dict[str, str]
    plan: Plan


def read_journal(path: Path) -> Journal:
    """Every whole line. The last one may have been cut off."""
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline())
            check_format("This take", header["format"], FORMAT)
            samples = []
            for line in file:
                try:
                    time, rows, *weights = json.loads(line)
                except ValueError:
                    break
                samples.append(TrackedFrame(time, decode_poses(rows), *weights))
        width, height = header["size"]
        return Journal(Take.of((width, height), samples), header["names"], Plan(**header["plan"]))
    except OSError as error:
        raise PuppetryError(f"Cannot read the take {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise PuppetryError(f"The take {path} is damaged") from error
