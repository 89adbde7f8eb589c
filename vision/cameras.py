"""Finding cameras by name, and opening one."""

import sys
from collections import Counter

import cv2

from ..common.arrays import Size
from ..common.errors import PuppetryError

# DirectShow opens in about a second where Media Foundation can take twenty.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
PERMISSION = {
    "win32": "allow desktop apps in Settings > Privacy & security > Camera",
    "darwin": "allow Blender in System Settings > Privacy & Security > Camera",
}.get(sys.platform, "check that you are in the 'video' group")


def list_cameras() -> dict[str, int]:
    """Return each connected camera's index by its name. Cameras of one model are numbered."""
    from cv2_enumerate_cameras import enumerate_cameras

    return indices_by_name([(camera.index, camera.name) for camera in enumerate_cameras(BACKEND)])


def indices_by_name(cameras: list[tuple[int, str]]) -> dict[str, int]:
    """Return the indices of (index, name) pairs by name, adding " (2)" and so on to repeated names."""
    counts: Counter[str] = Counter()
    indices = {}
    for index, name in sorted(cameras):
        counts[name] += 1
        unique_name = name if counts[name] == 1 else f"{name} ({counts[name]})"
        indices[unique_name] = index
    return indices


def choose(cameras: dict[str, int], name: str) -> int:
    """Return the index of the named camera, or of the first one if the name is empty."""
    if not cameras:
        raise PuppetryError(f"No camera was found. Plug one in, and {PERMISSION}")
    if name and name not in cameras:
        raise PuppetryError(
            f'The camera "{name}" is not connected. Plug it in, or choose {" or ".join(cameras)}'
        )
    return cameras[name or next(iter(cameras))]


def open_camera(name: str, size: Size) -> cv2.VideoCapture:
    """Open a camera by name, asking for `size` pixels at 30 frames a second. It may give others."""
    device = cv2.VideoCapture(choose(list_cameras(), name), BACKEND)
    if not device.isOpened():
        raise PuppetryError(f"The camera would not open. Close other programs that use it, and {PERMISSION}")
    device.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
    device.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    device.set(cv2.CAP_PROP_FPS, 30)
    # Uncompressed, USB 2 carries only 10 frames a second at 720p.
    device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    return device
