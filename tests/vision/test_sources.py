import struct
import time
import zlib

import cv2
import numpy as np
import pytest
from support.footage import drawing

from puppetry.common.errors import PuppetryError
from puppetry.vision import cameras
from puppetry.vision.feed import captured_frames
from puppetry.vision.images import encode_png, list_images, read_image, write_image
from puppetry.vision.records import Source, SourceKind, View
from puppetry.vision.sources import Camera, open_footage
from puppetry.vision.view import apply_view, table_aspect


def video(path):
    return open_footage(Source(SourceKind.VIDEO, str(path)))


def marked():
    """Wider than tall, with its top left corner white."""
    picture = np.zeros((48, 80, 3), np.uint8)
    picture[:16, :16] = 255
    return picture


def write_mp4(path, frames=12):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (80, 48))
    for _ in range(frames):
        writer.write(marked())
    writer.release()
    return bytearray(path.read_bytes())


def exif(orientation):
    return b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)


def test_exif_turns_a_jpeg_and_a_png_with_alpha(tmp_path):
    jpeg = cv2.imencode(".jpg", marked())[1].tobytes()
    tag = b"Exif\0\0" + exif(6)
    (tmp_path / "été.jpg").write_bytes(
        jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(tag) + 2) + tag + jpeg[2:]
    )
    assert read_image(tmp_path / "été.jpg")[4, -4].min() > 200
    png = encode_png(drawing("bee"))
    chunk = b"eXIf" + exif(8)
    (tmp_path / "a.png").write_bytes(
        png[:33] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]
    )
    assert np.array_equal(read_image(tmp_path / "a.png"), np.rot90(drawing("bee")))


def test_grey_and_deep_pictures_read_like_plain_ones(tmp_path):
    write_image(tmp_path / "grey.png", marked()[..., 0])
    write_image(tmp_path / "deep.png", drawing("bee").astype(np.uint16) * 257)
    assert np.array_equal(read_image(tmp_path / "grey.png"), marked())
    assert np.array_equal(read_image(tmp_path / "deep.png"), drawing("bee"))


@pytest.mark.parametrize(
    ("name", "cause"), [("empty.png", "damaged"), ("a.HEIC", "HEIC"), ("gone.png", "Cannot read")]
)
def test_an_unreadable_picture_is_named(tmp_path, name, cause):
    (tmp_path / "empty.png").touch()
    with pytest.raises(PuppetryError, match=cause):
        read_image(tmp_path / name)


def test_a_sequence_is_in_numeric_order_without_its_neighbours(tmp_path):
    for name, level in (("f10.png", 10), ("f9.png", 9), ("f100.PNG", 100), ("cover.png", 0)):
        write_image(tmp_path / name, np.full((40, 40, 3), level, np.uint8))
    (tmp_path / "._f9.png").write_bytes(b"resource fork")
    footage = open_footage(Source(SourceKind.SEQUENCE, str(tmp_path / "f9.png"), rate=4))
    assert [(at, picture[0, 0, 0]) for at, picture in footage.pictures()] == [(0, 9), (0.25, 10), (0.5, 100)]
    assert len(list_images(tmp_path)) == 4


@pytest.mark.parametrize(
    ("matrix", "turns"), [((1, 0, 0, 1), 0), ((0, 1, -1, 0), 1), ((-1, 0, 0, -1), 2), ((0, -1, 1, 0), 3)]
)
def test_a_phone_video_is_turned_upright(tmp_path, matrix, turns):
    data = write_mp4(tmp_path / "phone.mp4")
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    (tmp_path / "phone.mp4").write_bytes(data)
    assert (
        np.abs(video(tmp_path / "phone.mp4").first_picture().astype(int) - np.rot90(marked(), -turns)).mean()
        < 5
    )


def test_each_frame_keeps_its_own_timestamp(tmp_path):
    data = write_mp4(tmp_path / "vfr.mp4")
    table = data.index(b"stts")
    step = struct.unpack_from(">I", data, table + 16)[0]
    # The second half of the frames come twice as fast. Every box round the table grows with it.
    data[table + 8 : table + 20] = struct.pack(">5I", 2, 6, step, 6, step // 2)
    for box in (b"stts", b"stbl", b"minf", b"mdia", b"trak", b"moov"):
        at = data.rindex(box) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + 8)
    (tmp_path / "vfr.mp4").write_bytes(data)
    footage = video(tmp_path / "vfr.mp4")
    assert np.diff([at for at, _ in footage.pictures()]) == pytest.approx([0.1] * 6 + [0.05] * 5)
    assert footage.fault == ""


def test_a_video_that_is_cut_short_gives_its_frames_and_says_so(shoot, tmp_path):
    data = shoot.video.read_bytes()
    (tmp_path / "half.avi").write_bytes(data[: len(data) // 2])
    footage = video(tmp_path / "half.avi")
    assert 35 < len(list(footage.pictures())) < 55
    assert "cut short" in footage.fault
    (tmp_path / "half.mp4").write_bytes(write_mp4(tmp_path / "whole.mp4")[:200])
    with pytest.raises(PuppetryError, match="cut short"):
        video(tmp_path / "half.mp4")


def test_a_slow_consumer_loses_pictures_but_not_their_times(tmp_path):
    write_mp4(tmp_path / "a.mp4", 15)
    taken = []
    for shot in captured_frames(video(tmp_path / "a.mp4")):
        taken.append((shot.index, shot.time))
        time.sleep(0.5)
    assert len(taken) < 15
    assert taken[-1][0] == 14
    assert all(at == pytest.approx(index / 10) for index, at in taken)


def test_a_camera_that_falls_silent_is_reported(shoot):
    camera = Camera(Source(SourceKind.CAMERA, ""), cv2.VideoCapture(str(shoot.video)))
    assert len(list(camera.pictures())) == 90
    assert "stopped sending" in camera.fault


def test_cameras_are_chosen_by_name():
    found = cameras.indices_by_name([(4, "Desk"), (0, "Lid"), (2, "Desk")])
    assert [cameras.choose(found, name) for name in ("", "Desk", "Desk (2)")] == [0, 2, 4]
    with pytest.raises(PuppetryError, match=r'"Loft" is not connected.*Lid'):
        cameras.choose(found, "Loft")
    with pytest.raises(PuppetryError, match="No camera"):
        cameras.choose({}, "")


def test_turn_then_mirror():
    assert np.array_equal(apply_view(marked(), View(1, True)), marked().transpose(1, 0, 2))


@pytest.mark.parametrize(
    ("angles", "focal"), [((-0.7, 0, 0), 1024), ((-0.6, 0.35, 0.2), 1500), ((0, 0, 0), 700)]
)
def test_four_corners_give_back_the_table_in_its_true_proportions(angles, focal):
    table = np.zeros((200, 300, 3), np.uint8)
    table[:100, :150] = 255
    plane = np.array([(-0.3, -0.2, 0), (0.3, -0.2, 0), (0.3, 0.2, 0), (-0.3, 0.2, 0)])
    lens = np.array([[focal, 0, 640], [0, focal, 360], [0, 0, 1.0]])
    corners = cv2.projectPoints(plane, np.array(angles, float), np.array([0, 0, focal / 1000]), lens, None)[
        0
    ][:, 0]
    assert table_aspect(corners, (1280, 720)) == pytest.approx(1.5, rel=0.01)
    matrix = cv2.getPerspectiveTransform(
        np.float32([(0, 0), (300, 0), (300, 200), (0, 200)]), np.float32(corners)
    )
    flat = apply_view(
        cv2.warpPerspective(table, matrix, (1280, 720)),
        View(corners=tuple(map(tuple, corners / (1280, 720)))),
    )
    assert cv2.absdiff(cv2.resize(flat, (300, 200)), table).mean() < 3


def test_crossed_corners_are_refused():
    with pytest.raises(PuppetryError, match="clockwise"):
        apply_view(marked(), View(corners=((0, 0), (1, 1), (1, 0), (0, 1))))
