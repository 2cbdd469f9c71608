"""examples/relay keeps a copy equal to its source, through a Redis server on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import scenedb
from parts import needs_formats, needs_packed

redis = pytest.importorskip("redis")
pytestmark = [needs_formats, needs_packed]
RELAY = Path(__file__).parents[2] / "examples/relay"


class Relay:
    def __init__(self, source):
        self.source, self.running, self.edits = source, {}, 0
        self.copy = scenedb.create("copy.scndb")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url = f"redis://127.0.0.1:{port}"
        self.broker = redis.Redis.from_url(url)
        publish = [sys.executable, RELAY / "publish.py", source.path, url, "zone"]
        self.commands = {
            "broker": ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
            "publisher": [*publish, "--save-every", "20"],
            "follower": [sys.executable, RELAY / "follow.py", "copy.scndb", url, "zone"],
        }

    def start(self, *names):
        for name in names:
            # Redis has an allocator of its own, which a preloaded sanitizer would fight.
            environment = os.environ | ({"LD_PRELOAD": ""} if name == "broker" else {})
            self.running[name] = subprocess.Popen(self.commands[name], env=environment)

    def kill(self, *names):
        for name in names:
            self.running[name].kill()
            self.running.pop(name).wait()

    def edit(self, count):
        for _ in range(count):
            self.edits += 1
            self.source.execute(
                f"begin; create /Level/Rat{self.edits} Health; destroy //Rat{self.edits - 2}\n"
                f"set //Goblin Health.hp = {self.edits}; commit"
            )

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            assert all(process.poll() is None for process in self.running.values())
            time.sleep(0.02)

    def await_published(self):
        place = f"{self.source.revision}:".encode()
        self.wait_until(lambda: self.broker.hget("zone:head", "place").startswith(place))

    def await_copy(self):
        save = self.source.to_bytes()
        self.wait_until(lambda: not self.copy.diff(save))

    def restores(self):
        return sum(commit.reset for commit in self.copy.log())


@pytest.fixture
def relay(level):
    level.start_history()
    made = Relay(level)
    try:
        made.start("broker", "publisher", "follower")
        made.await_copy()
        yield made
    finally:
        made.kill(*made.running)
        made.broker.connection_pool.disconnect()
        made.copy.close()


def test_either_side_goes_on_after_a_kill(relay):
    relay.edit(1)
    relay.await_copy()
    for side in ("follower", "publisher", "follower"):
        relay.edit(5)
        relay.kill(side)
        relay.edit(3)
        relay.start(side)
        relay.await_copy()
    assert relay.restores() == 1
    assert sum(commit.origin == "relay" for commit in relay.copy.log()) == relay.edits


def test_a_copy_that_cannot_go_on_starts_from_a_save(relay):
    relay.kill("follower")
    for _ in range(3):
        relay.edit(20)
        relay.await_published()
    entries = relay.broker.xrange("zone")
    assert len(entries) < 60 and b"save" in entries[0][1]
    relay.start("follower")
    relay.await_copy()

    relay.copy.create("Stray")
    relay.edit(1)
    relay.await_copy()

    relay.kill("broker")
    relay.edit(2)
    relay.start("broker")
    relay.await_copy()

    relay.kill("publisher")
    relay.source.start_history(max_commits=1)
    relay.edit(3)
    relay.start("publisher")
    relay.await_copy()
