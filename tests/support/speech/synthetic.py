"""Synthetic speech, from the Flite voices that are in FFmpeg."""

import shutil
import subprocess

import pytest


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def speak(path, words, voice="rms"):
    """Write words that have no punctuation as speech at 16 kHz, and return the path."""
    try:
        ffmpeg("-f", "lavfi", "-i", f"flite=text={words}:voice={voice}", path)
    except subprocess.CalledProcessError:
        pytest.skip("needs an ffmpeg that has Flite")
    return path


def closures(cues):
    """Return the closed lips and the lips on teeth among cues, in order, such as "AAG"."""
    return "".join(shape for _, shape in cues if shape in "AG")
