import json
from pathlib import Path

import bpy
import cv2
import numpy as np
import pytest
from pytest import approx
from support.blender import add_cast, miss
from support.takes import add, add_bird, add_effect, at, beeps, onsets, problems, record, shown, turn, visible

from puppetry.operators.puppets.perform import perform
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.film.sounds import decode, file_of, mixed_down
from puppetry.video_puppetry.blender.film.soundtrack import Monitor, sound_strips
from puppetry.video_puppetry.sound.wav import WavWriter, read_wav

ops = bpy.ops.video_puppetry


def speak(path, speaker):
    settings = bpy.context.scene.video_puppetry
    settings.speaker = bpy.data.objects[speaker]
    bpy.context.scene.frame_set(1)
    ops.add_sound(filepath=str(path))
    return settings.sounds[-1]


def beak_is_open(frames):
    return np.array(
        [at(frame / 24) or abs(bpy.data.objects["Beak"].rotation_euler.y) > 0.05 for frame in range(frames)]
    )


def heard(scene, now=1 / 24, speed=1.0):
    return sorted(
        t for sound in Monitor(scene, 1e9).mix(now, speed) for t in onsets(sound.data(), sound.specs[0])
    )


def test_a_mouth_is_shut_in_pauses_and_opens_in_words_of_real_speech(scene, test_data):
    add_bird()
    add_effect("Jaw", mouth="Beak")
    shut = []
    opened = []
    for path in sorted((test_data / "data/speech").glob("*.wav")):
        speak(path, "Bird")
        words = json.loads(path.with_suffix(".json").read_text())["w"]
        is_open = beak_is_open(scene.frame_end)
        middles = (np.arange(scene.frame_end) + 0.5) / 24
        for word in words:
            during = is_open[(middles >= word["b"]) & (middles < word["b"] + word["d"])]
            if word["t"][0] not in "<[":
                opened.append(during.any())
            elif word["d"] > 0.2:
                shut += list(~during)
        ops.remove(item="SOUND")
    print(f"shut in {sum(shut)} of {len(shut)} pause frames; opens in {sum(opened)} of {len(opened)} words")
    assert min(np.mean(shut), np.mean(opened)) >= 0.9


def test_each_character_has_its_own_voice_and_cues_choose_the_drawings(scene, tmp_path):
    add_bird(), add("snail", "bee", "sun")
    add_effect("Jaw", mouth="Beak")
    add_effect("MouthSet", mouth="snail", c="bee", f="sun")
    speak(beeps(tmp_path / "bird.wav", [0.5], 3), "Bird")
    speak(beeps(tmp_path / "snail.wav", [1.5], 3), "snail")
    assert (turn("Beak", 0.6) < -0.3, "snail" in visible(0.6)) == (True, True)
    assert (turn("Beak", 1.6), visible(1.6) & {"snail", "bee"}) == (0, {"bee"})
    (tmp_path / "cues.tsv").write_text("0.00\tX\n0.50\tF\n1.00\tD\n1.50\tA\n3.00\tX\n")
    ops.load_cues(filepath=str(tmp_path / "cues.tsv"))
    assert [(visible(t) & {"snail", "bee", "sun"}).pop() for t in (0.2, 0.7, 1.2, 1.6)] == [
        "snail",
        "sun",
        "bee",
        "snail",
    ]


@pytest.mark.parametrize(
    ("kind", "codec", "rate"), [("MP3", "MP3", 44100), ("OGG", "VORBIS", 48000), ("FLAC", "FLAC", 8000)]
)
def test_other_formats_move_a_mouth_alike(scene, tmp_path, kind, codec, rate):
    import aud

    path = tmp_path / f"voix é.{kind}"
    source = aud.Sound(beeps(tmp_path / "a.wav", [1], 2))
    source.write(
        str(path),
        rate,
        2,
        aud.FORMAT_S16,
        getattr(aud, f"CONTAINER_{kind}"),
        getattr(aud, f"CODEC_{codec}"),
        128000,
    )
    add_bird()
    add_effect("Jaw", mouth="Beak")
    speak(path, "Bird")
    frames = np.flatnonzero(beak_is_open(48))
    assert (frames[0], frames[-1]) == approx((24, 30), abs=1.1)


def test_a_blender_without_the_aud_module_decodes_the_same_sound(scene, tmp_path):
    samples, rate = mixed_down(Path(beeps(tmp_path / "a.wav", [0.5, 1.5], 2)))
    assert (*onsets(samples, rate), len(samples) / rate) == approx((0.5, 1.5, 2), abs=0.011)
    assert (len(bpy.data.scenes), len(bpy.data.sounds)) == (1, 0)


def test_sound_is_trimmed_reordered_and_retimed_with_its_scene_and_keeps_its_pitch(scene, tmp_path):
    add_bird()
    add_effect("Jaw", mouth="Beak")
    settings = scene.video_puppetry
    sound = speak(beeps(tmp_path / "a.wav", [0.25, 1, 2], 3), "Bird")
    sound.start = 1
    sound.trim_start = 0.75
    assert heard(scene) == approx([2, 3], abs=0.01)
    assert heard(scene, now=2.5 + 1 / 24, speed=0.5) == approx([1], abs=0.01)
    ops.add_scene()
    ops.move(item="SCENE", direction="UP")
    settings.scenes[1].speed = 2
    assert heard(scene) == approx([3, 3.5], abs=0.02)
    assert np.flatnonzero(np.diff(beak_is_open(96) * 1) > 0) + 1 == approx([72, 84], abs=1)
    with file_of(sound_strips(scene)[0].sound) as path:
        samples, rate = decode(path, "it")
    assert np.abs(np.fft.rfft(samples[:, 0])).argmax() * rate / len(samples) == approx(600, abs=10)


def test_a_trigger_fires_a_sound_each_time_it_is_shown_and_the_user_s_strips_stay(scene, tmp_path):
    add("sun")
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strips.new_sound("mine", beeps(tmp_path / "mine.wav", [0.5], 5), 1, 1)
    record({"sun": lambda t: 0j if 1 <= t < 1.5 or 1.6 < t < 2 or t >= 3 else None}, 4)
    add_effect("SoundEffect", trigger="sun", noise=bpy.data.sounds.load(beeps(tmp_path / "b.wav", [0], 0.3)))
    assert heard(scene) == approx([0.5, 1, 3], abs=0.01)
    (tmp_path / "b.wav").unlink()
    ops.remove(item="EFFECT")
    assert [strip.name for strip in sound_strips(scene)] == ["mine"]


def test_a_sound_is_packed_and_one_that_goes_missing_is_named(scene, tmp_path):
    add_bird()
    add_effect("Jaw", mouth="Beak")
    record({"Bird": shown(0, 9)}, 2)
    path = Path(beeps(tmp_path / "line.wav", [1], 2))
    sound = speak(path, "Bird")
    path.unlink()
    scene.render.fps = 48
    ops.bake()
    assert heard(scene, 1 / 48) == approx([1], abs=0.01)
    sound.sound.unpack(method="REMOVE")
    ops.bake()
    assert "line.wav is missing" in scene.video_puppetry.notes
    assert (turn("Beak", 1.1) < -0.3, len(scene.video_puppetry.takes)) == (True, 1)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("notes.wav", "holds no sound"), ("gone.wav", "no sound file"), ("empty.wav", "Cannot read")],
)
def test_a_file_that_is_no_sound_is_refused(scene, tmp_path, name, cause):
    (tmp_path / "notes.wav").write_text("hello")
    beeps(tmp_path / "empty.wav", [0], 0)
    with pytest.raises(RuntimeError, match=cause):
        ops.add_sound(filepath=str(tmp_path / name))
    assert (len(scene.video_puppetry.sounds), len(bpy.data.sounds)) == (0, 0)


def test_a_voice_is_recorded_at_the_playhead_and_moves_the_mouth_live(scene, tmp_path):
    settings = scene.video_puppetry
    settings.speaker = add_bird()
    add_effect("Jaw", mouth="Beak")
    settings.microphone = beeps(tmp_path / "a.wav", [0.5], 2, length=1)
    settings.countdown = 1
    settings.record_from = "PLAYHEAD"
    scene.frame_current = 25
    activity = Activity()
    live = [
        bpy.data.objects["Beak"].rotation_euler.y
        for _ in activity.run_here(perform(activity, True, has_puppets=False))
    ]
    assert (min(live), max(live) > 0.3) == (0, True)
    assert heard(scene) == approx([1.5], abs=1 / 24)
    assert (turn("Beak", 1.3), turn("Beak", 2) < -0.3) == (0, True)


def test_a_punch_in_records_puppets_and_voice_together_and_stops_by_itself(scene, shoot, tmp_path):
    settings = add_cast(scene, shoot)
    settings.use_microphone = True
    settings.microphone = beeps(tmp_path / "a.wav", [0.5], 3)
    settings.record_from = "PUNCH"
    settings.punch_in = 25
    settings.punch_out = 61
    ops.perform(record=True)
    assert settings.takes[0].seconds < 2.5
    assert miss(shoot, "snail", 49, 1) < 2
    assert heard(scene) == approx([1.5], abs=1 / 24)
    settings.record_speed = 0.5
    with pytest.raises(RuntimeError, match="full speed"):
        ops.perform(record=True)


def test_a_missing_microphone_is_reported(scene):
    scene.video_puppetry.microphone = "No Such Microphone"
    activity = Activity()
    with pytest.raises(Exception, match=r"No microphone was found|is not connected|PortAudio"):
        list(activity.run_here(perform(activity, True, has_puppets=False)))


def test_sound_and_motion_are_within_a_frame_at_both_ends_of_a_minute_s_film(scene, tmp_path):
    add("snail", "bee")
    moments = [1.0, 59.0]
    record({"snail": lambda t: -2 + 4 * any(start <= t < start + 0.5 for start in moments) + 0j}, 60)
    add_effect("MouthSet", mouth="snail", c="bee")
    speak(beeps(tmp_path / "a.wav", moments, 60), "snail")
    scene.render.resolution_x = 32
    scene.render.resolution_y = 18
    ops.set_up_stage()
    scene.cycles.samples = 1
    ops.render_film(filepath=str(tmp_path / "film.mp4"))
    video = cv2.VideoCapture(str(tmp_path / "film.mp4"))
    frames = np.array([video.read()[1] for _ in range(1440)], float)
    moved = np.abs(frames - frames[0])[:, :, 18:].mean((1, 2, 3)) > 5
    seen = (np.flatnonzero(np.diff(moved * 1) > 0) + 1) / 24
    sounded = onsets(*decode(tmp_path / "film.mp4", "the film"))
    print("motion at", seen, "sound at", sounded)
    assert problems() == []
    assert seen == approx(moments, abs=1e-6)
    assert sounded == approx(seen, abs=1 / 24)


def on_one_channel(path, channel, channels, has_timecode=False):
    """A word at 0.5 s on one channel. Timecode is a loud, steady square wave on the first."""
    word, rate = read_wav(Path(beeps(path, [0.5], 1.5)))
    samples = np.zeros((len(word), channels))
    if has_timecode:
        samples[:, 0] = 0.5 * np.sign(np.sin(2 * np.pi * 1200 * np.arange(len(word)) / rate))
    samples[:, channel] = word[:, 0]
    with WavWriter(path, rate, channels) as wav:
        wav.add(samples)
    return path


@pytest.mark.parametrize(("channel", "channels"), [(1, 2), (2, 3), (3, 4), (3, 6), (5, 6), (7, 8), (11, 16)])
def test_a_voice_on_any_channel_moves_the_mouth_and_is_heard(scene, tmp_path, channel, channels):
    add_bird()
    add_effect("Jaw", mouth="Beak")
    stored = speak(on_one_channel(tmp_path / "a.wav", channel, channels), "Bird")
    assert (turn("Beak", 0.2), turn("Beak", 0.6) < -0.3, turn("Beak", 1.2)) == (0, True, 0)
    with file_of(stored.sound) as path:
        assert onsets(*mixed_down(path)) == approx([0.5], abs=0.02)


def test_timecode_on_another_channel_does_not_hide_the_voice(scene, tmp_path):
    add_bird()
    add_effect("Jaw", mouth="Beak")
    speak(on_one_channel(tmp_path / "a.wav", 3, 4, has_timecode=True), "Bird")
    assert (turn("Beak", 0.2), turn("Beak", 0.6) < -0.3, turn("Beak", 1.2)) == (0, True, 0)


def test_a_file_in_place_of_the_microphone_is_heard_on_any_channel(scene, tmp_path):
    scene.video_puppetry.microphone = str(on_one_channel(tmp_path / "a.wav", 4, 6, has_timecode=True))
    scene.video_puppetry.countdown = 1
    ops.record_voice()
    assert heard(scene) == approx([0.5], abs=1 / 24)
