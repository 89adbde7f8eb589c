"""PocketSphinx's decoder, with its results in seconds and its files opened wherever they lie."""

import contextlib
import tempfile
from collections.abc import Mapping
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import pocketsphinx
from scipy.ndimage import uniform_filter1d

from ...common.arrays import Array
from ...video_puppetry.sound.cue_fitting import PHONES, Phone
from .voice_file import SAMPLE_RATE

_FRAME_RATE = 100  # the model's frames a second
_PEAK = 16_000  # of the 16-bit samples that it is given
_SILENCE = 5e-5  # of the peak, as is the next
_HISS = 1.5e-3
_MOST_STATES = 3000  # that the search keeps for a frame, which bounds the time that a noisy voice takes
_NOT_SPEECH = ("<", "[", "+", "SIL")  # how the names of pauses and noises start


def model_folder() -> Path:
    """Return the folder of the English model, which comes with PocketSphinx."""
    return Path(pocketsphinx.get_model_path("en-us")).absolute()


class Sphinx:
    """A decoder with one way of searching. Make it with one of the class methods.

    On Windows, PocketSphinx cannot open a path that has letters outside ASCII. So it is given only relative
    ones, and the working folder changes while it loads.
    """

    def __init__(self, dictionary: str | None) -> None:
        with contextlib.chdir(model_folder()):
            self._decoder = pocketsphinx.Decoder(
                hmm="en-us",
                dict=dictionary,
                lm=None,
                bestpath=False,  # it moves the words' ends, so that their phones cannot be aligned
                maxhmmpf=_MOST_STATES,
                loglevel="FATAL",
            )
        self._sound = b""  # the last utterance
        self._frame = 1 / _FRAME_RATE  # seconds

    @classmethod
    def for_english(cls) -> "Sphinx":
        """Return a decoder that finds any English words."""
        sphinx = cls("cmudict-en-us.dict")
        with contextlib.chdir(model_folder()):
            sphinx._decoder.add_lm_file("search", "en-us.lm.bin")
        return sphinx

    @classmethod
    def for_words(cls, pronunciations: Mapping[str, list[str]], language_model: str) -> "Sphinx":
        """Return a decoder that finds only these words, by the text of an ARPA file."""
        sphinx = cls(None)  # with the whole dictionary, a small model takes ten seconds to load
        for word, variants in pronunciations.items():
            for number, phones in enumerate(variants, 1):
                sphinx._decoder.add_word(_entry(word, number), phones, update=False)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            Path("words.lm").write_bytes(language_model.encode())
            sphinx._decoder.add_lm_file("search", "words.lm")
        return sphinx

    @classmethod
    def for_phones(cls) -> "Sphinx":
        """Return a decoder that finds phones in any order."""
        sphinx = cls(None)
        sphinx._decoder.add_allphone_file("search", None)
        return sphinx

    def look_up(self, word: str, number: int = 1) -> str | None:
        """Return the phones of one of a word's pronunciations, or None if the dictionary lacks it."""
        return self._decoder.lookup_word(_entry(word, number))

    def pronunciations(self, word: str) -> list[str]:
        """Return the phones of each way to say a word."""
        variants = takewhile(bool, (self.look_up(word, number) for number in count(1)))
        return [str(phones) for phones in variants]

    def search(self, samples: Array, warp: float) -> list[Phone]:
        """Return the words, or the phones, in mono samples whose frequencies are `warp` times too high."""
        # Slowing the sound lowers it, and longer frames give it back its pace.
        slowed = np.fft.irfft(np.fft.rfft(samples), round(len(samples) * warp))
        self._sound = _model_input(slowed)
        frame_rate = round(_FRAME_RATE / warp)
        self._frame = round(SAMPLE_RATE / frame_rate) / SAMPLE_RATE / warp
        self._decoder.config["frate"] = frame_rate
        self._decoder.reinit_feat()
        self._decoder.activate_search("search")
        self._decode()
        return [
            self._timed(segment.start_frame, segment.end_frame + 1, segment.word.partition("(")[0])
            for segment in self._decoder.seg() or ()
            if not segment.word.startswith(_NOT_SPEECH)
        ]

    def align(self) -> list[Phone]:
        """Return the phones of the last search's words, or none if they cannot be aligned."""
        try:
            self._decoder.set_alignment()
            self._decode()
        except RuntimeError:
            return []
        alignment = self._decoder.get_alignment()
        return [
            self._timed(entry.start, entry.start + entry.duration, entry.name)
            for entry in alignment.phones()
            if entry.name in PHONES
        ]

    def _decode(self) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw(self._sound, full_utt=True)
        self._decoder.end_utt()

    def _timed(self, first_frame: int, end_frame: int, name: str) -> Phone:
        return Phone(first_frame * self._frame, end_frame * self._frame, name)


def _model_input(samples: Array) -> bytes:
    """Return samples as 16-bit sound at a fixed peak, with hiss if their pauses are quieter than any room.

    The model never heard digital silence, and beside it takes much of a gated or synthetic voice for pauses.
    """
    scaled = samples / max(np.abs(samples).max(), 1e-9)
    if np.percentile(uniform_filter1d(scaled**2, SAMPLE_RATE // 100), 2) < _SILENCE**2:
        scaled += np.random.default_rng(0).normal(0, _HISS, len(scaled))
    return (_PEAK * scaled).astype(np.int16).tobytes()


def _entry(word: str, number: int) -> str:
    """Return the dictionary's name for a word's first, second or later pronunciation."""
    return word if number == 1 else f"{word}({number})"
