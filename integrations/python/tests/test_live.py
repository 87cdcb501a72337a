"""The live link's client, with a game in another process."""

import socket
import threading

import pytest

import lip


def model(height, mesh=None):
    return {"nodes": [{"name": "gate", "mesh": mesh, "transform": {"translation": (0, height, 0)}}]}


def at_height(height):
    return lambda nodes: nodes["gate"]["translation"] == [0, height, 0]


@pytest.fixture
def game(start_game, tmp_path):
    unit = lip.UnitWriter(lip.Schema.assets(), strip=True)
    unit.add("castle", "LipModel", model(1))
    unit.save(tmp_path / "castle.lip")
    return start_game(tmp_path, "castle")


def test_an_item_is_fetched_edited_sent_and_reverted(game):
    with lip.Client(game.address) as client:
        castle = client.fetch("castle")
        castle.value["nodes"][0]["transform"]["translation"][1] = 5
        assert client.send(castle) == lip.Sent(replaced=1, added=0)
        game.sees(at_height(5))
        assert client.revert() == 1
        game.sees(at_height(1))
    with pytest.raises(lip.LinkError, match="closed"):
        client.items()


def test_a_unit_for_any_target_is_sent(game):
    client = lip.Client(game.address)
    unit = lip.UnitWriter(lip.Schema.assets(), "ps3")
    mesh = unit.add("arch", "LipMesh", {"name": "", "primitives": []})
    unit.add("castle", "LipModel", model(2, mesh))
    assert client.send(unit) == lip.Sent(replaced=1, added=1)
    game.sees(at_height(2))
    assert client.send(unit.to_bytes()) == lip.Sent(replaced=2, added=0)

    assert [item.type for item in client.why("arch")] == ["LipModel", "LipMesh"]
    assert [item.name for item in client.items()] == ["arch", "castle"]
    [pool] = client.pools()
    assert pool.capacity == 1 << 30 and pool.used >= sum(item.size for item in client.items())


def test_a_refusal_has_its_reason(game):
    client = lip.Client(game.address)
    unit = lip.UnitWriter(lip.Schema.assets())
    unit.add("castle", "LipModel", {"nodes": [{"children": [7]}]})
    for request, reason, message in [
        (lambda: client.send(unit), "invalid", "there is no node 7"),
        (lambda: client.send(b"no unit"), "invalid", "unit"),
        (lambda: client.fetch("moat"), "not_found", "moat"),
    ]:
        with pytest.raises(lip.LinkError, match=message) as caught:
            request()
        assert caught.value.reason == reason


def test_other_threads_run_while_the_client_waits():
    # If the client kept the GIL, it would wait for a greeting until its time is up.
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer():
            with server.accept()[0] as connection:
                connection.sendall(b"HTTP/1.1")

        thread = threading.Thread(target=answer)
        thread.start()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(lip.LinkError, match=f"{address}: .*not .* live link") as caught:
            lip.Client(address)
        thread.join()
    assert caught.value.reason == "connection"
