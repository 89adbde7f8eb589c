"""A sender in a process of its own, and a bad network on loopback between it and a receiver."""

import heapq
import json
import random
import select
import socket
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np

from puppetry.video_puppetry.link.exchange import Exchange, SharedCharacter
from puppetry.video_puppetry.link.options import LinkOptions
from puppetry.video_puppetry.pads.pad_map import Bin, Column, Face, Pad, PadMap, place_of
from puppetry.video_puppetry.pads.response import Response
from puppetry.video_puppetry.pads.weight_control import PerformerInput, WeightController
from puppetry.video_puppetry.pads.weights import Spot
from puppetry.vision.records import TrackedFrame

PLACES = ("left", "right", "up", "down")
PASSPHRASE = "paper moon"


def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def relay(port, loss=0.1, jitter=0.1):
    """Yields its own port, and the size of each packet that came."""
    chance = random.Random(1)
    queue = []
    sizes = []
    stop = threading.Event()

    def run():
        while not stop.is_set():
            if select.select([door], [], [], 0.002)[0]:
                sizes.append(len(data := door.recv(2048)))
                if chance.random() > loss:
                    heapq.heappush(queue, (time.monotonic() + chance.uniform(0, jitter), data))
            while queue and queue[0][0] < time.monotonic():
                door.sendto(heapq.heappop(queue)[1], ("127.0.0.1", port))

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as door:
        door.bind(("127.0.0.1", 0))
        (thread := threading.Thread(target=run)).start()
        try:
            yield door.getsockname()[1], sizes
        finally:
            stop.set()
            thread.join()


def perform(port, seconds):
    """Circles a bin, talks and looks about. Prints the date and the weights of every step."""
    spots = [Spot(f"body: {word}", place_of(word)) for word in PLACES]
    faces = [Face("face: talk", "A", True)]
    pad_map = PadMap([Column("id", "Kim", [Bin("", spots)], faces)])
    log = []
    weight_controller = WeightController(pad_map, Response())
    shared = SharedCharacter("Kim", sorted(one.name for one in (*spots, *faces)))
    with Exchange(
        LinkOptions(peers=f"localhost:{port}", passphrase=PASSPHRASE), {"id": shared}, ()
    ) as exchange:
        began = time.time()
        while (t := time.time() - began) < seconds:
            point = pad_map.point(Pad(0, 0), (np.cos(2.5 * t), 0, np.sin(2.5 * t)))
            keys = ["A"] if t % 0.9 < 0.4 else []
            weights = weight_controller.step(
                t, PerformerInput(point, None, keys, (0.5 * np.sin(t), 0, 0)), {}
            )
            exchange.send(TrackedFrame(0, {}, weights), (1, 1))
            log.append((began + t, weights.get("id", {})))
            time.sleep(1 / 120)
    print(json.dumps(log))


if __name__ == "__main__":
    perform(int(sys.argv[1]), float(sys.argv[2]))
