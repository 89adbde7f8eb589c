import base64
import csv
import io

import numpy as np
import pytest

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.curves.keys import Keys
from puppetry.video_puppetry.film.stage_space import Mount, resample
from puppetry.video_puppetry.live.mailbox import Mailbox
from puppetry.video_puppetry.takes.journal import JournalWriter, read_journal
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.video_puppetry.takes.tracks_csv import write_tracks
from puppetry.vision.records import PaperPose, TrackedFrame, TrackState

MOUNT = Mount(0j, 0.01)


def at(time, x, turn=0.0):
    return TrackedFrame(
        time,
        {} if x is None else {"a": PaperPose(TrackState.TRACKED, np.exp(1j * turn), complex(x, 199.5), 2)},
    )


def take_of(*samples):
    return Take.of((800, 400), samples)


def test_a_take_survives_packing():
    take = take_of(at(0, 10, 1), at(0.4, None), at(0.5, 30))
    again = Take.unpack(take.pack())
    assert (again.size, again.times.tolist(), again.tracks["a"].tolist()) == (
        take.size,
        [0, 0.4, 0.5],
        take.tracks["a"].tolist(),
    )


def test_a_newer_or_damaged_take_is_refused():
    file = io.BytesIO()
    np.savez(file, format=99)
    with pytest.raises(PuppetryError, match="newer"):
        Take.unpack(base64.b64encode(file.getvalue()).decode())
    with pytest.raises(PuppetryError, match="damaged"):
        Take.unpack(take_of(at(0, 1)).pack()[:200])


def test_a_journal_is_readable_while_open_and_when_torn(tmp_path):
    path = tmp_path / "a.journal"
    with JournalWriter(path, (800, 400), {"a": 'Zoë "Z"\n'}, Plan(start=2)) as journal:
        for step in range(3):
            journal.add(at(step / 10, step))
        assert len(read_journal(path).take.times) == 3
    path.write_bytes(path.read_bytes()[:-9])
    assert read_journal(path).take.tracks["a"]["shift"].real.tolist() == [0, 1]
    assert read_journal(path).plan == Plan(start=2)
    assert read_journal(path).names == {"a": 'Zoë "Z"\n'}


def test_keys_follow_capture_time_when_frames_come_unevenly():
    take = take_of(*(at(t, 399.5 + 100 * t) for t in (0, 0.03, 0.5, 0.52, 1.0)))
    motion = resample(take, "a", MOUNT, np.arange(5) / 4)
    assert motion.place == pytest.approx(np.arange(5) / 4)
    assert (motion.state == TrackState.TRACKED).all()


def test_two_full_turns_do_not_snap_back():
    take = take_of(*(at(t, 0, 4 * np.pi * t) for t in np.linspace(0, 1, 31)))
    assert resample(take, "a", MOUNT, np.linspace(0, 1, 25)).turn == pytest.approx(
        np.linspace(0, -4 * np.pi, 25), abs=1e-5
    )


def test_no_motion_is_made_up_between_an_exit_and_an_entrance():
    take = take_of(at(0, 0), at(1, None), at(2, None), at(3, 799))
    motion = resample(take, "a", MOUNT, np.array([0.3, 1.5, 2.7]))
    assert (motion.state != TrackState.ABSENT).tolist() == [True, False, True]
    assert motion.place == pytest.approx([-3.995, -3.995, 3.995])


def test_only_keys_that_change_nothing_are_left_out():
    frames = np.arange(6)
    values = np.array([1, 1, 1, 2, 2, 2])
    assert Keys(frames, values).without_repeats().frames.tolist() == [0, 2, 3, 5]
    assert Keys(frames, values, stepped=True).without_repeats().frames.tolist() == [0, 3]


def test_a_mailbox_gives_the_latest_message_once(tmp_path):
    reader = Mailbox(tmp_path / "box", 16)
    writer = Mailbox(tmp_path / "box")
    assert reader.collect() is None
    writer.post(b"first")
    writer.post(b"2nd")
    assert [reader.collect(), reader.collect()] == [b"2nd", None]


def test_names_stay_text_in_the_csv_and_matrices_are_in_the_footage_s_pixels(tmp_path):
    names = ['=cmd("x")', 'a,"b"']
    sample = TrackedFrame(0, dict.fromkeys(names, PaperPose(TrackState.HELD, 1j, 10 + 0j)))
    write_tracks(tmp_path / "t.csv", [(7, sample)], dict.fromkeys(names, (1.0, 0j)), reduction=2)
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert [row["puppet"] for row in rows] == ["'" + names[0], names[1]]
    assert [float(rows[0][key]) for key in ("frame", "m00", "m01", "m02", "m10", "m12")] == [
        7,
        0,
        -2,
        20.5,
        2,
        0.5,
    ]
