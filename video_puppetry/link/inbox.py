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
_EASING = 0.3  # seconds over which a sender fades in or out
_MOST_SENDERS = 32
_MOST_WAITING = 256  # recent packets of one sender
_REORDERING = 2.0  # seconds by which a packet may be overtaken


class PacketPair(NamedTuple):
    """The two packets of one sender on either side of the moment that is being played."""

    before: Packet
    after: Packet
    share: float  # of the way from one to the other
    presence: float  # from 0 to 1 as it turns up, and back as it vanishes


@dataclass
class _Sender:
    """What has lately come from one sender. Packets' times are by its clock, in seconds since 1970."""

    floor: float  # packets up to this time were had in an earlier performance, or are too old to tell
    last_heard: float  # seconds, by this computer's steady clock
    packets: list[Packet] = field(default_factory=list)  # in order of time
    times: set[float] = field(default_factory=set)  # of the packets accepted since `floor`
    lags: deque[float] = field(default_factory=lambda: deque(maxlen=150))  # arrival less packet's time
    presence: float = 0.0


# Each sender's latest time. It outlives a performance, so that one cannot be replayed into the next.
_latest: dict[int, float] = {}


class Inbox:
    """A jitter buffer for all senders. It checks packets with `key`, and plays them `delay` seconds late."""

    def __init__(self, key: bytes, delay: float) -> None:
        self._key = key
        self._delay = delay
        self._time = math.inf
        self._senders: dict[int, _Sender] = {}
        self.accepted = 0
        self.refused: Counter[str] = Counter()  # by reason

    def put(self, data: bytes, now: float, date: float) -> None:
        """Accept a datagram, or count why not. `now` is steady seconds, and `date` is seconds since 1970."""
        try:
            self._admit(decode(data, self._key), now, date)
            self.accepted += 1
        except RefusedError as reason:
            self.refused[str(reason)] += 1

    def _admit(self, packet: Packet, now: float, date: float) -> None:
        """Queue a packet under its sender. Raise RefusedError if it is old, replayed or one too many."""
        if abs(packet.time - date) > CLOCK_SLACK:
            raise RefusedError("old, or from a clock that is over a minute off")
        sender = self._senders.get(packet.sender) or _Sender(_latest.get(packet.sender, 0), now)
        if packet.time <= sender.floor or packet.time in sender.times:
            raise RefusedError("replayed")
        is_new = not sender.packets
        if len(sender.times) >= _MOST_WAITING or (is_new and len(self._senders) >= _MOST_SENDERS):
            raise RefusedError("too many")
        self._senders[packet.sender] = sender
        sender.last_heard = now
        _latest[packet.sender] = max(packet.time, _latest.get(packet.sender, 0))
        sender.times.add(packet.time)
        sender.lags.append(now - packet.time)
        bisect.insort(sender.packets, packet, key=lambda queued: queued.time)

    def packet_pairs(self, now: float) -> Iterator[PacketPair]:
        """Yield what each sender plays at `now`, in steady seconds, and forget what has been played."""
        elapsed = max(now - self._time, 0)
        self._time = now
        for sender_id, sender in list(self._senders.items()):
            is_there = now - sender.last_heard < GONE_AFTER + self._delay
            fade = (elapsed if is_there else -elapsed) / _EASING
            sender.presence = min(max(sender.presence + fade, 0), 1)
            # The quickest packet shows how the two clocks differ.
            play_time = now - min(sender.lags) - self._delay
            packets = sender.packets
            while len(packets) > 1 and packets[1].time <= play_time:
                del packets[0]
            sender.floor = max(sender.floor, packets[-1].time - _REORDERING)
            sender.times = {time for time in sender.times if time > sender.floor}
            before = packets[0]
            after = packets[1] if len(packets) > 1 else before
            interval = after.time - before.time
            share = min(max((play_time - before.time) / (interval or 1), 0), 1)
            yield PacketPair(before, after, share, sender.presence)
            if not (is_there or sender.presence):
                del self._senders[sender_id]
