"""WAV files as field recorders and editors write them."""

import random
import struct

import numpy as np
import pytest
from pytest import approx
from support.fuzzing import damaged

from puppetry.video_puppetry.blender.film.sounds import decode
from puppetry.video_puppetry.sound.wav import read_wav

SAMPLES = np.outer(0.5 * np.sin(np.arange(800) / 3), (0, 0, 0, 0, 1))
PCM = 1
FLOAT = 3
_GUID_END = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def wav(kind, width, is_extensible, samples=SAMPLES):
    if kind == FLOAT:
        data = samples.astype(f"<f{width}").tobytes()
    else:
        integers = (samples * 2**31 + (2**31 if width == 1 else 0)).astype("<i8")
        data = integers.view(np.uint8).reshape(-1, 8)[:, 4 - width : 4].tobytes()
    channels = samples.shape[1]
    header = struct.pack("<HIIHH", channels, 8000, 8000 * channels * width, channels * width, 8 * width)
    if is_extensible:
        header = b"\xfe\xff" + header + struct.pack("<HHIH", 22, 8 * width, 0, kind) + _GUID_END
    else:
        header = struct.pack("<H", kind) + header
    return chunk(b"RIFF", b"WAVE" + chunk(b"JUNK", bytes(27)) + chunk(b"fmt ", header) + chunk(b"data", data))


@pytest.mark.parametrize("is_extensible", [False, True])
@pytest.mark.parametrize(("kind", "width"), [(PCM, 1), (PCM, 2), (PCM, 3), (PCM, 4), (FLOAT, 4), (FLOAT, 8)])
def test_every_sample_format_gives_the_same_sound(tmp_path, kind, width, is_extensible):
    (tmp_path / "a.wav").write_bytes(wav(kind, width, is_extensible))
    for samples, rate in (read_wav(tmp_path / "a.wav"), decode(tmp_path / "a.wav", "a.wav")):
        assert (samples, rate) == (approx(SAMPLES, abs=0.01), 8000)


@pytest.mark.filterwarnings("ignore")
def test_damage_anywhere_gives_samples_or_a_value_error(tmp_path):
    chance = random.Random(0)
    taken = 0
    for _ in range(2000):
        data = damaged(wav(PCM, 2, True, SAMPLES[:8]), chance, is_text=False)
        (tmp_path / "a.wav").write_bytes(data)
        try:
            samples, _ = read_wav(tmp_path / "a.wav")
        except ValueError:
            continue
        assert np.isfinite(samples).all()
        taken += 1
    assert 100 < taken < 2000
