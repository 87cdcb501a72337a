import json
import os
import queue
import subprocess
import threading
from pathlib import Path

import pytest

import lip


@pytest.fixture(scope="session")
def game_program():
    """The program of the crate in `game`, which `.ci/python` builds."""
    return os.environ.get("LIP_GAME", Path(__file__).parents[1] / "target/debug/game")


@pytest.fixture(scope="session")
def corpus(game_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    subprocess.run([game_program, "corpus", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def schema(corpus):
    return lip.Schema.open(corpus / "types.schema")


@pytest.fixture
def write(schema):
    """Gives the bytes of a unit of one item."""

    def write(type_name, value, target="host", name="kinds", **options):
        unit = lip.UnitWriter(schema, target, **options)
        unit.add(name, type_name, value)
        return unit.to_bytes()

    return write


@pytest.fixture
def read_back(write, tmp_path):
    """Writes a value, and gives what is read from that file."""

    def read_back(*arguments, **options):
        (tmp_path / "one.lip").write_bytes(write(*arguments, **options))
        [item] = lip.open(tmp_path / "one.lip").items()
        return item.value

    return read_back


class Game:
    """Another process, which has loaded a model from a folder."""

    def __init__(self, program, folder, model, address):
        self.process = subprocess.Popen(
            [program, "play", folder, model, address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.address = self.process.stdout.readline().strip()
        self.lines = queue.Queue()
        self.reader = threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout)])
        self.reader.start()

    def sees(self, condition):
        """Waits until the game's nodes, by their names, meet `condition`, and returns them."""
        while not condition(nodes := json.loads(self.lines.get(timeout=60))):
            pass
        return nodes

    def stop(self):
        self.process.stdin.close()
        assert self.process.wait(timeout=60) == 0
        self.reader.join()
        self.process.stdout.close()


@pytest.fixture
def start_game(game_program):
    games = []

    def start_game(folder, model, address="127.0.0.1:0"):
        games.append(Game(game_program, folder, model, address))
        return games[-1]

    yield start_game
    for game in games:
        game.stop()
