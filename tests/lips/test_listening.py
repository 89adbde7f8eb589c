"""From a sound file to its cues: by the command, and by the worker."""

import json
import runpy
import shutil
import time
from itertools import pairwise

import numpy as np
import pytest
from support.speech.synthetic import closures, ffmpeg, speak

from puppetry.cli.main import run
from puppetry.common.errors import PuppetryError
from puppetry.common.progress import finish
from puppetry.video_puppetry.live import jobs
from puppetry.video_puppetry.live.messages import Phase
from puppetry.video_puppetry.live.worker_client import Worker
from puppetry.video_puppetry.sound.cues import read_cues
from puppetry.video_puppetry.sound.wav import WavWriter, read_wav
from puppetry.worker.lips import voice_file
from puppetry.worker.lips.listening import listen
from puppetry.worker.lips.sphinx import model_folder
from puppetry.worker.lips.warping import WarpFinder

WORDS = "my father bought five apples"
CLOSURES = "AGAGGA"
RATE = 16_000


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    return speak(tmp_path_factory.mktemp("Zoë") / "réplique 声.wav", WORDS)


def heard(path, words="", is_english=True):
    return finish(listen(path, words, is_english, 24))


def closing_times(found):
    return np.array([start for start, shape in found.cues if shape in "AG"])


def written(path, samples):
    with WavWriter(path, RATE, samples.shape[1] if samples.ndim == 2 else 1) as wav:
        wav.add(samples)
    return path


def test_the_command_writes_rhubarb_s_json_for_a_stereo_mp3(line, tmp_path, capsys):
    ffmpeg("-i", line, "-ar", 48_000, "-ac", 2, tmp_path / "line.mp3")
    out = tmp_path / "new/cues.json"
    assert run(["lips", str(tmp_path / "line.mp3"), "--out", str(out), "--rate", "25"]) == 0
    printed = capsys.readouterr()
    assert (printed.out.strip(), "warning" in printed.err) == (str(out), False)
    assert closures(read_cues(out)) == CLOSURES
    document = json.loads(out.read_text())
    cues = document["mouthCues"]
    assert document["metadata"]["duration"] == pytest.approx(len(read_wav(line)[0]) / RATE, abs=0.05)
    assert (cues[0]["start"], cues[-1]["end"], cues[-1]["value"]) == (
        0,
        document["metadata"]["duration"],
        "X",
    )
    assert all(one["start"] < one["end"] == other["start"] for one, other in pairwise(cues))
    assert all(round(cue["start"] * 1000) % 40 == 0 for cue in cues[:-1])


def test_typed_words_may_have_digits_signs_unknown_words_and_other_lines(tmp_path):
    voice = speak(tmp_path / "line.wav", "zorbim has fifty five maps")
    found = heard(voice, "ANNA: Who has them?\nBOB (sighing): Zorbim... has 55 maps!")
    assert (closures(found.cues), found.warning) == ("AAGGGGAA", "")


def test_words_that_were_not_spoken_give_a_warning_and_are_not_used(line):
    found = heard(line, "She sells sea shells on the shore, and he told her to sit down.")
    assert closures(found.cues) == CLOSURES
    assert found.warning == "The typed words do not match the speech, so they were not used"


def test_a_line_that_is_missing_from_the_words_is_pointed_out(line, tmp_path):
    extra = read_wav(speak(tmp_path / "extra.wav", "we should move"))[0]
    voice = written(tmp_path / "both.wav", np.vstack([read_wav(line)[0], np.zeros((RATE, 1)), extra]))
    found = heard(voice, WORDS)
    assert closures(found.cues) == CLOSURES + "AG"
    assert "do not match the speech for" in found.warning
    assert "first at 0:0" in found.warning


def test_a_cartoon_s_high_voice_is_lowered_for_the_model_and_keeps_its_timing(tmp_path):
    line = speak(tmp_path / "woman.wav", WORDS, "slt")
    high = tmp_path / "high.wav"
    ffmpeg("-i", line, "-af", f"asetrate={1.4 * RATE},aresample={RATE}", high)
    finder = WarpFinder(model_folder() / "en-us")
    usual, raised = (finder.warp_of(read_wav(path)[0][:, 0]) for path in (line, high))
    assert raised / usual == pytest.approx(1.4, abs=0.12)
    assert closing_times(heard(high, WORDS)) == pytest.approx(
        closing_times(heard(line, WORDS)) / 1.4, abs=0.06
    )


def test_a_voice_whose_pauses_were_cut_to_silence_is_understood(line, tmp_path):
    samples = read_wav(line)[0][:, 0]
    powers = np.convolve(samples**2, np.ones(320), "same")
    gated = np.pad(samples * (powers > 1e-3 * powers.max()), RATE // 2)
    assert closures(heard(written(tmp_path / "gated.wav", gated)).cues) == CLOSURES


def test_another_language_needs_no_words_and_says_that_it_used_none(line):
    found = heard(line, "mon père", is_english=False)
    assert {"A", "G"} <= set(closures(found.cues))
    assert found.warning.startswith("The typed words were not used")


def test_a_voice_is_found_late_in_a_file_beside_an_inverted_channel_and_a_steady_one(line, tmp_path):
    voice = np.pad(read_wav(line)[0][:, 0], (19 * RATE, RATE))
    hiss = np.random.default_rng(0).uniform(-0.9, 0.9, len(voice))
    found = heard(written(tmp_path / "three.wav", np.stack([voice, -voice, hiss], 1)), WORDS)
    assert closing_times(found) - 19 == pytest.approx(closing_times(heard(line, WORDS)), abs=0.09)


def tune(times):
    pitches = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5])[(times * 2).astype(int) % 6] / 12)
    notes = sum(np.sin(2 * np.pi * pitches * overtone * times) / overtone for overtone in range(1, 7))
    return 0.3 * notes * np.exp(-4 * (times % 0.5))


def noise(times):
    return np.random.default_rng(0).normal(0, 0.1, len(times))


@pytest.mark.parametrize(
    "sound",
    [np.zeros_like, noise, tune, lambda times: noise(times) * (times % 2 < 0.4), lambda times: times[:1]],
    ids=["silence", "noise", "music", "bursts", "one sample"],
)
def test_a_sound_with_no_speech_leaves_the_mouth_shut_and_says_so(sound, tmp_path):
    found = heard(written(tmp_path / "sound.wav", sound(np.arange(4 * RATE) / RATE)))
    assert (found.cues, found.warning) == ([(0, "X")], "No speech was heard, so the mouth stays shut")


def test_a_cry_opens_the_mouth_for_as_long_as_it_lasts(tmp_path):
    times = np.arange(RATE) / RATE
    cry = sum(
        np.sin(2 * np.pi * hertz * times) / (1 + abs(hertz - 900) / 200) for hertz in range(300, 3000, 300)
    )
    cues = heard(written(tmp_path / "cry.wav", np.pad(0.2 * cry, RATE))).cues
    assert (cues[1][0], cues[-1][0]) == pytest.approx((1, 2), abs=0.1)
    assert "X" not in [shape for _, shape in cues[1:-1]]


def test_files_that_were_joined_are_read_across_the_change_of_format(line, tmp_path):
    ffmpeg("-i", line, "-ar", 44_100, "-ac", 2, tmp_path / "1.mp3")
    ffmpeg("-i", line, "-ar", 22_050, tmp_path / "2.mp3")
    (tmp_path / "both.mp3").write_bytes((tmp_path / "1.mp3").read_bytes() + (tmp_path / "2.mp3").read_bytes())
    assert closures(heard(tmp_path / "both.mp3", WORDS).cues) == 2 * CLOSURES


def test_bad_input_is_refused_with_its_cause(line, tmp_path, monkeypatch):
    (tmp_path / "junk.wav").write_text("not a sound")
    ffmpeg("-f", "lavfi", "-i", "color=size=16x16:duration=0.1", tmp_path / "mute.mp4")
    monkeypatch.setattr(voice_file, "LONGEST_VOICE", 1)
    for path, words, cause in [
        (tmp_path / "absent.wav", "", "There is no sound file"),
        (tmp_path / "junk.wav", "", "junk.wav: it is damaged"),
        (tmp_path / "mute.mp4", "", "mute.mp4: it holds no sound"),
        (written(tmp_path / "empty.wav", np.zeros(0)), "", "empty.wav: it is empty"),
        (line, "", "too long for lip sync"),
        (line, "la " * 70_000, "over 200,000 characters"),
    ]:
        with pytest.raises(PuppetryError, match=cause):
            heard(path, words)


def test_the_command_does_not_write_over_its_voice(line, capsys):
    assert run(["lips", str(line), "--out", str(line)]) == 1
    assert "a file of their own" in capsys.readouterr().err


def test_the_worker_finds_cues_with_its_model_in_a_folder_with_accents(line, tmp_path, monkeypatch):
    shutil.copytree(model_folder(), tmp_path / "modèle 声/en-us")
    monkeypatch.setenv("POCKETSPHINX_PATH", str(tmp_path / "modèle 声"))
    with Worker(jobs.FindMouthCues(line, "Nothing like it was said", True, 24)) as worker:
        while not worker.finished:
            worker.poll()
            time.sleep(0.01)
    shutil.rmtree(tmp_path / "modèle 声")
    assert (worker.result[0][0], worker.result[-1][1], closures(worker.result)) == (0, "X", CLOSURES)
    assert (worker.status.phase, worker.status.progress) == (Phase.LISTENING, 1)
    assert "do not match" in worker.status.warning


def test_real_speech_scores_92_without_its_words(data_folder, tmp_path):
    scorer = data_folder / "lips/score.py"
    if not scorer.exists():
        pytest.skip("needs the real speech and its scorer: set VIDEO_PUPPETRY_DATA")
    for name in ("0920", "LJ001-0004"):  # one of each speaker. The benchmark has them all
        voice = data_folder / f"data/lips/{name}.wav"
        shutil.copy(voice.with_suffix(".phones.tsv"), tmp_path)
        assert run(["lips", str(voice), "--out", str(tmp_path / f"{name}.json")]) == 0
    figures = runpy.run_path(str(scorer))["score"](tmp_path, tmp_path)
    assert figures["score"] >= 92
    assert figures["changes_a_second"] <= 9
