"""Fuzz one parser with atheris. An input that breaks it is saved in the current folder.

python3 dev.py run -m pip install atheris
python3 dev.py run tests/fuzz.py bvh|acclaim|packet|osc|psd|ora|kra SECONDS
"""

import logging
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["puppetry", "pythonosc"]):
    from support.fuzzing import TARGETS, TEXTS, WORDS, damaged


def mutated(data, most, number):
    """Whole words are changed half of the time, since most changes to a byte are refused at once."""
    if number % 2 and data and sys.argv[1] in TEXTS:
        return damaged(data, random.Random(number), is_text=True)[:most]
    return atheris.Mutate(data, most)


check, seed = TARGETS[sys.argv[1]]
logging.disable()
with tempfile.TemporaryDirectory() as name:
    (corpus := Path(name, "corpus")).mkdir()
    (corpus / "seed").write_bytes(seed)
    Path(name, "words").write_text("".join(f'"{word}"\n' for word in WORDS if word.isascii()))
    options = [f"-max_total_time={sys.argv[2]}", f"-dict={name}/words", "-timeout=10", "-max_len=4096"]
    atheris.Setup(
        [sys.argv[0], *options, str(corpus)], lambda data: check(data, Path(name)), custom_mutator=mutated
    )
    atheris.Fuzz()
