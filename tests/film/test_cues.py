import json

import pytest

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.sound.cues import read_cues

CUES = [(0.0, "X"), (0.25, "D"), (0.5, "E"), (1.0, "X")]
TSV = "".join(f"{start:.2f}\t{shape}\n" for start, shape in CUES)
FORMS = {
    "tsv": TSV.encode(),
    "windows": TSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": TSV.encode("utf-16"),
    "old mac, lower case": TSV.lower().replace("\n", "\r\r").encode(),
    "comma": TSV.replace("\t", ",").encode(),
    "decimal comma": TSV.replace(".", ",").replace("\t", ";").encode(),
    "json": json.dumps({"mouthCues": [{"start": start, "value": shape} for start, shape in CUES]}).encode(),
    "xml": (
        '<?xml version="1.0" encoding="utf-8"?><rhubarbResult><mouthCues>'
        + "".join(f'<mouthCue start="{start}">{shape}</mouthCue>' for start, shape in CUES)
        + "</mouthCues></rhubarbResult>"
    ).encode(),
    "dat": b"MohoSwitch1\n1 X\n7 D\n13 E\n25 X\n",
    "dat with names": b"MohoSwitch1\n1 rest\n7 AI\n13 O\n25 rest\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cues(tmp_path, form):
    (tmp_path / "cues").write_bytes(FORMS[form])
    assert read_cues(tmp_path / "cues") == CUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no mouth cues"),
        ("0.0\tX\n0.1\tQ", 'line 2 has "Q"'),
        ("0.0\tX\nnan\tA", "line 2 .* a time in seconds"),
        ("0.0\tX\nOnce upon a time", "line 2 should be"),
        ("MohoSwitch1\n7.5 AI", 'line 2 has "7.5" where a frame number'),
        ('{"metadata": {}}', "no list"),
        ('{"mouthCues": [', "Cannot read"),
        ("<rhubarbResult>", "Cannot read"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "cues.txt").write_text(text)
    with pytest.raises(PuppetryError, match=cause):
        read_cues(tmp_path / "cues.txt")


@pytest.mark.parametrize(
    ("names", "letters"),
    [
        ("rest MBP etc E AI O U WQ FV L", "XABCDEFFGH"),
        ("rest MBP NLTDR GK SH IY EHSZ AA O FV TH", "XABBBBCDEGH"),
        ("rest A B C D E F G H", "XABCDEFGH"),
        ("rest B D EH1 AA0 ER2 W F L G", "XABCDEFGHB"),
        ("rest E", "XC"),
    ],
)
def test_every_set_of_papagayo_s_shapes_is_read(tmp_path, names, letters):
    lines = [f"{frame} {name}" for frame, name in enumerate(names.split(), 1)]
    (tmp_path / "a.dat").write_text("\n".join(["MohoSwitch1", *lines]))
    assert "".join(shape for _, shape in read_cues(tmp_path / "a.dat")) == letters


def test_a_dat_is_timed_at_the_rate_given_and_an_unknown_shape_is_named(tmp_path):
    (tmp_path / "a.dat").write_text("MohoSwitch1\n1 rest\n31 WQ\n")
    assert read_cues(tmp_path / "a.dat", 30) == [(0, "X"), (1, "F")]
    (tmp_path / "a.dat").write_text("MohoSwitch1\n1 rest\n3 WQ\n5 grin\n")
    with pytest.raises(PuppetryError, match='line 4 has "grin"'):
        read_cues(tmp_path / "a.dat")
