"""Stand-ins for a USB camera behind OpenCV's V4L2 and DirectShow backends, modelled on their sources."""

import time

import cv2
import numpy as np

MJPG = cv2.VideoWriter.fourcc(*"MJPG")


class Webcam:
    """Uncompressed, it gives 30 frames a second only up to 640 pixels wide. It runs at `rate` if given."""

    backend = ""

    def __init__(self, rate=30, pictures=10**9, clock=time):
        self.settings = {cv2.CAP_PROP_FOURCC: 0, cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FPS: 30}
        self.arrivals = []
        self.is_released = False
        self._interval = 1 / rate
        self._pictures = pictures
        self._clock = clock

    @property
    def mode(self):
        """Whether it compresses, its width and its frames a second."""
        is_compressed = self.settings[cv2.CAP_PROP_FOURCC] == MJPG
        width = self.settings[cv2.CAP_PROP_FRAME_WIDTH]
        fastest = 30 if is_compressed or width <= 640 else 10
        return is_compressed, width, min(self.settings[cv2.CAP_PROP_FPS], fastest)

    def isOpened(self):
        return True

    def getBackendName(self):
        return self.backend

    def release(self):
        self.is_released = True

    def _wait_for_frame(self):
        self._clock.sleep(self._interval)
        has_frame = len(self.arrivals) < self._pictures
        if has_frame:
            self.arrivals.append(self._clock.perf_counter())
        return has_frame


class V4L2Webcam(Webcam):
    """It keeps a rate that was lowered, waits in grab, and takes time to decode."""

    backend = "V4L2"

    def set(self, setting, value):
        self.settings[setting] = value
        self.settings[cv2.CAP_PROP_FPS] = self.mode[2]

    def grab(self):
        return self._wait_for_frame()

    def retrieve(self):
        self._clock.sleep(0.004)
        return True, np.full((48, 64, 3), 200, np.uint8)


class DirectShowWebcam(Webcam):
    """It forgets its compression at any other setting, waits in retrieve, and fails with a black picture."""

    backend = "DSHOW"

    def set(self, setting, value):
        self.settings[cv2.CAP_PROP_FOURCC] = 0
        self.settings[setting] = value

    def grab(self):
        return True

    def retrieve(self):
        has_frame = self._wait_for_frame()
        return has_frame, np.full((48, 64, 3), 200 * has_frame, np.uint8)


class Clock:
    """Stands in for the time module. Time passes only in `sleep`."""

    def __init__(self):
        self._now = 100.0

    def perf_counter(self):
        return self._now

    def sleep(self, seconds):
        self._now += seconds
