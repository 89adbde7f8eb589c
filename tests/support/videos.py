"""Writes Matroska files of JPEG frames, with any timestamps, stated rate and pixel shape."""

import struct

import cv2


def _element(identifier, *contents):
    data = b"".join(part.to_bytes(8) if isinstance(part, int) else part for part in contents)
    return bytes.fromhex(identifier) + (1 << 56 | len(data)).to_bytes(8) + data


def write_mkv(path, pictures, times, stated_rate=None, display=None, has_length=False):
    """`display` is the size to show it at. A browser states no length, and a rate of 1000 or none."""
    height, width = pictures[0].shape[:2]
    video = [_element("b0", width), _element("ba", height)]
    if display:
        video += [_element("54b0", display[0]), _element("54ba", display[1])]
    track = [_element("d7", 1), _element("83", 1), _element("86", b"V_MJPEG"), _element("e0", *video)]
    if stated_rate:
        track.append(_element("23e383", round(1e9 / stated_rate)))
    info = [_element("2ad7b1", 1_000_000)]
    if has_length:
        info.append(_element("4489", struct.pack(">d", 1000 * times[-1])))
    clusters = [
        _element(
            "1f43b675",
            _element("e7", round(1000 * seconds)),
            _element("a3", b"\x81\0\0\x80", cv2.imencode(".jpg", picture)[1].tobytes()),
        )
        for seconds, picture in zip(times, pictures, strict=True)
    ]
    tracks = _element("1654ae6b", _element("ae", *track))
    segment = _element("18538067", _element("1549a966", *info), tracks, *clusters)
    path.write_bytes(_element("1a45dfa3", _element("4282", b"matroska")) + segment)
    return path
