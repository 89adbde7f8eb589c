"""Make It Talk and lip sync, in a real Blender window. The voice is synthetic."""

import json

import cv2
import numpy as np
import pytest
from support.figures import drawn_figures
from support.figures.faces import KID_FACE, places_on_preview
from support.films import decoded, streams
from support.speech.synthetic import speak

from puppetry.vision.builder.art import display_art
from puppetry.vision.builder.build import build

pytestmark = pytest.mark.window


def test_a_clicked_face_says_a_line_whose_cues_are_corrected_and_exported(play, root, tmp_path):
    art = drawn_figures.person()[0]
    drawn_figures.saved(tmp_path, "kid", art)
    built = build(art)
    figure, _ = display_art(built.cutout, built.page, built.white_balance)
    (tmp_path / "clicks.json").write_text(json.dumps(list(places_on_preview(figure, art, KID_FACE))))
    speak(tmp_path / "line.wav", "My mother bought a big map of the moon")
    seen = play("talk", "talk")
    assert seen["titles"] == ["Click an eye", "Click the other eye", "Press Done, or click more eyes"]
    assert seen["at_rest"] == "X" and len(set(seen["mouths"])) >= 5
    assert seen["corrected"] == "F" and seen["undone"] == seen["mouths"][seen["wide"] - 1]
    x, y = seen["closure_pixel"]
    blue, green, red = cv2.imread(str(root / "test-output/talk-cues.png"))[-y, x].tolist()
    assert red > 1.3 * max(blue, green), "the timeline does not show the closure"

    frames = decoded(tmp_path / "film.mp4")[..., :3]
    assert "audio" in streams(tmp_path / "film.mp4") and len(frames) == len(seen["mouths"])
    faces = frames[:, 20:220, 216:416]
    sheet = np.vstack([np.hstack(row) for row in np.split(faces[:48], 6)])
    cv2.imwrite(str(root / "test-output/talk-film.png"), sheet[..., ::-1])
    darkness = (faces.max(3) < 120).sum((1, 2))
    mouths = np.array(list(seen["mouths"]))
    assert darkness[np.isin(mouths, list("CDE"))].mean() > darkness[mouths == "A"].mean() + 100
