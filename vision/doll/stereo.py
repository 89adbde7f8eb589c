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
    """Space is the left camera's: X to its right, Y down, and Z ahead."""

    size: Size
    matrices: Array  # the left camera's, then the right one's
    distortions: Array
    rotation: Array  # from the left camera's space to the right one's
    translation: Array
    rms_px: float

    @property
    def baseline_mm(self) -> float:
        return float(np.linalg.norm(self.translation))

    @cached_property
    def origins(self) -> Array:
        return np.array([np.zeros(3), -self.rotation.T @ self.translation])

    def rays(self, camera: int, pixels: Array) -> Array:
        """(N, 3) of unit length."""
        if not len(pixels):
            return np.zeros((0, 3))
        flat = cv2.undistortPoints(
            np.asarray(pixels, float)[:, None], self.matrices[camera], self.distortions[camera]
        )[:, 0]
        rays = np.c_[flat, np.ones(len(flat))] @ (self.rotation if camera else np.eye(3))
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def meetings(self, left: Array, right: Array) -> tuple[Array, Array]:
        """For each left ray and each right ray: where they are nearest, and the pixels by which they miss."""
        base = self.origins[1]
        cosine = left @ right.T
        on_left = (left @ base)[:, None]
        on_right = (right @ base)[None]
        sine = np.maximum(1 - cosine**2, 1e-9)
        near = (on_left - cosine * on_right) / sine
        far = (cosine * on_left - on_right) / sine
        one = near[..., None] * left[:, None]
        other = base + far[..., None] * right[None]
        misses = np.linalg.norm(one - other, axis=2) * self.matrices[0, 0, 0] / np.maximum(near, 1e-6)
        return (one + other) / 2, np.where((near > 0) & (far > 0), misses, np.inf)

    def text(self) -> str:
        figures = {
            "format": FORMAT,
            "baseline_mm": round(self.baseline_mm, 3),
            "rms_px": round(self.rms_px, 4),
        }
        arrays = {name: getattr(self, name).tolist() for name in _SHAPES}
        return json.dumps(figures | {"size": self.size} | arrays, indent=1) + "\n"

    @staticmethod
    def read(path: Path) -> "StereoCalibration":
        return StereoCalibration.of(read_text(path, _LARGEST_FILE, "a calibration"))

    @staticmethod
    def of(text: str) -> "StereoCalibration":
        try:
            stored = json.loads(text)
            check_format("This calibration", stored["format"], FORMAT)
            arrays = {name: np.array(stored[name], float).reshape(shape) for name, shape in _SHAPES.items()}
            if not all(np.isfinite(one).all() for one in arrays.values()):
                raise ValueError(text)
            width, height = map(int, stored["size"])
            if min(width, height, *arrays["matrices"][:, [0, 1], [0, 1]].flat) <= 0:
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
