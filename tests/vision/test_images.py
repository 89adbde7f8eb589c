"""Pictures as cameras, scanners and paint programs save them. Pillow writes them, apart from OpenCV."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from support.footage import drawing, portrait

from puppetry.vision.images import on_white, read_image


def photo():
    return Image.fromarray(portrait("bee")[0][..., ::-1])


def art():
    return Image.fromarray(drawing("bee")[..., [2, 1, 0, 3]])


def assert_shows(path, picture):
    wanted = np.array(picture.convert("RGBA"))[..., [2, 1, 0, 3]]
    read = read_image(path)
    assert (read.dtype, read.shape) == (np.uint8, (*wanted.shape[:2], 3 + (wanted[..., 3].min() == 0)))
    assert np.abs(on_white(read).astype(int) - on_white(wanted)).mean() < 3


@pytest.mark.parametrize(
    "name",
    [
        "L.jpg",
        "L.png",
        "L.tif",
        "1.png",
        "1.tif",
        "P.png",
        "P.bmp",
        "CMYK.jpg",
        "CMYK.tif",
        "RGB.JPEG",
        "RGB.webp",
    ],
)
def test_a_photo_in_any_mode(name, tmp_path):
    (picture := photo().convert(name.partition(".")[0])).save(path := tmp_path / f"dessin d'été {name}")
    assert_shows(path, picture)


@pytest.mark.parametrize("name", ["LA.png", "P.png", "RGBA.tif", "RGBA.webp"])
def test_transparency_in_any_mode(name, tmp_path):
    mode = name.partition(".")[0]
    (picture := art().quantize() if mode == "P" else art().convert(mode)).save(tmp_path / name, lossless=True)
    assert_shows(tmp_path / name, picture)


@pytest.mark.parametrize("name", ["deep.png", "deep.tif"])
def test_a_grey_scan_of_16_bits(name, tmp_path):
    Image.fromarray(np.array(photo().convert("L")).astype(np.uint16) * 257).save(tmp_path / name)
    assert_shows(tmp_path / name, photo().convert("L"))


@pytest.mark.parametrize("name", ["turned.jpg", "turned.png", "turned.tif", "turned.webp"])
@pytest.mark.parametrize("tag", range(2, 9))
def test_exif_turns_it_upright(name, tag, tmp_path):
    exif = Image.Exif()
    exif[0x112] = tag
    photo().save(tmp_path / name, exif=exif)
    photo().save(tmp_path / "plain.png", exif=exif)
    assert_shows(tmp_path / name, ImageOps.exif_transpose(Image.open(tmp_path / "plain.png")))
