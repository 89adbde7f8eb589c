"""What must hold of each parser whatever it is given. Each check returns whether the input was taken."""

import hmac
import math
import re
import time

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.link import inbox, packets
from puppetry.video_puppetry.link.exchange import Exchange, SharedCharacter
from puppetry.video_puppetry.link.options import LinkOptions
from puppetry.video_puppetry.link.osc import OscInput
from puppetry.video_puppetry.mocap.bvh import bvh_text, read_bvh
from puppetry.video_puppetry.mocap.files import humanoid_of, read_clip
from puppetry.video_puppetry.search.pose import directions_of, points_of
from puppetry.vision.layers.assembly import assemble
from puppetry.vision.layers.reading import read_layers
from puppetry.vision.records import PaperPose, TrackState
from support.layered import Paint, block, kra_files, ora_files, psd_bytes, zip_bytes
from support.skeletons import AMC, ASF, kick

CUT = b"\n====\n"  # between a skeleton and its motion
POSES = ["body: a", "body: b", "face: c"]
_WORDS = """HIERARCHY ROOT JOINT End Site OFFSET CHANNELS MOTION Frames: Frame Time: Xposition Zrotation
{ } # : :root :units :bonedata :hierarchy :DEGREES :RADIANS begin end name dof order axis length direction
orientation rx ry tx l XYZ root 0 -1 1e999 1e-320 9e11 nan ² 0,5
:SAMPLES-PER-SECOND -nan(ind)"""
WORDS = _WORDS.split()


def _clip(path):
    try:
        clip = read_clip(path, [])
    except PuppetryError as error:
        assert path.stem in str(error)
        return False
    assert np.isfinite(clip.positions()).all()
    assert np.allclose(np.linalg.norm(clip.rotations, axis=2), 1)
    clip.starts_with_t_pose()
    if body := humanoid_of(clip):
        assert np.isfinite(directions_of(points_of(clip, body))).all()
    (written := path.with_name("written.bvh")).write_bytes(bvh_text(clip).encode())
    again = read_bvh(written, [])
    assert (again.parents, len(again)) == (clip.parents, len(clip))
    return True


def bvh(data, folder):
    (folder / "clip.bvh").write_bytes(data)
    return _clip(folder / "clip.bvh")


def acclaim(data, folder):
    skeleton, _, motion = data.partition(CUT)
    (folder / "clip.asf").write_bytes(skeleton)
    (folder / "clip.amc").write_bytes(motion)
    return _clip(folder / "clip.amc")


def packet(data, _folder):
    """It is signed here, as a peer that knows the passphrase would sign it, so that all of it is read."""
    with Exchange(LinkOptions(), {"kim": SharedCharacter("Kim", POSES)}, ["bee"]) as exchange:
        for body in data.split(CUT):
            date = int.from_bytes(body[7:13], "little") / 1000
            exchange.inbox.put(body, time.perf_counter(), date)
            exchange.inbox.put(body + hmac.digest(b"", body, "sha256")[:12], time.perf_counter() - 1, date)
        for now in (0, 0.4):  # by which it has eased in
            list(exchange.inbox.packet_pairs(time.perf_counter() - 0.9 + now))
        sample = exchange.receive((1280, 720))
        packets_read = exchange.inbox.accepted
    inbox._latest.clear()  # or each input would be a replay of the last
    assert all(abs(one) <= 1.6 for weights in sample.weights.values() for one in weights.values())
    assert all(0 < abs(pose.gain) < 1e6 and abs(pose.shift) < 1e6 for pose in sample.poses.values())
    return packets_read > 0


def osc(data, _folder):
    with OscInput(0, is_open=False, is_online=False) as phone:
        phone.put(data[:2048])
        assert all(line.isprintable() for line in phone.lines)
        return (point := phone.get("point")) is not None and all(map(math.isfinite, point))


_PAINTS = [
    block("a", 1, 1, 3, 3),
    Paint("g", members=[block("b", 2, 2, 2, 2, mask=np.zeros((1, 1), np.uint8))]),
]
_ORA = ora_files(_PAINTS, (6, 6))
_KRA = kra_files(_PAINTS, (6, 6))


def _layers(path, data):
    path.write_bytes(data)
    try:
        art = read_layers(path)
    except PuppetryError as error:
        assert path.name in str(error)
        return False
    for layer in art.layers:
        assert (layer.pixels.dtype, layer.pixels.shape[2], layer.pixels[0, :, 3].any()) == (np.uint8, 4, True)
        assert all(group < len(art.group_names) for group in layer.groups)
    assert [piece.parent for piece in assemble(art)].count(None) == 1
    return True


def psd(data, folder):
    return _layers(folder / "art.psd", data)


def ora(data, folder):
    """The input is the layer list. It is zipped here, or its checksum would refuse every change."""
    return _layers(folder / "art.ora", zip_bytes(_ORA | {"stack.xml": data}))


def kra(data, folder):
    layer_list, _, tiles = data.partition(CUT)
    return _layers(
        folder / "art.kra", zip_bytes(_KRA | {"maindoc.xml": layer_list, "art/layers/layer1": tiles})
    )


def _packet_body(seconds):
    weights = {"body": 1, "body: b": 0.6, "face": 1, "face: c": 1, "head": 1, "head: Yaw": seconds}
    parts = {packets.tag_of("Kim"): packets.pack_weights(weights, POSES)}
    paper = {packets.tag_of("bee"): PaperPose(TrackState.TRACKED, 0.001j, seconds + 0j, 3)}
    return packets.encode(packets.Packet(7, 1.8e9 + seconds, parts, paper), b"")[:-12]


def _bundle():
    message = OscMessageBuilder("/puppetry/point")
    bundle = OscBundleBuilder(IMMEDIATELY)
    for value in (0.5, 1, 0.25):
        message.add_arg(value)
    bundle.add_content(message.build())
    return bundle.build().dgram


# Each check, and a good input to start from.
TARGETS = {
    "bvh": (bvh, bvh_text(kick().frames(slice(50, 54))).replace("00000", "").replace("\t", "").encode()),
    "acclaim": (acclaim, ASF.encode() + CUT + (AMC + "3\nroot 1 2 3 4 5 6\narm 7\n").encode()),
    "packet": (packet, _packet_body(0.1) + CUT + _packet_body(0.2)),
    "osc": (osc, _bundle()),
    "psd": (psd, psd_bytes(_PAINTS, (6, 6))),
    "ora": (ora, _ORA["stack.xml"]),
    "kra": (kra, _KRA["maindoc.xml"] + CUT + _KRA["art/layers/layer1"]),
}
TEXTS = "bvh", "acclaim"


def damaged(data, chance, is_text):
    parts = re.split(rb"(\s+)", data) if is_text else [bytes([byte]) for byte in data]
    for _ in range(chance.randint(1, 3)):
        word = chance.choice(WORDS).encode() if is_text else chance.randbytes(1)
        at = chance.randrange(len(parts))
        parts[at] = chance.choice(
            [b"", word, word, parts[at] + word, chance.choice(parts), chance.randbytes(1)]
        )
    return b"".join(parts)
