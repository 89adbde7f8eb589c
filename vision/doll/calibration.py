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
WORST_RMS = 1.0  # pixels
_LEAST_TILT = np.radians(12)  # between two views of the board
_QUICK_SEARCH = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
_REFINING_LIMITS = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.005


class Board(NamedTuple):
    """The size of a printed chessboard."""

    columns: int  # of inner corners
    rows: int
    square: float  # millimetres

    @property
    def points(self) -> Array:
        """The inner corners row by row, as (rows * columns, 3) millimetres with z = 0."""
        return (
            np.array([(x, y, 0) for y in range(self.rows) for x in range(self.columns)], "f4") * self.square
        )

    def svg(self) -> str:
        """Return the board as the text of an SVG file that prints at its true size."""
        side = self.square
        across = self.columns + 1
        down = self.rows + 1
        dark = "".join(f"M{x} {y}h1v1h-1z" for x in range(across) for y in range(down) if (x + y) % 2 == 0)
        page = f'width="{(across + 1) * side:g}mm" height="{(down + 1) * side:g}mm" '
        page += f'viewBox="-0.5 -0.5 {across + 1} {down + 1}"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {page}><path d="{dark}"/></svg>\n'


def find_pair(pictures: Sequence[Array], board: Board) -> Array | None:
    """Find the board's corners in a left and a right BGR picture, or return None unless both show all.

    The result is (2, corners, 2) pixels, with the corners in the same order in both.
    """
    grids = []
    for picture in pictures:
        grid = _find_corners(picture, board)
        if grid is None:
            return None
        grids.append(grid)
    left, right = grids
    # A board may look the same when it is turned, so the cameras may each start at another corner.
    orders = [right, right[::-1], right[:, ::-1], right[::-1, ::-1]]
    if board.rows == board.columns:
        orders += [order.swapaxes(0, 1) for order in orders]
    right = max(orders, key=lambda order: ((order - order.mean((0, 1))) * left).sum())
    return np.array([left, right]).reshape(2, -1, 2)


def _find_corners(picture: Array, board: Board) -> Array | None:
    """Return the board's inner corners as (rows, columns, 2) pixels, or None unless all are found."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    is_found, corners = cv2.findChessboardCorners(grey, (board.columns, board.rows), flags=_QUICK_SEARCH)
    if not is_found:
        return None
    grid = corners.reshape(board.rows, board.columns, 2)
    least_spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
    reach = int(np.clip(0.35 * least_spacing, 2, 9))
    return cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), _REFINING_LIMITS).reshape(grid.shape)


def calibrate(pairs: Sequence[Array], size: Size, board: Board, tried: int = 0) -> StereoCalibration:
    """Calibrate two cameras from results of `find_pair`, or raise with advice if the result is poor.

    `tried` is how many pairs of pictures were searched, for the message when too few showed the board.
    """
    if len(pairs) < LEAST_PAIRS:
        raise PuppetryError(
            f"Too few pairs: a whole {board.columns}x{board.rows} board is in {len(pairs)} of "
            f"{tried or len(pairs)}, and {LEAST_PAIRS} are needed. "
            "Count the inner corners, and keep the board in both pictures"
        )
    points = [board.points] * len(pairs)
    left_corners = [np.float32(pair[0]) for pair in pairs]
    right_corners = [np.float32(pair[1]) for pair in pairs]
    plain = cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST  # a few pictures cannot tell more of a lens
    try:
        # A lens is a camera matrix and its distortion.
        _, *left_lens, board_turns, _ = cv2.calibrateCamera(
            points, left_corners, size, None, None, flags=plain
        )
        _, *right_lens, _, _ = cv2.calibrateCamera(points, right_corners, size, None, None, flags=plain)
        flags = plain | cv2.CALIB_USE_INTRINSIC_GUESS
        rms, *lenses, rotation, translation, _, _ = cv2.stereoCalibrate(
            points, left_corners, right_corners, *left_lens, *right_lens, size, flags=flags
        )
    except cv2.error as error:
        raise PuppetryError("These pictures give no calibration. Show the board at several tilts") from error
    if not rms <= WORST_RMS:
        raise PuppetryError(
            f"The error is {rms:.1f} px RMS, and may be {WORST_RMS:g}. Keep the board flat and still, keep "
            "the cameras still, and check that the pictures are paired in order"
        )
    facing = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in board_turns])
    if np.abs(facing @ facing.T).min() > np.cos(_LEAST_TILT):
        raise PuppetryError("The board faces the same way in every pair. Tilt it left, right, up and down")
    left_matrix, left_distortion, right_matrix, right_distortion = lenses
    matrices = np.array([left_matrix, right_matrix])
    distortions = np.array([left_distortion.ravel()[:5], right_distortion.ravel()[:5]])
    calibration = StereoCalibration(size, matrices, distortions, rotation, translation.ravel(), rms)
    if calibration.baseline_mm < 0.1 * board.square:
        raise PuppetryError("The left and the right pictures are from the same place. Use two cameras")
    return calibration


def calibrate_files(
    left: Sequence[Path], right: Sequence[Path], board: Board, notes: list[str]
) -> StereoCalibration:
    """Calibrate from picture files that are paired in order. Add a line to `notes` for each left out."""
    if len(left) != len(right):
        raise PuppetryError(
            f"There are {len(left)} left pictures and {len(right)} right ones. They must be pairs"
        )
    pairs = []
    size = (0, 0)
    for paths in zip(left, right, strict=True):
        pictures = [read_colour(path) for path in paths]
        size = size_of(pictures, [path.name for path in paths], size)
        pair = find_pair(pictures, board)
        if pair is None:
            notes.append(f"{paths[0].name} and {paths[1].name} are left out: the whole board is not in both")
        else:
            pairs.append(pair)
    return calibrate(pairs, size, board, len(left))


def size_of(pictures: Iterable[Array], names: Iterable[str], wanted: Size = (0, 0)) -> Size:
    """Return the size that all the pictures have. Raise if one differs from `wanted`, or else the first."""
    for picture, name in zip(pictures, names, strict=True):
        size = picture.shape[1], picture.shape[0]
        if not wanted[0]:
            wanted = size
        if size != wanted:
            raise PuppetryError(
                f"{name} is {size[0]} by {size[1]} pixels, where {wanted[0]} by {wanted[1]} are needed"
            )
    return wanted
