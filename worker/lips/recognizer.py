"""Hearing the phones in an utterance with PocketSphinx."""

import contextlib

import numpy as np
import pocketsphinx

from ...common.arrays import Array
from ...video_puppetry.sound.cue_fitting import PHONES, Phone

_FRAME = 0.01  # seconds


class Recognizer:
    """Hears English by its words, and other languages by their phones alone."""

    def __init__(self, is_english: bool) -> None:
        self._is_english = is_english
        # On Windows it cannot open a path that has letters outside ASCII, so it is given relative ones.
        with contextlib.chdir(pocketsphinx.get_model_path("en-us")):
            self._decoder = pocketsphinx.Decoder(
                hmm="en-us", dict="cmudict-en-us.dict", lm=None, bestpath=False, loglevel="FATAL"
            )
            self._decoder.add_allphone_file("phones", "en-us-phone.lm.bin")
            if is_english:
                self._decoder.add_lm_file("english", "en-us.lm.bin")

    def phones(self, samples: Array) -> list[Phone]:
        """Return the phones in mono samples at 16 kHz, timed from their start."""
        sound = (samples * (16000 / max(np.abs(samples).max(), 1e-9))).astype(np.int16).tobytes()
        if self._is_english:
            with contextlib.suppress(RuntimeError):
                self._decoder.activate_search("english")
                self._decode(sound)
                self._decoder.set_alignment()
                self._decode(sound)
                aligned = self._decoder.get_alignment()
                return [
                    Phone(one.start * _FRAME, (one.start + one.duration) * _FRAME, one.name)
                    for one in aligned.phones()
                    if one.name in PHONES
                ]
        self._decoder.activate_search("phones")
        self._decode(sound)
        return [
            Phone(one.start_frame * _FRAME, (one.end_frame + 1) * _FRAME, one.word)
            for one in self._decoder.seg() or ()
            if one.word in PHONES
        ]

    def _decode(self, sound: bytes) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw(sound, full_utt=True)
        self._decoder.end_utt()
