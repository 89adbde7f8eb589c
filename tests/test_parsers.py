"""Seeded runs of the fuzzer's checks, and each parser's limits."""

import json
import random
import struct
import zlib

import pytest
from support.doll import calibrated
from support.fuzzing import TARGETS, TEXTS, damaged
from support.layered import psd_bytes, zip_bytes
from support.skeletons import AMC, ASF

from puppetry.common.errors import PuppetryError
from puppetry.common.files import read_text
from puppetry.video_puppetry.mocap.files import read_clip
from puppetry.video_puppetry.search.query import read_poses
from puppetry.video_puppetry.sound.cues import read_cues
from puppetry.vision.doll.stereo import StereoCalibration
from puppetry.vision.images import read_image
from puppetry.vision.layers.reading import read_layers


@pytest.mark.parametrize("target", TARGETS)
def test_damage_anywhere_gives_a_sound_result_or_a_message(target, tmp_path):
    check, good = TARGETS[target]
    chance = random.Random(0)
    assert check(good, tmp_path)
    taken = sum(check(damaged(good, chance, target in TEXTS), tmp_path) for _ in range(600))
    assert 30 < taken < 600


def bvh(joints, frames, frame_time=0.01):
    head = f"HIERARCHY\nROOT r\n{{\nCHANNELS 1 Xrotation\n{joints}}}\nMOTION\n"
    return head + f"Frames: {frames}\nFrame Time: {frame_time}\n" + "0\n" * frames


def asf(count, is_chain):
    bones = "".join(f"begin\nname b{at}\nend\n" for at in range(count))
    links = "".join(f"{f'b{at - 1}' if at and is_chain else 'tip'} b{at}\n" for at in range(count))
    return ASF.replace(":hierarchy", f"{bones}:hierarchy") + links


def png(side):
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"\0"),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks
    )


def clip(path):
    return read_clip(path, [])


def ora(stack, side=9, files=()):
    return zip_bytes(
        {"stack.xml": f'<image w="{side}" h="{side}"><stack>{stack}</stack></image>', **dict(files)}
    )


def far_tiles():
    tiles = b"VERSION 2\nTILEWIDTH 64\nTILEHEIGHT 64\nPIXELSIZE 4\nDATA 2\n0,0,LZF,0\n64000,64000,LZF,0\n"
    image = '<IMAGE width="9" height="9"><layers><layer nodetype="paintlayer" filename="a"/></layers></IMAGE>'
    return zip_bytes({"maindoc.xml": f"<DOC>{image}</DOC>", "a/layers/a": tiles})


def wide_psd():
    data = psd_bytes([], (1, 1))
    return data[:14] + struct.pack(">II", 20_000, 20_000) + data[22:]


LIMITS = {
    "joints": (clip, {"a.bvh": bvh("JOINT j { }\n" * 5000, 1)}, "at most 5000 joints"),
    "depth": (clip, {"a.bvh": bvh("JOINT j {\n" * 100_000, 1)}, "chain may have at most 500"),
    "samples": (clip, {"a.bvh": bvh("JOINT j { }\n" * 4000, 20_000)}, "Split it"),
    "hours": (clip, {"a.bvh": bvh("", 1000, 33.3)}, "over 4 hours, at 33.3 s a frame"),
    "bvh bytes": (clip, {"a.bvh": 500_000_001}, "over 500 MB"),
    "asf depth": (clip, {"a.amc": AMC, "a.asf": asf(600, True)}, "chain of over 500"),
    "amc samples": (clip, {"a.amc": "1\narm 0\n" * 20_000, "a.asf": asf(4000, False)}, "Split it"),
    "query bytes": (read_poses, {"a.json": 1_000_001}, "over 1 MB"),
    "query depth": (read_poses, {"a.json": "[" * 500_000}, "nested too deeply"),
    "cue bytes": (read_cues, {"a.tsv": 20_000_001}, "over 20 MB"),
    "cue depth": (read_cues, {"a.json": '{"a":' * 500_000}, "nested too deeply"),
    "entities": (read_cues, {"a.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "entities"),
    "calibration bytes": (StereoCalibration.read, {"a.json": 100_001}, "over 100 kB"),
    "calibration depth": (StereoCalibration.read, {"a.json": "[" * 90_000}, "damaged"),
    "pixels": (read_image, {"a.png": png(40_000)}, "over a billion pixels"),
    "picture bytes": (read_image, {"a.tif": 1_000_000_001}, "over 1000 MB"),
    "layered bytes": (read_layers, {"a.psb": 1_000_000_001}, "over 1000 MB"),
    "psd canvas": (read_layers, {"a.psd": wide_psd()}, "over 100 megapixels"),
    "ora canvas": (read_layers, {"a.ora": ora("", 10_001)}, "over 100 megapixels"),
    "ora layer": (read_layers, {"a.ora": ora('<layer src="a.png"/>', 9, {"a.png": png(20_000)})}, "100 mega"),
    "kra layer": (read_layers, {"a.kra": far_tiles()}, "over 100 megapixels"),
    "layers": (read_layers, {"a.ora": ora("<stack/>" * 1001)}, "over 1000 layers"),
    "group depth": (read_layers, {"a.ora": ora("<stack>" * 900 + "</stack>" * 900)}, "over 50 deep"),
    "layer list": (read_layers, {"a.ora": ora(" " * 20_000_000)}, "unpacks to over 20 MB"),
    "layer entities": (read_layers, {"a.ora": ora('<!ENTITY b "c">')}, "entities"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_file_past_a_limit_is_refused_with_that_limit(limit, tmp_path):
    """A number stands for a file of that size."""
    read, files, message = LIMITS[limit]
    for name, content in files.items():
        with (tmp_path / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(PuppetryError, match=message):
        read(tmp_path / next(iter(files)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_calibration_that_an_editor_saved_again_is_the_same(encoding, tmp_path):
    text = calibrated().text()
    (tmp_path / "rig.json").write_text(json.dumps(json.loads(text), indent=4), encoding, newline="\r\n")
    assert StereoCalibration.read(tmp_path / "rig.json").text() == text


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
def test_text_comes_back_as_it_was_saved_wherever_its_accents_are(encoding, tmp_path):
    chance = random.Random(0)
    names = ["café", "Hüfte", "Épaule", "niño", "90°", "Fuß"] + (
        [] if encoding == "latin-1" else ["左足", "Бедро"]
    )
    files = [ASF, AMC * 9, bvh("JOINT j { }\n" * 9, 3000), calibrated().text()]
    for _ in range(60):
        text = chance.choice(files)
        place = chance.randrange(1, len(text))
        text = text[:place] + chance.choice(names) + text[place:]
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a.txt", 1_000_000, "a test") == text


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_one_accent_deep_in_a_large_file_is_read(encoding, tmp_path):
    text = "0.5 " * 2_000_000 + "Hüfte" + " 1.5" * 1_000_000
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt", 20_000_000, "a test")[7_999_996:8_000_009] == "0.5 Hüfte 1.5"
