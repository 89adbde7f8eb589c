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


class SharedCharacter(NamedTuple):
    """A character as the other end must know it too."""

    name: str
    poses: Sequence[str]  # its weights' names, sorted


class Exchange:
    def __init__(
        self, options: LinkOptions, characters: Mapping[str, SharedCharacter], puppets: Collection[str]
    ) -> None:
        """Characters and paper puppets are by id."""
        peers = sockets.addresses_in(options.peers, PORT)
        if (options.listens and options.is_open) or not all(sockets.is_local(host) for host, _ in peers):
            _require_leave(options)
        self._peers = [sockets.resolved(peer) for peer in peers]
        self._key = key_of(options.passphrase)
        self._characters = characters
        self._ids = {tag_of(one.name): key for key, one in characters.items()}
        self._puppets = {tag_of(puppet): puppet for puppet in puppets}
        self.inbox = Inbox(self._key, options.delay)
        self.sent = 0
        self.problems = dict[str, None]()
        host = sockets.EVERYWHERE if options.is_open else sockets.LOOPBACK
        self._address = (host, options.port) if options.listens else None
        self._socket = sockets.open_socket(self._address)
        self._sender = secrets.randbits(32)
        self._due = 0.0
        self._date = time.time() - time.perf_counter()
        self._looked = 0.0
        self._met: dict[str, Weights] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @property
    def lines(self) -> list[str]:
        """How it is going, for the viewport."""
        lines = [f"Sent {self.sent} packets to {', '.join(host for host, _ in self._peers)}"] * bool(
            self._peers
        )
        if self._address:
            lines.append(f"Listening at {self._address[0]}:{self._address[1]}: {self.inbox.accepted} packets")
        lines += [f"Dropped {count} {reason}" for reason, count in self.inbox.refused.most_common(3)]
        return lines + list(self.problems)[:3]

    def send(self, sample: TrackedFrame, size: Size) -> None:
        if not self._peers or (now := time.perf_counter()) < self._due:
            return
        self._due = max(self._due + 1 / _RATE, now + 0.25 / _RATE)
        shared = ((self._characters[key], weights) for key, weights in sample.weights.items())
        parts = {tag_of(one.name): pack_weights(weights, one.poses) for one, weights in shared}
        paper = {
            tag_of(puppet): replace(
                pose, gain=pose.gain / size[0], shift=(pose.shift - complex(*size) / 2) / size[0]
            )
            for puppet, pose in sample.poses.items()
        }
        data = encode(Packet(self._sender, self._date + now, parts, paper), self._key)
        for peer in self._peers:
            try:
                self._socket.sendto(data, peer)
            except OSError as error:  # the next packet says it all again
                self.problems[f"Cannot send to {peer[0]}: {error.strerror}"] = None
        self.sent += 1

    def receive(self, size: Size) -> TrackedFrame:
        """What the others are doing. A character whose sender has gone is idle, and stays in the sample."""
        now = time.perf_counter()
        # some time since the last look
        arrived = now - min(now - self._looked, 0.03) / 2
        self._looked = now
        for data in sockets.waiting(self._socket) if self._address else ():
            self.inbox.put(data, arrived, time.time())
        sample = TrackedFrame(0, {}, dict(self._met))
        for moment in sorted(self.inbox.moments(now), key=lambda one: one.presence):
            if moment.before.sender != self._sender:
                self._add_characters(moment, sample.weights)
                self._add_paper(moment, sample.poses, size)
        return sample

    def _add_characters(self, moment: PacketPair, result: dict[str, Weights]) -> None:
        for tag, part in moment.before.characters.items():
            if (key := self._ids.get(tag)) is None:
                self.problems["A sender's character is not in this scene. Names must be the same"] = None
                continue
            name, poses = self._characters[key]
            if part.poses != checksum_of(poses):
                self.problems[f'A sender has other poses for "{name}". Both need the same names'] = None
                continue
            later = moment.after.characters.get(tag, part)
            old = weights_of(part, poses)
            new = weights_of(later if later.poses == part.poses else part, poses)
            mixed = {
                one: moment.presence * (old.get(one, 0) + moment.share * (new.get(one, 0) - old.get(one, 0)))
                for one in old.keys() | new.keys()
                if pass_of(one) in part.passes and one not in PASSES
            }
            total = max(sum(value for one, value in mixed.items() if pass_of(one) == BODY), 1)
            mixed = {one: value / total if pass_of(one) == BODY else value for one, value in mixed.items()}
            self._met[key] = self._met.get(key, {}) | dict.fromkeys(part.passes, 1.0)
            result[key] = laid_over(result.get(key, {}), mixed | dict.fromkeys(part.passes, 1.0))

    def _add_paper(self, moment: PacketPair, result: dict[str, PaperPose], size: Size) -> None:
        for tag, old in moment.before.paper.items() if moment.presence > 0.5 else ():
            if tag not in self._puppets:
                self.problems["A sender's paper puppet is not in this cast. Append it from their file"] = None
                continue
            new = moment.after.paper.get(tag, old)
            gain = old.gain * (new.gain / old.gain) ** moment.share
            shift = old.shift + moment.share * (new.shift - old.shift)
            result[self._puppets[tag]] = replace(
                old, gain=gain * size[0], shift=shift * size[0] + complex(*size) / 2
            )


def _require_leave(options: LinkOptions) -> None:
    if not options.is_online:
        raise PuppetryError(
            "To link with another computer, turn on Preferences > System > Network > Allow Online Access"
        )
    if len(options.passphrase) < _SHORTEST_PASSPHRASE:
        raise PuppetryError(
            f"To link with another computer, both need a passphrase of {_SHORTEST_PASSPHRASE}+ letters"
        )
