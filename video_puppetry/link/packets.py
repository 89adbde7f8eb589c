"""What one Blender sends another. Each packet is whole by itself, and can hold only weights and poses.

It is a header, a record for each character and each paper puppet, and an HMAC signature. A character's
record is followed by an index byte and a value byte for each weight, and by the head if that is performed.
"""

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
MOST_POSES = 255  # of one character, so that an index and a count each fit a byte
_MAGIC = b"VP"
_SIGNATURE = 12  # bytes
_HEADER = struct.Struct("<2sBI6s")  # magic, version, sender, milliseconds since 1970
_CHARACTER = struct.Struct("<BIHB")  # a bit for each pass, tag, checksum of poses, count of weights
_PAPER = struct.Struct("<BIBB4f")  # 0 to tell it from a character, tag, state, layer, gain and shift
_HEAD_STEPS = 325  # a radian. Each of the head's three angles has ten bits, in which 512 is straight
_FAINTEST_WEIGHT = 1 / 510  # half a step of a byte


class RefusedError(Exception):
    """A packet that is dropped. Its text is the reason, as the user is shown it."""


class PackedWeights(NamedTuple):
    """A character in a packet. Weights are by their place in its sorted poses."""

    poses: int  # a checksum of those poses' names
    passes: tuple[str, ...]
    weights: dict[int, float]
    head: tuple[float, ...] = ()  # radians of yaw, pitch and roll


class Packet(NamedTuple):
    """All that one sender is performing at one moment."""

    sender: int  # a random id
    time: float  # seconds since 1970
    characters: dict[int, PackedWeights]  # by `tag_of` their names
    paper: dict[int, PaperPose]  # by `tag_of` their ids, in a frame that is 1 wide, from its middle


def tag_of(text: str) -> int:
    """Return the 32-bit number that stands for a name or an id in a packet."""
    return zlib.crc32(text.encode())


def checksum_of(poses: Sequence[str]) -> int:
    """Return a 16-bit checksum of poses' names, by which two ends know that their indices agree."""
    return tag_of("\n".join(poses)) & 0xFFFF


def pack_weights(weights: Weights, poses: Sequence[str]) -> PackedWeights:
    """Return a character's weights by their index in `poses`, without those too faint to send."""
    shown = {
        index: weights[name]
        for index, name in enumerate(poses[:MOST_POSES])
        if weights.get(name, 0) > _FAINTEST_WEIGHT
    }
    head = tuple(weights.get(name, 0.0) for name in TURNS) if HEAD in weights else ()
    passes = tuple(pass_name for pass_name in PASSES if pass_name in weights)
    return PackedWeights(checksum_of(poses), passes, shown, head)


def weights_of(part: PackedWeights, poses: Sequence[str]) -> Weights:
    """Return packed weights by name, with the head's angles and a weight of 1 for each pass."""
    weights = {poses[index]: value for index, value in part.weights.items() if index < len(poses)}
    return weights | dict(zip(TURNS, part.head, strict=False)) | dict.fromkeys(part.passes, 1.0)


@lru_cache(maxsize=2)
def key_of(passphrase: str) -> bytes:
    """Derive the signing key from a passphrase. It is slow, so that a passphrase is slow to guess."""
    if not passphrase:
        return b""
    return hashlib.pbkdf2_hmac("sha256", passphrase.encode(), b"video-puppetry link 1", 200_000)


def encode(packet: Packet, key: bytes) -> bytes:
    """Return a packet as a signed datagram. Records that do not fit in LARGEST bytes are left out."""
    milliseconds = round(1000 * packet.time).to_bytes(6, "little")
    data = _HEADER.pack(_MAGIC, VERSION, packet.sender, milliseconds)
    records = [_encode_character(tag, packed) for tag, packed in packet.characters.items() if packed.passes]
    records += [_encode_paper(tag, pose) for tag, pose in packet.paper.items()]
    for record in records:
        if len(data) + len(record) + _SIGNATURE <= LARGEST:
            data += record
    return data + _signature_of(data, key)


def _signature_of(data: bytes, key: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")[:_SIGNATURE]


def _encode_character(tag: int, packed: PackedWeights) -> bytes:
    pass_bits = sum(1 << PASSES.index(pass_name) for pass_name in packed.passes)
    data = _CHARACTER.pack(pass_bits, tag, packed.poses, len(packed.weights))
    for index, value in packed.weights.items():
        data += bytes((index, round(255 * min(value, 1))))
    head_bits = 0
    for axis, turn in enumerate(packed.head):
        steps = min(max(round(turn * _HEAD_STEPS), -511), 511)
        head_bits += (steps + 512) << (10 * axis)
    if HEAD in packed.passes:
        data += head_bits.to_bytes(4, "little")
    return data


def _encode_paper(tag: int, pose: PaperPose) -> bytes:
    layer = min(max(pose.layer, 0), 255)
    return _PAPER.pack(
        0, tag, pose.state, layer, pose.gain.real, pose.gain.imag, pose.shift.real, pose.shift.imag
    )


def decode(data: bytes, key: bytes) -> Packet:
    """Return the packet in a datagram. Raise RefusedError if it is malformed, too new or wrongly signed."""
    if not _HEADER.size + _SIGNATURE <= len(data) <= LARGEST or data[:2] != _MAGIC:
        raise RefusedError("malformed")
    if data[2] > VERSION:
        raise RefusedError("from a newer version")
    signature = data[-_SIGNATURE:]
    data = data[:-_SIGNATURE]
    if not hmac.compare_digest(signature, _signature_of(data, key)):
        raise RefusedError("with another passphrase")
    _, _, sender, milliseconds = _HEADER.unpack_from(data)
    packet = Packet(sender, int.from_bytes(milliseconds, "little") / 1000, {}, {})
    offset = _HEADER.size
    try:
        while offset < len(data):
            if data[offset] == 0:
                offset = _decode_paper(data, offset, packet)
            else:
                offset = _decode_character(data, offset, packet)
    except (struct.error, ValueError) as error:
        raise RefusedError("malformed") from error
    return packet


def _decode_character(data: bytes, offset: int, packet: Packet) -> int:
    """Add the character's record at `offset` to `packet`, and return the offset of the next record."""
    pass_bits, tag, checksum, count = _CHARACTER.unpack_from(data, offset)
    passes = tuple(pass_name for index, pass_name in enumerate(PASSES) if (pass_bits >> index) & 1)
    head_format = "I" if HEAD in passes else ""
    layout = struct.Struct(f"<{2 * count}B{head_format}")
    numbers = layout.unpack_from(data, offset + _CHARACTER.size)
    if pass_bits >> len(PASSES):
        raise ValueError(pass_bits)
    indices = numbers[: 2 * count : 2]
    values = numbers[1::2]
    weights = {index: value / 255 for index, value in zip(indices, values, strict=True)}
    head: tuple[float, ...] = ()
    if HEAD in passes:
        fields = ((numbers[-1] >> (10 * axis)) & 1023 for axis in range(3))
        head = tuple((field - 512) / _HEAD_STEPS for field in fields)
    packet.characters[tag] = PackedWeights(checksum, passes, weights, head)
    return offset + _CHARACTER.size + layout.size


def _decode_paper(data: bytes, offset: int, packet: Packet) -> int:
    """Add the paper puppet's record at `offset` to `packet`, and return the offset of the next record."""
    _, tag, state, layer, *numbers = _PAPER.unpack_from(data, offset)
    are_in_range = all(abs(number) < 100 for number in numbers)  # which a NaN is not
    if not (are_in_range and math.hypot(*numbers[:2]) > 1e-7):
        raise ValueError(numbers)
    gain = complex(*numbers[:2])
    shift = complex(*numbers[2:])
    packet.paper[tag] = PaperPose(TrackState(state), gain, shift, layer)
    return offset + _PAPER.size
