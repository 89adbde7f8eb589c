"""Putting senders' packets back in order, and playing them a little late so that they play smoothly."""

import bisect
import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .packets import Packet, RefusedError, decode

CLOCK_SLACK = 60.0  # seconds by which two computers' clocks may differ
GONE_AFTER = 0.6  # seconds of silence
_EASING = 0.3  # seconds
_MOST_SENDERS = 32
_MOST_WAITING = 256
_REORDERING = 2.0  # seconds by which a packet may be overtaken


class PacketPair(NamedTuple):
    """A sender between two of its packets."""

    before: Packet
    after: Packet
    share: float
    presence: float  # from 0 to 1 as it turns up, and back as it vanishes


@dataclass
class _Sender:
    floor: float  # packets up to this time were had in an earlier performance, or are too old to tell
    heard: float
    packets: list[Packet] = field(default_factory=list)
    times: set[float] = field(default_factory=set)
    lags: deque[float] = field(default_factory=lambda: deque(maxlen=150))
    presence: float = 0.0


# Each sender's latest time. It outlives a performance, so that one cannot be replayed into the next.
_latest: dict[int, float] = {}


class Inbox:
    def __init__(self, key: bytes, delay: float) -> None:
        self._key = key
        self._delay = delay
        self._time = math.inf
        self._senders: dict[int, _Sender] = {}
        self.accepted = 0
        self.refused: Counter[str] = Counter()

    def put(self, data: bytes, now: float, date: float) -> None:
        """`now` is by a steady clock, and `date` is seconds since 1970."""
        try:
            self._admit(decode(data, self._key), now, date)
            self.accepted += 1
        except RefusedError as reason:
            self.refused[str(reason)] += 1

    def _admit(self, packet: Packet, now: float, date: float) -> None:
        if abs(packet.time - date) > CLOCK_SLACK:
            raise RefusedError("old, or from a clock that is over a minute off")
        sender = self._senders.get(packet.sender) or _Sender(_latest.get(packet.sender, 0), now)
        if packet.time <= sender.floor or packet.time in sender.times:
            raise RefusedError("replayed")
        if len(sender.times) >= _MOST_WAITING or (len(self._senders) >= _MOST_SENDERS and not sender.packets):
            raise RefusedError("too many")
        self._senders[packet.sender] = sender
        sender.heard = now
        _latest[packet.sender] = max(packet.time, _latest.get(packet.sender, 0))
        sender.times.add(packet.time)
        sender.lags.append(now - packet.time)
        bisect.insort(sender.packets, packet, key=lambda one: one.time)

    def moments(self, now: float) -> Iterator[PacketPair]:
        elapsed = max(now - self._time, 0)
        self._time = now
        for name, sender in list(self._senders.items()):
            is_there = now - sender.heard < GONE_AFTER + self._delay
            sender.presence = min(max(sender.presence + (elapsed if is_there else -elapsed) / _EASING, 0), 1)
            # The quickest packet shows how the two clocks differ.
            at = now - min(sender.lags) - self._delay
            packets = sender.packets
            while len(packets) > 1 and packets[1].time <= at:
                del packets[0]
            sender.floor = max(sender.floor, packets[-1].time - _REORDERING)
            sender.times = {time for time in sender.times if time > sender.floor}
            before = packets[0]
            after = packets[min(1, len(packets) - 1)]
            share = min(max((at - before.time) / (after.time - before.time or 1), 0), 1)
            yield PacketPair(before, after, share, sender.presence)
            if not (is_there or sender.presence):
                del self._senders[name]
