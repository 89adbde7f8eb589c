"""A jointed character, and writers of the layered files that paint programs save."""

import io
import struct
import zipfile
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

import cv2
import numpy as np

from puppetry.vision.layers.document import ArtLayer, LayeredArt

SIZE = 400, 520


@dataclass
class Paint:
    """A layer to be written, or with `members` a group. Lists of these run from back to front."""

    name: str
    pixels: np.ndarray | None = None  # BGRA
    left: int = 0
    top: int = 0
    members: list | None = None
    is_visible: bool = True
    opacity: float = 1
    mode: str = "normal"  # or multiply, screen or hue
    is_clipped: bool = False
    mask: np.ndarray | None = None  # from the canvas's corner, and white beyond. OpenRaster has none
    extras: dict = field(default_factory=dict)  # XML attributes, or a PSD's tagged blocks


def block(name, left, top, width, height, colour=(40, 90, 200, 255), **settings):
    return Paint(name, np.full((height, width, 4), colour, np.uint8), left, top, **settings)


def capsule(name, start, end, radius, colour, **settings):
    """A stroke with round ends between two complex points, on a layer of the canvas's size."""
    alpha = np.zeros(SIZE[::-1], np.uint8)
    ends = [(round(point.real), round(point.imag)) for point in (start, end)]
    cv2.line(alpha, *ends, 255, 2 * radius, cv2.LINE_AA)
    return Paint(name, np.dstack([np.full((*alpha.shape, 3), colour, np.uint8), alpha]), **settings)


# The left arm's shoulder, elbow and wrist, and the middle of its hand. The right arm always reaches out.
ARM_POSES = {
    "out": (155 + 200j, 100 + 245j, 60 + 300j, 52 + 311j),
    "on hip": (155 + 200j, 95 + 260j, 143 + 310j, 153 + 319j),
    "over body": (180 + 205j, 172 + 265j, 212 + 295j, 223 + 302j),
    "on thigh": (150 + 205j, 128 + 275j, 150 + 345j, 156 + 357j),
    "raised": (155 + 200j, 95 + 160j, 132 + 108j, 142 + 99j),
}


def character(pose="out"):
    """Return the character's layers, and by name each one's parent and pin."""
    shoulder, elbow, wrist, hand = ARM_POSES[pose]
    skin = 150, 190, 240
    parts = [
        ("left leg", "body", 172 + 340j, 172 + 340j, 165 + 480j, 18, (120, 60, 30)),
        ("right leg", "body", 228 + 340j, 228 + 340j, 235 + 480j, 18, (130, 70, 30)),
        ("body", None, 200 + 260j, 200 + 220j, 200 + 300j, 62, (50, 60, 200)),
        ("head", "body", 200 + 166j, 200 + 105j, 200 + 115j, 60, skin),
        ("left eye", "head", 178 + 100j, 178 + 100j, 178 + 100j, 10, (40, 30, 20)),
        ("right eye", "head", 222 + 100j, 222 + 100j, 222 + 100j, 10, (40, 30, 20)),
        ("mouth", "head", 200 + 138j, 182 + 138j, 218 + 138j, 5, (60, 40, 150)),
        ("left upper arm", "body", shoulder, shoulder, elbow, 14, (60, 160, 60)),
        ("left forearm", "left upper arm", elbow, elbow, wrist, 12, (70, 190, 90)),
        ("left hand", "left forearm", wrist, hand, hand, 14, skin),
        ("right upper arm", "body", 245 + 200j, 245 + 200j, 305 + 235j, 14, (60, 160, 60)),
        ("right forearm", "right upper arm", 305 + 235j, 305 + 235j, 360 + 190j, 12, (70, 190, 90)),
    ]
    paints = [capsule(name, *shape) for name, _, _, *shape in parts]
    return paints, {name: (parent, pin) for name, parent, pin, *_ in parts}


def grouped(paints):
    """The character's layers in groups, of which one is nested."""
    face = Paint("Face", members=paints[4:7])
    return [
        Paint("Legs", members=paints[:2]),
        paints[2],
        Paint("Head", members=[paints[3], face]),
        Paint("Left Arm", members=paints[7:10]),
        Paint("Right Arm", members=paints[10:]),
    ]


def art_of(paints, size=SIZE):
    """Plain layers and groups as art, with no file between."""
    names = []

    def layers(members, groups, is_visible):
        for one in members:
            if one.members is None:
                x, y, width, height = cv2.boundingRect(one.pixels[..., 3].copy())
                pixels = one.pixels[y : y + height, x : x + width]
                yield ArtLayer(
                    one.name, pixels, one.left + x, one.top + y, groups, is_visible and one.is_visible
                )
            else:
                names.append(one.name)
                yield from layers(one.members, (*groups, len(names) - 1), is_visible and one.is_visible)

    return LayeredArt(size, tuple(layers(paints, (), True)), tuple(names))


def write_layered(path, paints, size=SIZE, **options):
    """Write a PSD, PSB, OpenRaster or Krita file, as the path's suffix says, and return the path."""
    if path.suffix == ".psb":
        options["version"] = 2
    writer = {".psd": psd_bytes, ".psb": psd_bytes, ".ora": ora_bytes, ".kra": kra_bytes}[path.suffix]
    path.write_bytes(writer(paints, size, **options))
    return path


def write_pictures(folder, paints, pattern="{name}.png", size=SIZE):
    """Write each layer as a PNG of the canvas's size. The pattern may count `from_back` or `from_front`."""
    paths = []
    for index, one in enumerate(paints):
        paths.append(
            folder / pattern.format(name=one.name, from_back=index + 1, from_front=len(paints) - 1 - index)
        )
        paths[-1].write_bytes(png_bytes(art_of([one], size).flattened()))
    return paths


def png_bytes(picture):
    return cv2.imencode(".png", picture)[1].tobytes()


def zip_bytes(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def ora_files(paints, size, merged=None):
    files = {"mimetype": b"image/openraster"}

    def add(stack, members):
        for one in reversed(members):
            operation = "src-atop" if one.is_clipped else one.mode.replace("normal", "src-over")
            element = SubElement(stack, "layer" if one.members is None else "stack", name=one.name)
            element.set("visibility", "visible" if one.is_visible else "hidden")
            element.attrib |= {"opacity": str(one.opacity), "composite-op": f"svg:{operation}"}
            if one.members is None:
                element.attrib |= {"src": f"data/{len(files)}.png", "x": str(one.left), "y": str(one.top)}
                files[element.get("src")] = png_bytes(one.pixels)
            else:
                add(element, one.members)
            element.attrib |= one.extras

    image = Element("image", w=str(size[0]), h=str(size[1]))
    add(SubElement(image, "stack"), paints)
    if merged is not None:
        files["mergedimage.png"] = png_bytes(merged)
    return files | {"stack.xml": tostring(image, "utf-8")}


def ora_bytes(paints, size, **options):
    return zip_bytes(ora_files(paints, size, **options))


def _channels(pixels, space, depth):
    """BGRA as RGB, grey or CMYK inks, with alpha last."""
    rgb = pixels[..., 2::-1]
    colour = {"RGB": rgb, "L": rgb[..., 1:2], "CMYK": np.dstack([255 - rgb, 0 * rgb[..., 0]])}[space]
    channels = np.dstack([colour, pixels[..., 3]])
    return channels if depth == 8 else channels.astype(np.uint16) * 257


def lzf_bytes(data):
    """LZF that shortens only runs of one byte."""
    values = np.frombuffer(data, np.uint8)
    starts = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist()]
    result = bytearray()
    for start, end in zip(starts, [*starts[1:], len(data)], strict=True):
        result += bytes([0, data[start]])
        for at in range(start + 1, end, 264):
            count = min(264, end - at)
            result += bytes([224, count - 9, 0] if count >= 9 else [count - 1, *data[at : at + count]])
    return bytes(result)


def tile_bytes(channels, blank=0):
    """Krita's tiles of an array, compressed where that is shorter. Those of only `blank` are left out."""
    stored = np.ascontiguousarray(np.atleast_3d(channels)).view(np.uint8)
    stored = np.pad(
        stored, ((0, -len(stored) % 64), (0, -stored.shape[1] % 64), (0, 0)), constant_values=blank
    )
    tiles = []
    for y in range(0, len(stored), 64):
        for x in range(0, stored.shape[1], 64):
            tile = stored[y : y + 64, x : x + 64]
            if (tile[..., -1] != blank).any():
                data = min(
                    b"\1" + lzf_bytes(tile.transpose(2, 0, 1).tobytes()), b"\0" + tile.tobytes(), key=len
                )
                tiles.append(b"%d,%d,LZF,%d\n%s" % (x, y, len(data), data))
    head = b"VERSION 2\nTILEWIDTH 64\nTILEHEIGHT 64\nPIXELSIZE %d\nDATA %d\n" % (stored.shape[2], len(tiles))
    return head + b"".join(tiles)


def kra_files(paints, size, space="RGB", depth=8, merged=None):
    files = {"mimetype": b"application/x-krita"}
    names = {"RGB": ("RGBA", "RGBA16"), "L": ("GRAYA", "GRAYAU16"), "CMYK": ("CMYK", "CMYKAU16")}

    def add(parent, members):
        layers = SubElement(parent, "layers")
        for one in reversed(members):
            name = f"layer{len(files)}"
            element = SubElement(
                layers, "layer", name=one.name, filename=name, x=str(one.left), y=str(one.top)
            )
            element.attrib |= {"visible": str(int(one.is_visible)), "opacity": str(round(one.opacity * 255))}
            element.attrib |= {"compositeop": one.mode, "channelflags": "1110" if one.is_clipped else ""}
            element.set("nodetype", "paintlayer" if one.members is None else "grouplayer")
            if one.mask is not None:
                SubElement(
                    SubElement(element, "masks"),
                    "mask",
                    nodetype="transparencymask",
                    filename=name,
                    name="mask",
                )
                files[f"art/layers/{name}.pixelselection"] = tile_bytes(one.mask, 255)
                files[f"art/layers/{name}.pixelselection.defaultpixel"] = b"\xff"
            if one.members is None:
                channels = _channels(one.pixels, space, depth)
                element.set("colorspacename", image.get("colorspacename"))
                files[f"art/layers/{name}"] = tile_bytes(
                    channels[..., [2, 1, 0, 3]] if space == "RGB" else channels
                )
            else:
                add(element, one.members)
            element.attrib |= one.extras

    document = Element("DOC", xmlns="http://www.calligra.org/DTD/krita", syntaxVersion="2.0")
    image = SubElement(document, "IMAGE", name="art", width=str(size[0]), height=str(size[1]))
    image.attrib |= {"mime": "application/x-kra", "colorspacename": names[space][depth == 16]}
    add(image, paints)
    if merged is not None:
        files["mergedimage.png"] = png_bytes(merged)
    return files | {"maindoc.xml": tostring(document, "utf-8")}


def kra_bytes(paints, size, **options):
    return zip_bytes(kra_files(paints, size, **options))


def psd_bytes(paints, size, space="RGB", depth=8, merged=None, version=1):
    """An uncompressed PSD, or with version 2 a PSB. With no paints it is the flat picture `merged`."""
    length = ">I" if version == 1 else ">Q"
    records = []
    pixel_data = []

    def sized(data, form=">I"):
        return struct.pack(form, len(data)) + data

    def planes(pixels):
        channels = _channels(pixels, space, depth)
        if space == "CMYK":
            channels[..., :4] = ~channels[..., :4]
        return [plane.astype(f">u{depth // 8}").tobytes() for plane in np.moveaxis(channels, 2, 0)]

    def record(one, section=None):
        pixels = np.zeros((0, 0, 4), np.uint8) if one.pixels is None else one.pixels
        *colours, alpha = planes(pixels)
        channels = {-1: alpha, **dict(enumerate(colours))}
        mask = b""
        if one.mask is not None:
            channels[-2] = np.repeat(one.mask, depth // 8).tobytes()
            mask = struct.pack(">4iBB2x", 0, 0, *one.mask.shape, 255, 0)
        name = one.name.encode("utf-16-be")
        blocks = {b"luni": struct.pack(">I", len(name) // 2) + name + bytes(len(name) % 4), **one.extras}
        if section:
            blocks[b"lsct"] = struct.pack(">I", section)
        data = struct.pack(
            ">4iH", one.top, one.left, one.top + len(pixels), one.left + pixels.shape[1], len(channels)
        )
        for key, plane in channels.items():
            data += struct.pack(">h", key) + struct.pack(length, len(plane) + 2)
            pixel_data.append(b"\0\0" + plane)
        data += (
            b"8BIM" + {"normal": b"norm", "multiply": b"mul ", "screen": b"scrn", "hue": b"hue "}[one.mode]
        )
        data += bytes([round(one.opacity * 255), one.is_clipped, 8 if one.is_visible else 10, 0])
        tagged = b"".join(b"8BIM" + key + sized(value) for key, value in blocks.items())
        records.append(data + sized(sized(mask) + sized(b"") + b"\1?\0\0" + tagged))

    def add(members):
        for one in members:
            if one.members is not None:
                record(Paint("</Layer group>"), section=3)
                add(one.members)
            record(one, section=None if one.members is None else 1)

    add(paints)
    layers = struct.pack(">h", len(records)) + b"".join(records + pixel_data) if records else b""
    layers = sized(sized(layers + bytes(-len(layers) % 4), length) + sized(b""), length)
    colours = planes(np.full((*size[::-1], 4), 255, np.uint8) if merged is None else merged)[:-1]
    mode = {"L": 1, "RGB": 3, "CMYK": 4}[space]
    header = b"8BPS" + struct.pack(">H6xHIIHH", version, len(colours), size[1], size[0], depth, mode)
    return header + sized(b"") + sized(b"") + layers + b"\0\0" + b"".join(colours)
