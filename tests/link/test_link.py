import hmac
import random
import socket
import time
from contextlib import suppress

import pytest
from pytest import approx
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder
from support.network import free_port

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.link import packets, sockets
from puppetry.video_puppetry.link.exchange import Exchange, SharedCharacter
from puppetry.video_puppetry.link.inbox import Inbox
from puppetry.video_puppetry.link.options import LinkOptions
from puppetry.video_puppetry.link.osc import OscInput
from puppetry.video_puppetry.link.packets import Packet, RefusedError, decode, encode, pack_weights
from puppetry.vision.records import PaperPose, TrackedFrame, TrackState

KEY = packets.key_of("paper moon")
POSES = ["body: a", "body: b", "face: c"]
WEIGHTS = {"body": 1, "body: b": 0.6, "head": 1, "head: Yaw": -1.2, "head: Pitch": 0.3, "head: Roll": 0}
DATE = 1_800_000_000


def packet(seconds=0, sender=None, key=KEY):
    paper = {9: PaperPose(TrackState.TRACKED, 0.001j, 0.25 - 0.125j, 3)}
    return encode(Packet(sender or 7, DATE + seconds, {5: pack_weights(WEIGHTS, POSES)}, paper), key)


def test_bad_packets_are_counted_and_dropped_and_cannot_be_replayed_later():
    inbox = Inbox(KEY, 0.1)
    sender = random.getrandbits(32)
    good = packet(1, sender)
    newer = b"VP\2" + packet()[3:]
    for data in (good, packet(0.5, sender), good, b"", good[:20], newer, packet(key=b""), packet(-100)):
        inbox.put(data, 0, DATE)
    assert (inbox.accepted, sorted(inbox.refused.values())) == (2, [1, 1, 1, 1, 2])
    later = Inbox(KEY, 0.1)
    later.put(good, 0, DATE)
    assert later.refused == {"replayed": 1}


def test_no_change_to_a_packet_gets_past_its_signature_or_breaks_the_reader():
    chance = random.Random(0)
    read = 0
    for _ in range(4000):
        data = bytearray(packet())
        data[chance.randrange(len(data))] ^= chance.randrange(1, 256)
        with pytest.raises(RefusedError):
            decode(bytes(data), KEY)
        body = bytes(data[: chance.choice([-12, chance.randrange(13, 50)])])
        with suppress(RefusedError):
            signed = decode(body + hmac.digest(KEY, body, "sha256")[:12], KEY)
            assert all(
                0 <= value <= 1 for part in signed.characters.values() for value in part.weights.values()
            )
            assert all(0 < abs(pose.gain) < 200 for pose in signed.paper.values())
            read += 1
    assert read > 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (LinkOptions(listens=True, is_open=True, passphrase="paper moon"), "Allow Online Access"),
        (LinkOptions(listens=True, is_open=True, is_online=True), "passphrase"),
        (LinkOptions(peers="localhost:http"), "not an address"),
    ],
)
def test_what_is_not_allowed_opens_no_socket(monkeypatch, options, cause):
    monkeypatch.delattr(sockets, "open_socket")
    with pytest.raises(PuppetryError, match=cause):
        Exchange(options, {}, ())


def test_a_peer_that_is_not_on_loopback_needs_leave_before_it_is_looked_up(monkeypatch):
    monkeypatch.delattr(sockets, "resolved")
    with pytest.raises(PuppetryError, match="Allow Online Access"):
        Exchange(LinkOptions(peers="localhost, studio.invalid", passphrase="paper moon"), {}, ())


def run(seconds, receiver, *senders):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for sender, sample in senders:
            sender.send(sample, (640, 360))
        time.sleep(0.01)
        latest = receiver.receive((1280, 720))
    return latest


def test_senders_share_a_scene_and_one_that_vanishes_eases_to_idle():
    port = free_port()
    cast = {"k": SharedCharacter("Kim", POSES), "l": SharedCharacter("Lee", POSES)}
    sending = LinkOptions(peers=f"localhost:{port}")
    paper = PaperPose(TrackState.TRACKED, 0.5j, 100 + 50j, 1)
    with (
        Exchange(LinkOptions(listens=True, port=port), cast, ["bee"]) as receiver,
        Exchange(sending, cast, ()) as one,
        Exchange(
            sending, cast | {"l": SharedCharacter("Lee", POSES[1:]), "m": SharedCharacter("Max", POSES)}, ()
        ) as two,
    ):
        with pytest.raises(PuppetryError, match=f"Cannot listen on port {port}"):
            Exchange(LinkOptions(listens=True, port=port), cast, ())
        body = {"body": 1, "body: a": 1}
        face = {"face": 1, "face: c": 1}
        second = two, TrackedFrame(0, {}, {"k": face, "l": body, "m": body})
        both = run(0.7, receiver, (one, TrackedFrame(0, {"bee": paper}, {"k": body})), second)
        assert both.weights == {"k": approx(body | face)}
        assert (both.poses["bee"].gain, both.poses["bee"].shift) == approx((1j, 200 + 100j), abs=1e-3)
        assert ['other poses for "Lee"' in receiver.lines[1], "not in this scene" in receiver.lines[2]] == [
            True
        ] * 2
        easing = [run(0.01, receiver, second).weights["k"].get("body: a", 0) for _ in range(130)]
        assert (sorted(easing, reverse=True), easing[-1], any(0.2 < one < 0.8 for one in easing)) == (
            easing,
            0,
            True,
        )
        assert run(0.01, receiver, second) == TrackedFrame(0, {}, {"k": approx({"body": 1} | face)})


def test_a_flood_is_read_only_for_as_long_as_a_tick_allows(monkeypatch):
    class Flood:
        def recv(self, _size):
            return b"x"

    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) * 1e-5)
    assert 100 < len(list(sockets.waiting(Flood()))) <= 200


def message(address, *arguments):
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()


def test_osc_takes_points_faders_and_bundles_and_counts_the_rest():
    bundle = OscBundleBuilder(IMMEDIATELY)
    port = free_port()
    chance = random.Random(0)
    bundle.add_content(message("/puppetry/head", 10, 20.0, 30))
    good = [
        message("/puppetry/point", 0.25, 0.5, 0.0).dgram,
        message("/puppetry/point/z", 0.75).dgram,
        bundle.build().dgram,
    ]
    bad = [
        message(*fields).dgram
        for fields in (("/quit",), ("/puppetry/point", "a", 1, 1), ("/puppetry/left/x", float("nan")))
    ]
    with OscInput(port, False, False) as osc, socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as phone:

        def send(data):
            phone.sendto(data, ("127.0.0.1", port))
            osc.poll()

        for data in (*good, *bad, b"#bundle\0" + bytes(8) + b"\xff\xff\xff\xfc" + bytes(4)):
            send(data)
        assert (osc.get("point"), osc.get("head"), osc.get("left")) == ((0.25, 0.5, 0.75), (10, 20, 30), None)
        assert osc.lines[0] == f"OSC at 127.0.0.1:{port}: 3 messages, 4 not understood"
        for _ in range(2000):
            data = bytearray(chance.choice(good))
            data[chance.randrange(len(data))] = chance.randrange(256)
            send(data[: chance.randrange(20, 60)])
        assert max(map(abs, osc.get("point"))) < 1e4
    with pytest.raises(PuppetryError, match="Allow Online Access"):
        OscInput(port, True, False)
