import cv2
import numpy as np
import pytest
from pytest import approx
from support.webcams import Clock, DirectShowWebcam, V4L2Webcam

from puppetry.vision import cameras, sources
from puppetry.vision.frame_times import CameraRate
from puppetry.vision.records import Source, SourceKind

WEBCAMS = {cv2.CAP_V4L2: V4L2Webcam, cv2.CAP_DSHOW: DirectShowWebcam}


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(sources, "time", Clock())
    return sources.time


def footage_of(webcam):
    return sources.Camera(Source(SourceKind.CAMERA, ""), webcam)


@pytest.mark.parametrize("size", [(640, 480), (1280, 720), (1920, 1080)])
@pytest.mark.parametrize("backend", WEBCAMS)
def test_a_usb_camera_opens_compressed_at_30_frames_a_second(monkeypatch, backend, size):
    monkeypatch.setattr(cameras, "BACKEND", backend)
    monkeypatch.setattr(cameras, "list_cameras", lambda: {"Desk": 0})
    monkeypatch.setattr(cv2, "VideoCapture", lambda _index, chosen: WEBCAMS[chosen]())
    assert cameras.open_camera("", size).mode == (True, size[0], 30)


@pytest.mark.parametrize("kind", WEBCAMS.values())
def test_frames_are_stamped_as_they_arrive_and_an_unplugged_camera_gives_no_black_ones(clock, kind):
    webcam = kind(pictures=20, clock=clock)
    footage = footage_of(webcam)
    began = clock.perf_counter()
    times, pictures = zip(*footage.pictures(), strict=True)
    assert began + np.array(times) == approx(webcam.arrivals, abs=1e-9)
    assert np.min(pictures) == 200
    assert "stopped sending" in footage.fault
    assert webcam.is_released


@pytest.mark.parametrize("kind", WEBCAMS.values())
def test_a_busy_camera_is_reported(clock, kind):
    footage = footage_of(kind(pictures=0, clock=clock))
    assert list(footage.pictures()) == []
    assert "Close other programs" in footage.fault


@pytest.mark.parametrize(("rate", "is_slow"), [(30, False), (24, False), (15, True), (5, True), (1, True)])
def test_a_camera_well_under_its_rate_is_warned_of(clock, rate, is_slow):
    footage = footage_of(DirectShowWebcam(rate, pictures=5 * rate, clock=clock))
    list(footage.pictures())
    assert footage.camera_warning.startswith(f"The camera gives {rate} frames a second, not 30") == is_slow
    assert bool(footage.camera_warning) == is_slow


def test_a_slow_start_is_not_warned_of_and_more_light_ends_a_warning():
    rate = CameraRate()
    assert not any(rate.warning_at(seconds) for seconds in (0, 0.5, *np.arange(0.9, 5, 1 / 30)))
    assert [rate.warning_at(seconds) for seconds in np.arange(5, 8, 1 / 10)][-1]
    assert not [rate.warning_at(seconds) for seconds in np.arange(8, 11, 1 / 30)][-1]
