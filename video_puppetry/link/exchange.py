"""One Blender's end of the link."""

import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from ...common.arrays import Size
from ...common.errors import PuppetryError
from ...vision.records import PaperPose, TrackedFrame
from ..pads.weights import BODY, PASSES, Weights, laid_over, pass_of
from . import sockets
from .inbox import Inbox, PacketPair
from .options import PORT, LinkOptions
from .packets import Packet, checksum_of, encode, key_of, pack_weights, tag_of, weights_of

_RATE = 30  # packets a second
_SHORTEST_PASSPHRASE = 8
_LONGEST_WAIT = 0.03  # seconds for which a packet is assumed to have waited in the socket, at most


class SharedCharacter(NamedTuple):
    """A character as the other end must know it too."""

    name: str
    poses: Sequence[str]  # its weights' names, sorted


class Exchange:
    """Sends this Blender's performance to its peers, and receives theirs. Use it in a `with` block."""

    def __init__(
        self, options: LinkOptions, characters: Mapping[str, SharedCharacter], puppets: Collection[str]
    ) -> None:
        """Check the options and open the socket. `characters` are by id, and `puppets` are ids."""
        peers = sockets.addresses_in(options.peers, PORT)
        if (options.listens and options.is_open) or not all(sockets.is_local(host) for host, _ in peers):
            _check_remote_allowed(options)
        self._peers = [sockets.resolved(peer) for peer in peers]
        self._key = key_of(options.passphrase)
        self._characters = characters
        # A packet names characters and puppets by their tags.
        self._character_ids = {
            tag_of(character.name): character_id for character_id, character in characters.items()
        }
        self._puppet_ids = {tag_of(puppet_id): puppet_id for puppet_id in puppets}
        self.inbox = Inbox(self._key, options.delay)
        self.sent = 0
        self.problems = dict[str, None]()  # messages, as an ordered set
        host = sockets.EVERYWHERE if options.is_open else sockets.LOOPBACK
        self._address = (host, options.port) if options.listens else None
        self._socket = sockets.open_socket(self._address)
        self._sender_id = secrets.randbits(32)
        self._next_send = 0.0
        self._clock_offset = time.time() - time.perf_counter()  # from the steady clock to seconds since 1970
        self._last_receive = 0.0
        self._passes_received: dict[str, Weights] = {}  # by character id: a weight of 1 for each pass so far

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @property
    def lines(self) -> list[str]:
        """Status text for the viewport: the packets sent, received and dropped, and the first problems."""
        lines = []
        if self._peers:
            hosts = ", ".join(host for host, _ in self._peers)
            lines.append(f"Sent {self.sent} packets to {hosts}")
        if self._address:
            lines.append(f"Listening at {self._address[0]}:{self._address[1]}: {self.inbox.accepted} packets")
        lines += [f"Dropped {count} {reason}" for reason, count in self.inbox.refused.most_common(3)]
        return lines + list(self.problems)[:3]

    def send(self, sample: TrackedFrame, size: Size) -> None:
        """Send a tracked frame to every peer, if a packet is due. `size` is the frame's, in pixels."""
        if not self._peers:
            return
        now = time.perf_counter()
        if now < self._next_send:
            return
        self._next_send = max(self._next_send + 1 / _RATE, now + 0.25 / _RATE)
        characters = {}
        for character_id, weights in sample.weights.items():
            character = self._characters[character_id]
            characters[tag_of(character.name)] = pack_weights(weights, character.poses)
        paper = {
            tag_of(puppet_id): replace(
                pose, gain=pose.gain / size[0], shift=(pose.shift - complex(*size) / 2) / size[0]
            )
            for puppet_id, pose in sample.poses.items()
        }
        data = encode(Packet(self._sender_id, self._clock_offset + now, characters, paper), self._key)
        for peer in self._peers:
            try:
                self._socket.sendto(data, peer)
            except OSError as error:  # the next packet says it all again
                self.problems[f"Cannot send to {peer[0]}: {error.strerror}"] = None
        self.sent += 1

    def receive(self, size: Size) -> TrackedFrame:
        """Return what the others are performing, with their paper in a frame of `size` pixels.

        A character whose sender has gone is idle, and stays in the result.
        """
        now = time.perf_counter()
        arrived = now - min(now - self._last_receive, _LONGEST_WAIT) / 2  # some time since the last call
        self._last_receive = now
        if self._address:
            for data in sockets.waiting(self._socket):
                self.inbox.put(data, arrived, time.time())
        tracked_frame = TrackedFrame(0, {}, dict(self._passes_received))
        # Of two senders who perform the same thing, the more present comes last and wins.
        for pair in sorted(self.inbox.packet_pairs(now), key=lambda pair: pair.presence):
            if pair.before.sender != self._sender_id:
                self._add_characters(pair, tracked_frame.weights)
                self._add_paper(pair, tracked_frame.poses, size)
        return tracked_frame

    def _add_characters(self, pair: PacketPair, result: dict[str, Weights]) -> None:
        """Lay one sender's weights over those in `result`, which is by character id."""
        for tag, before in pair.before.characters.items():
            character_id = self._character_ids.get(tag)
            if character_id is None:
                self.problems["A sender's character is not in this scene. Names must be the same"] = None
                continue
            name, poses = self._characters[character_id]
            if before.poses != checksum_of(poses):
                self.problems[f'A sender has other poses for "{name}". Both need the same names'] = None
                continue
            after = pair.after.characters.get(tag, before)
            if after.poses != before.poses:
                after = before
            weights = _weights_between(
                weights_of(before, poses), weights_of(after, poses), before.passes, pair
            )
            passes = dict.fromkeys(before.passes, 1.0)
            self._passes_received[character_id] = self._passes_received.get(character_id, {}) | passes
            result[character_id] = laid_over(result.get(character_id, {}), weights | passes)

    def _add_paper(self, pair: PacketPair, result: dict[str, PaperPose], size: Size) -> None:
        """Put one sender's paper poses in `result`, by puppet id, in a frame of `size` pixels."""
        if pair.presence <= 0.5:  # paper cannot fade
            return
        for tag, old in pair.before.paper.items():
            if tag not in self._puppet_ids:
                self.problems["A sender's paper puppet is not in this cast. Append it from their file"] = None
                continue
            new = pair.after.paper.get(tag, old)
            gain = old.gain * (new.gain / old.gain) ** pair.share
            shift = old.shift + pair.share * (new.shift - old.shift)
            result[self._puppet_ids[tag]] = replace(
                old, gain=gain * size[0], shift=shift * size[0] + complex(*size) / 2
            )


def _weights_between(old: Weights, new: Weights, passes: Collection[str], pair: PacketPair) -> Weights:
    """Interpolate the weights in `passes`, faded by the sender's presence. The body's add up to at most 1."""
    mixed = {}
    for name in old.keys() | new.keys():
        if pass_of(name) in passes and name not in PASSES:
            start = old.get(name, 0)
            mixed[name] = pair.presence * (start + pair.share * (new.get(name, 0) - start))
    body_total = max(sum(value for name, value in mixed.items() if pass_of(name) == BODY), 1)
    return {name: value / body_total if pass_of(name) == BODY else value for name, value in mixed.items()}


def _check_remote_allowed(options: LinkOptions) -> None:
    """Refuse to link with another computer without Blender's online access and a long enough passphrase."""
    if not options.is_online:
        raise PuppetryError(
            "To link with another computer, turn on Preferences > System > Network > Allow Online Access"
        )
    if len(options.passphrase) < _SHORTEST_PASSPHRASE:
        raise PuppetryError(
            f"To link with another computer, both need a passphrase of {_SHORTEST_PASSPHRASE}+ letters"
        )
