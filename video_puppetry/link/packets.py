"""What one Blender sends another. Each packet is whole by itself, and can hold only weights and poses."""

import hashlib
import hmac
import math
import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...vision.records import PaperPose, TrackState
from ..pads.weights import HEAD, PASSES, TURNS, Weights

VERSION = 1
LARGEST = 1400  # bytes, so that a packet is never split on the way
MOST_POSES = 255
_MAGIC = b"VP"
_SIGNATURE = 12
_HEADER = struct.Struct("<2sBI6s")  # magic, version, sender, milliseconds since 1970
_CHARACTER = struct.Struct("<BIHB")  # passes, name, set of poses, count of weights
_PAPER = struct.Struct("<BIBB4f")  # 0, id, state, layer, gain and shift
_TURN = 650  # steps a radian, of ten bits


class RefusedError(Exception):
    """Its text is the reason, as the user is shown it."""


class PackedWeights(NamedTuple):
    """A character in a packet. Weights are by their place in its sorted poses."""

    poses: int  # a checksum of those poses' names
    passes: tuple[str, ...]
    weights: dict[int, float]
    head: tuple[float, ...] = ()


class Packet(NamedTuple):
    sender: int
    time: float
    characters: dict[int, PackedWeights]  # by `tag_of` their names
    paper: dict[int, PaperPose]  # by `tag_of` their ids, in a frame that is 1 wide, from its middle


def tag_of(text: str) -> int:
    return zlib.crc32(text.encode())


def checksum_of(poses: Sequence[str]) -> int:
    return tag_of("\n".join(poses)) & 0xFFFF


def pack_weights(weights: Weights, poses: Sequence[str]) -> PackedWeights:
    shown = {
        index: weights[name]
        for index, name in enumerate(poses[:MOST_POSES])
        if weights.get(name, 0) > 1 / 510
    }
    head = tuple(weights.get(name, 0.0) for name in TURNS) if HEAD in weights else ()
    return PackedWeights(checksum_of(poses), tuple(kind for kind in PASSES if kind in weights), shown, head)


def weights_of(part: PackedWeights, poses: Sequence[str]) -> Weights:
    weights = {poses[index]: value for index, value in part.weights.items() if index < len(poses)}
    return weights | dict(zip(TURNS, part.head, strict=False)) | dict.fromkeys(part.passes, 1.0)


@lru_cache(maxsize=2)
def key_of(passphrase: str) -> bytes:
    """It is slow to work out, so that a passphrase is slow to guess."""
    return (
        hashlib.pbkdf2_hmac("sha256", passphrase.encode(), b"video-puppetry link 1", 200_000)
        if passphrase
        else b""
    )


def encode(packet: Packet, key: bytes) -> bytes:
    """What does not fit is left out."""
    data = _HEADER.pack(_MAGIC, VERSION, packet.sender, round(1000 * packet.time).to_bytes(6, "little"))
    records = [_encode_part(tag, part) for tag, part in packet.characters.items() if part.passes]
    for tag, pose in packet.paper.items():
        numbers = pose.gain.real, pose.gain.imag, pose.shift.real, pose.shift.imag
        records.append(_PAPER.pack(0, tag, pose.state, min(max(pose.layer, 0), 255), *numbers))
    for record in records:
        data += record if len(data) + len(record) + _SIGNATURE <= LARGEST else b""
    return data + hmac.digest(key, data, "sha256")[:_SIGNATURE]


def _encode_part(tag: int, part: PackedWeights) -> bytes:
    passes = sum(1 << PASSES.index(kind) for kind in part.passes)
    data = _CHARACTER.pack(passes, tag, part.poses, len(part.weights))
    data += bytes(
        byte for index, value in part.weights.items() for byte in (index, round(255 * min(value, 1)))
    )
    steps = (min(max(round(turn * _TURN / 2), -511), 511) + 512 for turn in part.head)
    return data + sum(step << 10 * at for at, step in enumerate(steps)).to_bytes(4, "little") * (
        HEAD in part.passes
    )


def decode(data: bytes, key: bytes) -> Packet:
    if not _HEADER.size + _SIGNATURE <= len(data) <= LARGEST or data[:2] != _MAGIC:
        raise RefusedError("malformed")
    if data[2] > VERSION:
        raise RefusedError("from a newer version")
    signature = data[-_SIGNATURE:]
    data = data[:-_SIGNATURE]
    if not hmac.compare_digest(signature, hmac.digest(key, data, "sha256")[:_SIGNATURE]):
        raise RefusedError("with another passphrase")
    _, _, sender, milliseconds = _HEADER.unpack_from(data)
    packet = Packet(sender, int.from_bytes(milliseconds, "little") / 1000, {}, {})
    at = _HEADER.size
    try:
        while at < len(data):
            at = (_decode_part if data[at] else _decode_paper)(data, at, packet)
    except (struct.error, ValueError) as error:
        raise RefusedError("malformed") from error
    return packet


def _decode_part(data: bytes, at: int, packet: Packet) -> int:
    mask, tag, poses, count = _CHARACTER.unpack_from(data, at)
    passes = tuple(kind for index, kind in enumerate(PASSES) if mask >> index & 1)
    layout = struct.Struct(f"<{2 * count}B{'I' * (HEAD in passes)}")
    numbers = layout.unpack_from(data, at + _CHARACTER.size)
    if mask >> len(PASSES):
        raise ValueError(mask)
    weights = {
        index: value / 255 for index, value in zip(numbers[: 2 * count : 2], numbers[1::2], strict=True)
    }
    head = tuple(
        2 * ((numbers[-1] >> 10 * axis & 1023) - 512) / _TURN for axis in range(3 * (HEAD in passes))
    )
    packet.characters[tag] = PackedWeights(poses, passes, weights, head)
    return at + _CHARACTER.size + layout.size


def _decode_paper(data: bytes, at: int, packet: Packet) -> int:
    _, tag, state, layer, *numbers = _PAPER.unpack_from(data, at)
    if not (all(abs(number) < 100 for number in numbers) and math.hypot(*numbers[:2]) > 1e-7):
        raise ValueError(numbers)
    packet.paper[tag] = PaperPose(TrackState(state), complex(*numbers[:2]), complex(*numbers[2:]), layer)
    return at + _PAPER.size
