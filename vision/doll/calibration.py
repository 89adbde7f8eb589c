"""Calibrating two cameras from pictures of a chessboard."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array, Size
from ...common.errors import PuppetryError
from ..images import read_colour
from .stereo import StereoCalibration

LEAST_PAIRS = 6
WORST_RMS = 1.0
_LEAST_TILT = np.radians(12)  # between two views of the board
_QUICKLY = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
_REFINING = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.005


class Board(NamedTuple):
    columns: int  # of inner corners
    rows: int
    square: float  # millimetres

    @property
    def points(self) -> Array:
        return (
            np.array([(x, y, 0) for y in range(self.rows) for x in range(self.columns)], "f4") * self.square
        )

    def svg(self) -> str:
        """To print at its true size."""
        side = self.square
        across = self.columns + 1
        down = self.rows + 1
        dark = "".join(f"M{x} {y}h1v1h-1z" for x in range(across) for y in range(down) if (x + y) % 2 == 0)
        page = f'width="{(across + 1) * side:g}mm" height="{(down + 1) * side:g}mm" '
        page += f'viewBox="-0.5 -0.5 {across + 1} {down + 1}"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {page}><path d="{dark}"/></svg>\n'


def find_pair(pictures: Sequence[Array], board: Board) -> Array | None:
    """(2, corners, 2) in the same order in both pictures, if the whole board is in both."""
    found = []
    for picture in pictures:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        is_found, corners = cv2.findChessboardCorners(grey, board[:2], flags=_QUICKLY)
        if not is_found:
            return None
        grid = corners.reshape(board.rows, board.columns, 2)
        reach = int(
            np.clip(
                0.35 * min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1)), 2, 9
            )
        )
        found.append(cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), _REFINING).reshape(grid.shape))
    left, right = found
    # A board may look the same when it is turned, so the cameras may each start at another corner.
    turns = [right, right[::-1], right[:, ::-1], right[::-1, ::-1]]
    turns += [one.swapaxes(0, 1) for one in turns if board.rows == board.columns]
    right = max(turns, key=lambda one: ((one - one.mean((0, 1))) * left).sum())
    return np.array([left, right]).reshape(2, -1, 2)


def calibrate(pairs: Sequence[Array], size: Size, board: Board, tried: int = 0) -> StereoCalibration:
    if len(pairs) < LEAST_PAIRS:
        raise PuppetryError(
            f"Too few pairs: a whole {board.columns}x{board.rows} board is in {len(pairs)} of "
            f"{tried or len(pairs)}, and {LEAST_PAIRS} are needed. "
            "Count the inner corners, and keep the board in both pictures"
        )
    points = [board.points] * len(pairs)
    seen = [[np.float32(pair[side]) for pair in pairs] for side in (0, 1)]
    plain = cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST  # a few pictures cannot tell more of a lens
    try:
        left, right = (cv2.calibrateCamera(points, one, size, None, None, flags=plain) for one in seen)
        flags = plain | cv2.CALIB_USE_INTRINSIC_GUESS
        rms, *lenses, rotation, translation, _, _ = cv2.stereoCalibrate(
            points, *seen, *left[1:3], *right[1:3], size, flags=flags
        )
    except cv2.error as error:
        raise PuppetryError("These pictures give no calibration. Show the board at several tilts") from error
    if not rms <= WORST_RMS:
        raise PuppetryError(
            f"The error is {rms:.1f} px RMS, and may be {WORST_RMS:g}. Keep the board flat and still, keep "
            "the cameras still, and check that the pictures are paired in order"
        )
    facing = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in left[3]])
    if np.abs(facing @ facing.T).min() > np.cos(_LEAST_TILT):
        raise PuppetryError("The board faces the same way in every pair. Tilt it left, right, up and down")
    rig = StereoCalibration(
        size,
        np.array(lenses[::2]),
        np.array([one.ravel()[:5] for one in lenses[1::2]]),
        rotation,
        translation.ravel(),
        rms,
    )
    if rig.baseline_mm < 0.1 * board.square:
        raise PuppetryError("The left and the right pictures are from the same place. Use two cameras")
    return rig


def calibrate_files(
    left: Sequence[Path], right: Sequence[Path], board: Board, notes: list[str]
) -> StereoCalibration:
    if len(left) != len(right):
        raise PuppetryError(
            f"There are {len(left)} left pictures and {len(right)} right ones. They must be pairs"
        )
    pairs = []
    size = (0, 0)
    for paths in zip(left, right, strict=True):
        pictures = [read_colour(path) for path in paths]
        size = size_of(pictures, [path.name for path in paths], size)
        if (pair := find_pair(pictures, board)) is None:
            notes.append(f"{paths[0].name} and {paths[1].name} are left out: the whole board is not in both")
        else:
            pairs.append(pair)
    return calibrate(pairs, size, board, len(left))


def size_of(pictures: Iterable[Array], names: Iterable[str], wanted: Size = (0, 0)) -> Size:
    for picture, name in zip(pictures, names, strict=True):
        size = picture.shape[1], picture.shape[0]
        if (wanted := wanted if wanted[0] else size) != size:
            raise PuppetryError(
                f"{name} is {size[0]} by {size[1]} pixels, where {wanted[0]} by {wanted[1]} are needed"
            )
    return wanted
