"""Video files whose rate or pixels are not what they seem, and faults while they are read."""

import errno
import struct

import av
import cv2
import numpy as np
import pytest
from pytest import approx
from support.videos import write_mkv

from puppetry.common.errors import PuppetryError
from puppetry.vision import sources
from puppetry.vision.feed import captured_frames
from puppetry.vision.frame_times import VideoClock
from puppetry.vision.records import Source, SourceKind

GREY = np.full((48, 64, 3), 128, np.uint8)


def video(path):
    return sources.open_footage(Source(SourceKind.VIDEO, str(path)))


def uneven(rate, count):
    return np.arange(count) / rate + 0.2 / rate * np.sin(np.arange(count) * 2.4)


def square(width, height):
    """A white square, as a 160 by 120 picture that is stored at another size."""
    picture = cv2.rectangle(np.zeros((120, 160, 3), np.uint8), (40, 20), (119, 99), (255, 255, 255), -1)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def size_of_square(picture):
    return cv2.boundingRect((picture[..., 0] > 128).astype(np.uint8))[2:]


@pytest.mark.parametrize("has_length", [False, True])
@pytest.mark.parametrize(("stated", "true"), [(1000, 24), (1000, 60), (600, 30), (120, 25), (10, 30)])
def test_the_rate_comes_from_the_frames_when_the_stated_one_is_wrong(tmp_path, stated, true, has_length):
    times = uneven(true, 48)
    footage = video(write_mkv(tmp_path / "a.mkv", [GREY] * 48, times, stated, has_length=has_length))
    assert [seconds for seconds, _ in footage.pictures()] == approx(times, abs=1e-3)
    assert (round(footage.rate), footage.fault) == (true, "")
    assert f"come at about {true}" in footage.rate_warning


def test_a_pause_does_not_lower_the_rate_and_progress_goes_by_time(tmp_path):
    times = np.r_[uneven(30, 30), 9 + uneven(30, 30)]
    footage = video(write_mkv(tmp_path / "a.mkv", [GREY] * 60, times, 1000, has_length=True))
    assert len(list(footage.pictures())) == 60
    assert round(footage.rate) == 30
    assert footage.progress(30, 9) == approx(0.9, abs=0.01)


@pytest.mark.parametrize("rate", [30000 / 1001, 24, 500])
def test_a_true_stated_rate_is_kept_exactly(tmp_path, rate):
    footage = video(write_mkv(tmp_path / "a.mkv", [GREY] * 30, np.arange(30) / rate, rate))
    list(footage.pictures())
    assert (footage.rate, footage.rate_warning) == (approx(rate, rel=1e-5), "")


def test_missing_repeated_and_restarted_stamps_give_rising_times():
    def times_of(stamps):
        return list(map(VideoClock(25).time_of, stamps))

    assert times_of([0] * 5) == approx(np.arange(5) / 25)
    assert times_of([5, 5.1, 5.2, 0, 0.1]) == approx(np.arange(5) / 10)
    repeated = times_of([0, 0, *np.arange(2, 20) / 60])
    assert (np.diff(repeated) > 0).all()
    assert repeated[3:] == approx(np.arange(3, 20) / 60)


@pytest.mark.parametrize("stored_width", [80, 120, 160, 180])
def test_pixels_that_are_not_square_keep_a_drawing_s_shape(tmp_path, stored_width):
    path = write_mkv(tmp_path / "a.mkv", [square(stored_width, 120)] * 2, [0, 0.1], 10, display=(160, 120))
    picture = video(path).first_picture()
    assert picture.shape == (120, 160, 3)
    assert size_of_square(picture) == approx((80, 80), abs=1)


def test_a_video_on_its_side_is_stretched_along_its_own_rows(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "a.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (80, 120))
    writer.write(square(80, 120))
    writer.release()
    data = bytearray((tmp_path / "a.mp4").read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
    # The track's size, after its matrix, is the size to show it at.
    struct.pack_into(">2I", data, data.index(b"tkhd") + 80, 160 << 16, 120 << 16)
    (tmp_path / "a.mp4").write_bytes(data)
    picture = video(tmp_path / "a.mp4").first_picture()
    assert picture.shape == (160, 120, 3)
    assert size_of_square(picture) == approx((80, 80), abs=1)


def test_an_absurd_pixel_shape_is_refused(tmp_path):
    with pytest.raises(PuppetryError, match="square pixels"):
        video(write_mkv(tmp_path / "a.mkv", [GREY], [0], 10, display=(6400, 48)))


@pytest.mark.parametrize(
    ("failure", "raised", "cause"),
    [
        (OSError(errno.EIO, "Input/output error"), PuppetryError, "Input/output error"),
        (MemoryError(), PuppetryError, "not enough memory"),
        (None, PuppetryError, "could not be read"),
        (KeyError("a defect"), KeyError, "a defect"),
    ],
)
def test_a_failure_while_reading_does_not_look_like_the_end(failure, raised, cause):
    class Failing(sources.Footage):
        def _read(self):
            yield 0.0, GREY
            if failure is None:
                cv2.resize(GREY, (0, 0))
            raise failure

    frames = captured_frames(Failing(Source(SourceKind.VIDEO, "")))
    assert next(frames).index == 0
    with pytest.raises(raised, match=cause):
        next(frames)


def write_video(path, codec, count=30):
    """A white square that moves a pixel a frame, over noise."""
    noise = np.random.default_rng(0).integers(0, 60, (count, 120, 160, 3), np.uint8)
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 30, width=160, height=120)
        for index, picture in enumerate(noise):
            picture[20:60, index : index + 40] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode(None))
    return path


@pytest.mark.parametrize(
    ("codec", "ending"), [("libsvtav1", "mp4"), ("libsvtav1", "webm"), ("libx265", "mov")]
)
def test_newer_codecs_give_every_frame_at_its_time(tmp_path, codec, ending):
    footage = video(write_video(tmp_path / f"a.{ending}", codec))
    times, pictures = zip(*footage.pictures(), strict=True)
    lefts = [cv2.boundingRect((picture[..., 0] > 160).astype(np.uint8))[0] for picture in pictures]
    assert (times, lefts, footage.fault) == (approx(np.arange(30) / 30, abs=1e-3), list(range(30)), "")


@pytest.mark.parametrize("ending", ["mkv", "avi"])
def test_a_video_that_is_cut_short_gives_its_first_frames_and_says_so(tmp_path, ending):
    path = write_video(tmp_path / f"a.{ending}", "ffv1", 90)  # whose frames are all of one size
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    footage = video(path)
    assert 5 < len(list(footage.pictures())) < 60
    assert footage.fault
