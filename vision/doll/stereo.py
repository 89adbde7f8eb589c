"""Two calibrated cameras, and points in space from their pictures. Lengths are in millimetres."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ...common.arrays import Array, Size
from ...common.errors import PuppetryError, check_format
from ...common.files import read_text

FORMAT = 1
_LARGEST_FILE = 100_000  # bytes
_SHAPES = {"matrices": (2, 3, 3), "distortions": (2, 5), "rotation": (3, 3), "translation": (3,)}


@dataclass(frozen=True)
class StereoCalibration:
    """The lenses and places of two cameras, in the left one's space: X to its right, Y down, and Z ahead."""

    size: Size  # pixels of each picture
    matrices: Array  # (2, 3, 3) intrinsics: the left camera's, then the right one's
    distortions: Array  # (2, 5) of OpenCV's coefficients
    rotation: Array  # (3, 3) from the left camera's space to the right one's
    translation: Array  # (3,) that is added after the rotation
    rms_px: float  # the reprojection error

    @property
    def baseline_mm(self) -> float:
        """The distance between the cameras."""
        return float(np.linalg.norm(self.translation))

    @cached_property
    def origins(self) -> Array:
        """The (2, 3) places of the left camera and the right one."""
        return np.array([np.zeros(3), -self.rotation.T @ self.translation])

    def rays(self, camera: int, pixels: Array) -> Array:
        """Return the (N, 3) unit directions through (N, 2) pixels of a camera: 0 is left, and 1 is right."""
        if not len(pixels):
            return np.zeros((0, 3))
        points = np.asarray(pixels, float)[:, None]
        undistorted = cv2.undistortPoints(points, self.matrices[camera], self.distortions[camera])[:, 0]
        to_left_space = self.rotation if camera else np.eye(3)  # for row vectors
        rays = np.c_[undistorted, np.ones(len(undistorted))] @ to_left_space
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def triangulate(self, left: Array, right: Array) -> tuple[Array, Array]:
        """Triangulate each of (L, 3) left rays with each of (R, 3) right rays.

        Return the (L, R, 3) points where they are nearest, and the (L, R) pixels by which they miss.
        The miss is infinite where they meet behind a camera.
        """
        baseline = self.origins[1]
        cosine = left @ right.T
        baseline_on_left = (left @ baseline)[:, None]
        baseline_on_right = (right @ baseline)[None]
        sine_squared = np.maximum(1 - cosine**2, 1e-9)
        left_distance = (baseline_on_left - cosine * baseline_on_right) / sine_squared
        right_distance = (cosine * baseline_on_left - baseline_on_right) / sine_squared
        left_points = left_distance[..., None] * left[:, None]
        right_points = baseline + right_distance[..., None] * right[None]
        gaps = np.linalg.norm(left_points - right_points, axis=2)
        focal_length = self.matrices[0, 0, 0]  # pixels
        misses = gaps * focal_length / np.maximum(left_distance, 1e-6)
        is_ahead = (left_distance > 0) & (right_distance > 0)
        return (left_points + right_points) / 2, np.where(is_ahead, misses, np.inf)

    def text(self) -> str:
        """Return the calibration as JSON."""
        figures = {
            "format": FORMAT,
            "baseline_mm": round(self.baseline_mm, 3),
            "rms_px": round(self.rms_px, 4),
        }
        arrays = {name: getattr(self, name).tolist() for name in _SHAPES}
        return json.dumps(figures | {"size": self.size} | arrays, indent=1) + "\n"

    @staticmethod
    def read(path: Path) -> "StereoCalibration":
        """Read a calibration from a JSON file."""
        return StereoCalibration.of(read_text(path, _LARGEST_FILE, "a calibration"))

    @staticmethod
    def of(text: str) -> "StereoCalibration":
        """Parse the JSON that `text` gives. Raise PuppetryError if it is damaged or of a newer format."""
        try:
            stored = json.loads(text)
            check_format("This calibration", stored["format"], FORMAT)
            arrays = {name: np.array(stored[name], float).reshape(shape) for name, shape in _SHAPES.items()}
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError(text)
            width, height = map(int, stored["size"])
            focal_lengths = arrays["matrices"][:, [0, 1], [0, 1]]
            if min(width, height, *focal_lengths.flat) <= 0:
                raise ValueError(text)
            return StereoCalibration((width, height), rms_px=float(stored["rms_px"]), **arrays)
        except json.JSONDecodeError as error:
            raise PuppetryError(
                f"This calibration is damaged at line {error.lineno} ({error.msg})"
            ) from error
        except KeyError as error:
            raise PuppetryError(f"That is not a calibration of two cameras: it has no {error}") from error
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise PuppetryError("That is not a calibration of two cameras, or it is damaged") from error
