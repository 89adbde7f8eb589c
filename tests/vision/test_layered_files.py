"""Photoshop, OpenRaster and Krita files are read as their paint programs show them, or with a warning."""

import random
import struct

import numpy as np
import pytest
from PIL import Image, ImageChops
from support.layered import (
    Paint,
    art_of,
    block,
    character,
    grouped,
    kra_files,
    lzf_bytes,
    write_layered,
    zip_bytes,
)

from puppetry.common.errors import PuppetryError
from puppetry.vision.images import on_white, read_image
from puppetry.vision.layers.krita_tiles import unpack_lzf
from puppetry.vision.layers.reading import LAYERED_SUFFIXES, read_layers

CANVAS = 60, 40
RED = 0, 0, 200, 255
GREY = 128, 128, 128, 255
each_format = pytest.mark.parametrize("suffix", [".psd", ".ora", ".kra"])


@pytest.fixture
def read(tmp_path, suffix):
    return lambda *paints, **options: read_layers(
        write_layered(tmp_path / f"été{suffix}", paints, CANVAS, **options)
    )


def described(art):
    return [
        (one.name, one.left, one.top, one.is_visible, [art.group_names[at] for at in one.groups])
        for one in art.layers
    ]


@pytest.mark.parametrize("suffix", LAYERED_SUFFIXES)
def test_a_character_keeps_its_layers_places_and_groups(suffix, tmp_path):
    paints = grouped(character()[0])
    art = read_layers(path := write_layered(tmp_path / f"a{suffix}", paints))
    wanted = art_of(paints)
    assert (art.size, described(art), art.warnings) == (wanted.size, described(wanted), ())
    assert np.array_equal(read_image(path), wanted.flattened())


@each_format
def test_any_stack_of_plain_layers_comes_back_exactly(read):
    """Names repeat and are not ASCII, and layers are translucent, hidden, nested and off the canvas."""
    chance = np.random.default_rng(0)

    def stack(depth):
        for _ in range(chance.integers(1, 4)):
            name = str(chance.choice(["Arm", "頭 <1>", "Épaule 🖐"]))
            pixels = chance.integers(1, 256, (*chance.integers(1, 70, 2), 4), np.uint8)
            place = chance.integers(-80, 80, 2).tolist()
            one = (
                Paint(name, members=list(stack(depth - 1)))
                if depth and chance.random() < 0.4
                else Paint(name, pixels, *place)
            )
            one.is_visible = bool(chance.random() < 0.8)
            yield one

    for _ in range(8):
        paints = list(stack(3))
        art = read(block("empty", 0, 0, 5, 5, (9, 9, 9, 0)), *paints, Paint("none", members=[]))
        wanted = art_of(paints, CANVAS)
        assert described(art) == described(wanted)
        assert all(np.array_equal(a.pixels, b.pixels) for a, b in zip(art.layers, wanted.layers, strict=True))


def test_flattening_cuts_at_the_canvas_and_keeps_alpha_straight():
    paints = [block("a", -5, -5, 10, 10, (0, 0, 200, 128)), block("b", 3, 3, 99, 99, (200, 0, 0, 128))]
    picture = art_of(
        [*paints, block("gone", -30, 0, 9, 9), block("hid", 0, 0, 9, 9, is_visible=False)], CANVAS
    ).flattened()
    assert [picture[at].tolist() for at in ((0, 0), (4, 4), (39, 59), (0, 9))] == [
        [0, 0, 200, 128],
        [134, 0, 66, 192],
        [200, 0, 0, 128],
        [0, 0, 0, 0],
    ]


@pytest.mark.parametrize("suffix", [".psd", ".kra"])
@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize(
    ("space", "colour"), [("RGB", [40, 90, 200]), ("L", [90] * 3), ("CMYK", [40, 90, 200])]
)
def test_any_depth_and_colour_space(read, depth, space, colour):
    art = read(block("a", 5, 5, 9, 9, (40, 90, 200, 100)), space=space, depth=depth)
    assert art.layers[0].pixels[4, 4].tolist() == [*colour, 100]
    assert ["no colour profile" in warning for warning in art.warnings] == [True] * (space == "CMYK")


@pytest.mark.parametrize("suffix", [".psd"])
def test_a_flat_psd_is_one_layer(read):
    picture = np.full((40, 60, 4), RED, np.uint8)
    assert [np.array_equal(layer.pixels, picture) for layer in read(merged=picture).layers] == [True]


@each_format
def test_opacities_multiply_and_a_translucent_group_of_overlapping_layers_warns(read):
    art = read(Paint("g", members=[block("a", 0, 0, 9, 9, opacity=0.4)], opacity=0.6))
    assert (art.layers[0].pixels[0, 0, 3], art.warnings) == (61, ())
    art = read(Paint("g", members=[block("a", 0, 0, 9, 9), block("b", 4, 4, 9, 9)], opacity=0.6))
    assert "show through" in art.warnings[0]


@pytest.mark.parametrize("suffix", [".psd", ".kra"])
def test_masks_of_layers_and_groups_cut_them(read):
    layer = block("a", 5, 5, 30, 30, mask=np.zeros((40, 12), np.uint8))
    cut = read(Paint("g", members=[layer], mask=np.zeros((20, 60), np.uint8))).layers[0]
    assert (cut.left, cut.top, cut.pixels.shape) == (12, 20, (15, 23, 4))


@each_format
def test_a_clipped_layer_is_painted_into_its_base(read):
    spare = block("spare", 0, 0, 60, 12, is_clipped=True, is_visible=False)
    art = read(
        block("base", 10, 10, 20, 20, RED), block("shade", 20, 0, 40, 40, GREY, is_clipped=True), spare
    )
    base, hidden = art.layers
    assert (base.pixels[0, [9, 10]].tolist(), base.pixels.shape) == ([list(RED), list(GREY)], (20, 20, 4))
    assert (hidden.is_visible, hidden.pixels.shape, art.warnings) == (False, (2, 20, 4), ())


@each_format
def test_shading_goes_into_the_layers_that_it_is_seen_on(read):
    shade = block("shade", 5, 5, 20, 5, GREY, mode="multiply")
    art = read(block("body", 0, 0, 30, 30, RED), block("arm", 15, 0, 30, 30, RED), shade)
    body, arm = art.layers
    assert (body.pixels[6, [4, 6, 20], 2].tolist(), arm.pixels[6, 5, 2], art.warnings) == (
        [200, 100, 200],
        100,
        (),
    )


@each_format
@pytest.mark.parametrize(("mode", "left"), [("hue", 5), ("multiply", 25)])
def test_a_blend_that_cannot_be_kept_is_named(read, mode, left):
    art = read(block("body", 0, 0, 30, 30), block("tint", left, 5, 20, 5, mode=mode))
    assert (len(art.layers), f'"tint" has the blend mode {mode}' in art.warnings[0]) == (2, True)


@pytest.mark.parametrize(
    ("suffix", "extras", "named"),
    [
        (".psd", {b"nvrt": b""}, "adjustment layer"),
        (".psd", {b"knko": struct.pack(">B3x", 1)}, "Knockout"),
        (".ora", {"src": "data/a.svg"}, "vector"),
        (".kra", {"nodetype": "shapelayer"}, "vector layer"),
        (".kra", {"nodetype": "adjustmentlayer"}, "filter layer"),
        (".kra", {"layerstyle": "{1}"}, "layer style"),
        (".kra", {"keyframes": "a.xml"}, "animated"),
    ],
)
def test_what_is_left_out_is_named_unless_it_is_hidden(read, extras, named):
    odd = block("odd", 0, 0, 9, 9, extras=extras)
    assert [named in warning for warning in read(block("a", 0, 0, 9, 9), odd).warnings] == [True]
    assert read(block("a", 0, 0, 9, 9), Paint("g", members=[odd], is_visible=False)).warnings == ()


@each_format
def test_a_difference_from_the_programs_own_picture_warns_and_that_picture_is_the_flat_one(
    read, suffix, tmp_path
):
    paints = [block("paper", 0, 0, 60, 40, GREY), block("a", 5, 5, 20, 20)]
    merged = art_of(paints, CANVAS).flattened()
    assert read(*paints, merged=merged).warnings == ()
    merged[10:15, 10:15] = RED
    assert "do not look quite like" in read(*paints, merged=merged).warnings[0]
    assert np.array_equal(read_image(tmp_path / f"été{suffix}"), on_white(merged))


def test_a_krita_background_is_its_default_pixel(tmp_path):
    files = kra_files([block("Background", 0, 0, 1, 1, (0, 0, 0, 0))], CANVAS)
    (tmp_path / "a.kra").write_bytes(zip_bytes(files | {"art/layers/layer1.defaultpixel": bytes(GREY)}))
    assert (read_layers(tmp_path / "a.kra").flattened() == GREY).all()


@each_format
def test_a_file_that_gives_nothing_says_why(read, suffix, tmp_path):
    with pytest.raises(PuppetryError, match="no layer with pixels"):
        read(block("a", 0, 0, 9, 9, (0, 0, 0, 0)))
    with pytest.raises(PuppetryError, match="Cannot read"):
        read_layers(tmp_path / f"gone{suffix}")
    (path := tmp_path / f"été{suffix}").write_bytes(path.read_bytes()[:90])
    with pytest.raises(PuppetryError, match="is damaged"):
        read_layers(path)


def test_lzf_gives_back_runs_and_copies_from_any_distance():
    chance = random.Random(0)
    for _ in range(100):
        data = bytearray(b"".join(chance.randbytes(1) * chance.randint(1, 600) for _ in range(9)))
        packed = lzf_bytes(bytes(data))
        for _ in range(9):
            distance = chance.choice([chance.randint(1, 9), chance.randint(1, len(data))])
            length = chance.choice([chance.randint(3, 8), chance.randint(9, 264)])
            high, low = divmod(distance - 1, 256)
            packed += bytes([(length - 2) << 5 | high, low] if length < 9 else [224 | high, length - 9, low])
            for _ in range(length):
                data.append(data[-distance])
        assert unpack_lzf(packed, len(data)) == data


def descriptor(**values):
    """Photoshop's record of named values, each of which is a float, a bool or another such record."""
    data = struct.pack(">II4sI", 0, 0, b"null", len(values))
    for key, value in values.items():
        data += struct.pack(">I", 0 if len(key) <= 4 else len(key)) + key.ljust(4).encode()
        if isinstance(value, bytes):
            data += b"Objc" + value
        else:
            data += (
                b"bool" + bytes([value]) if isinstance(value, bool) else b"doub" + struct.pack(">d", value)
            )
    return data


def vector_mask(*corners):
    """A closed path through these points of the canvas."""
    data = struct.pack(">IIH24xHHh20x", 3, 0, 6, 0, len(corners), 1)
    for x, y in corners:
        data += b"\0\2" + 3 * struct.pack(">ii", (y << 24) // CANVAS[1] + 1, (x << 24) // CANVAS[0] + 1)
    return data + bytes(-len(data) % 4)


@pytest.mark.parametrize("suffix", [".psd"])
def test_a_path_cuts_a_layer_and_a_fill_that_has_no_pixels(read):
    path = {b"vmsk": vector_mask((15, 10), (45, 10), (45, 30), (15, 30))}
    colour = descriptor(Rd=200.0, Grn=0.0, Bl=0.0).replace(b"null", b"RGBC")
    fill = Paint("fill", extras={b"SoCo": b"\0\0\0\x10" + descriptor(Clr=colour), **path})
    art = read(block("cut", 0, 0, 60, 40, RED, extras=path), fill)
    assert [(one.left, one.top, one.pixels.shape) for one in art.layers] == [(15, 10, (20, 30, 4))] * 2
    assert all((one.pixels == RED).all() for one in art.layers)


@pytest.mark.parametrize("suffix", [".psd"])
@pytest.mark.parametrize("is_on", [True, False])
def test_a_drop_shadow_is_named_if_it_is_on(read, is_on):
    shadow = descriptor(enab=is_on, present=True).replace(b"null", b"DrSh")
    effects = struct.pack(">II", 0, 16) + descriptor(masterFXSwitch=True, DrSh=shadow)
    warnings = read(block("a", 0, 0, 9, 9, extras={b"lfx2": effects})).warnings
    assert ["layer effects" in warning for warning in warnings] == [True] * is_on


@pytest.mark.parametrize("suffix", [".kra"])
@pytest.mark.parametrize(
    "mode",
    ["multiply", "screen", "overlay", "hard light", "darken", "lighten", "add", "subtract", "difference"],
)
def test_a_blend_mode_gives_what_pillow_gives(read, mode):
    under, over = np.random.default_rng(0).integers(0, 256, (2, 9, 9, 3), np.uint8)
    opaque = np.full((9, 9), 255, np.uint8)
    art = read(Paint("a", np.dstack([under, opaque])), Paint("b", np.dstack([over, opaque]), mode=mode))
    blend = getattr(ImageChops, {"darken": "darker", "lighten": "lighter"}.get(mode, mode.replace(" ", "_")))
    wanted = np.array(blend(Image.fromarray(under), Image.fromarray(over)), int)
    assert np.abs(art.flattened()[:9, :9, :3] - wanted).max() <= 2


@pytest.mark.parametrize("suffix", [".kra"])
def test_an_erasing_layer_cuts_only_its_own_group(read):
    group = Paint("g", members=[block("a", 0, 0, 20, 9), block("hole", 9, 0, 20, 9, mode="erase")])
    assert [one.pixels.shape[1] for one in read(block("behind", 0, 0, 20, 9), group).layers] == [20, 9]


@pytest.mark.parametrize("suffix", [".kra"])
def test_a_layer_that_inherits_a_backgrounds_alpha_is_still_a_layer(read):
    art = read(block("paper", 0, 0, *CANVAS, GREY), block("a", 0, 0, 9, 9, is_clipped=True))
    assert ([one.name for one in art.layers], (art.layers[0].pixels == GREY).all()) == (["paper", "a"], True)
