"""Pictures as cameras, scanners and paint programs save them. Pillow writes them, apart from OpenCV."""

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps
from support.footage import drawing, portrait

from puppetry.common.errors import PuppetryError
from puppetry.vision.images import list_images, on_white, read_image

pillow_heif.register_heif_opener()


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
        "RGB.HEIC",
        "RGB.avif",
        "RGB.jp2",
        "P.gif",
    ],
)
def test_a_photo_in_any_mode(name, tmp_path):
    (picture := photo().convert(name.partition(".")[0])).save(path := tmp_path / f"dessin d'été {name}")
    assert_shows(path, picture)


@pytest.mark.parametrize(
    "name",
    ["LA.png", "P.png", "RGBA.tif", "RGBA.webp", "LA.tif", "RGBA.tga", "RGBA.qoi", "RGBA.heic"],
)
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


QUICKLY = {"quality": 95, "enc_params": {"preset": "ultrafast"}}


@pytest.mark.parametrize("tag", [1, 3, 5, 6, 8])
def test_a_tiled_heic_is_upright(tag, tmp_path):
    exif = Image.Exif()
    exif[0x112] = tag
    picture = photo().resize((200, 150))
    picture.save(tmp_path / "a.heic", exif=exif.tobytes(), tile_size=128, **QUICKLY)
    picture.save(tmp_path / "plain.png", exif=exif)
    assert b"grid" in (tmp_path / "a.heic").read_bytes()
    assert_shows(tmp_path / "a.heic", ImageOps.exif_transpose(Image.open(tmp_path / "plain.png")))


def test_a_heic_of_10_bits_that_is_named_as_a_jpeg(tmp_path):
    deep = np.array(photo()).astype(np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", photo().size, deep.tobytes()).save(tmp_path / "a.jpg", **QUICKLY)
    assert_shows(tmp_path / "a.jpg", photo())


def display_p3_profile():
    """sRGB's profile with the primaries of Display P3, adapted to D50."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.292, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, primary in primaries.items():
        start = int.from_bytes(profile[profile.index(tag) + 4 :][:4]) + 8
        profile[start : start + 12] = (np.array(primary) * 65536).astype(">i4").tobytes()
    return bytes(profile)


@pytest.mark.parametrize(
    "tags", [{"icc_profile": display_p3_profile()}, {"color_primaries": 12}], ids=["icc", "nclx"]
)
def test_a_heic_in_display_p3_becomes_srgb(tags, tmp_path):
    Image.new("RGB", (64, 64), (200, 100, 60)).save(tmp_path / "a.heic", **tags, **QUICKLY)
    assert read_image(tmp_path / "a.heic")[32, 32].tolist() == pytest.approx([46, 93, 215], abs=3)


def test_a_gif_keeps_its_transparency(tmp_path):
    art().save(tmp_path / "a.gif")
    assert_shows(tmp_path / "a.gif", Image.open(tmp_path / "a.gif"))
    assert read_image(tmp_path / "a.gif")[0, 0, 3] == 0


def alphas():
    y, x = np.mgrid[-150:150, -200:200]
    return {
        "40%": np.full(x.shape, 102),
        "80%": np.full(x.shape, 204),
        "glow": 255 * np.exp(-(x * x + y * y) / 9000),
        "small figure": 255 * (np.hypot(x, y) < 5),
        "nearly full": 255 * (abs(x) + abs(y) < 335),
    }


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
@pytest.mark.parametrize("kind", alphas())
def test_a_translucent_picture_is_read_exactly(kind, suffix, tmp_path):
    rgba = np.dstack([np.array(photo().resize((400, 300))), alphas()[kind]]).astype(np.uint8)
    Image.fromarray(rgba).save(tmp_path / f"a{suffix}", lossless=True, exact=True, method=0)
    assert np.array_equal(read_image(tmp_path / f"a{suffix}"), rgba[..., [2, 1, 0, 3]])


def test_a_screenshot_with_a_few_transparent_pixels_is_a_photo(tmp_path):
    rgba = np.array(photo().resize((400, 300)).convert("RGBA"))
    rgba[..., 3] = 254
    rgba[-1, :, 3] = rgba[:4, :4, 3] = rgba[:4, -4:, 3] = rgba[::40, ::40, 3] = 0
    Image.fromarray(rgba).save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png"), rgba[..., 2::-1])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.svg", "an SVG drawing, which is not read. Export it as PNG"),
        ("a.XCF", "GIMP file.*OpenRaster"),
        ("a.procreate", "Procreate file.*PSD"),
        ("a.cr3", "camera raw"),
        ("a.unheard", "not in a picture format that is read"),
        ("a.heic", "damaged"),
    ],
)
def test_a_format_that_is_not_read_is_named_and_not_called_damaged(name, cause, tmp_path):
    (tmp_path / name).write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    with pytest.raises(PuppetryError, match=cause) as raised:
        read_image(tmp_path / name)
    assert ("damaged" in str(raised.value)) == (cause == "damaged")


def test_a_folder_lists_what_is_read_and_otherwise_names_what_is_not(tmp_path):
    (tmp_path / "a.clip").touch()
    with pytest.raises(PuppetryError, match="is a Clip Studio file"):
        list_images(tmp_path)
    for name in ("b.kra", "c.gif", "d.HEIC"):
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == ["b.kra", "c.gif", "d.HEIC"]
