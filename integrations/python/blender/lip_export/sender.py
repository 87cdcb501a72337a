"""Keeps a game up to date from a thread of its own, so that Blender never waits for the game."""

import os
import threading
from collections.abc import Iterator

import lip

from .assets import SCHEMA, Asset

_SECONDS_BETWEEN_CHECKS = 1.0
# Well within a game's default limits for one unit.
_ASSETS_IN_A_UNIT = 1024
_BYTES_IN_A_UNIT = 16 << 20


class Sender:
    """Sends the assets that the game lacks. Edits that come faster than that are sent as one."""

    def __init__(self, address: str, assets: list[Asset]) -> None:
        self.status = "Connecting"
        self._address = address
        self._assets = assets
        self._game: lip.Client | None = None
        self._sent: dict[str, Asset] = {}
        # The scene that the game has refused for good, and the one that gets a second try.
        self._refused: list[Asset] | None = None
        self._doubted: list[Asset] | None = None
        self._has_news = threading.Event()
        self._is_stopped = False
        threading.Thread(target=self._run, name="LIP live link", daemon=True).start()

    def update(self, assets: list[Asset]) -> None:
        """`assets` are the whole scene, each after those that it refers to."""
        self._assets = assets
        self._has_news.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._has_news.set()

    def _run(self) -> None:
        while not self._is_stopped:
            self._has_news.clear()
            assets = self._assets
            try:
                self._send(assets)
            except Exception as error:
                self.status = str(error)
                reason = error.reason if isinstance(error, lip.LinkError) else None
                if reason == "connection":
                    # A game that starts again has lost all edits.
                    self._game, self._sent, self._refused = None, {}, None
                elif reason == "invalid" and self._sent and self._doubted is not assets:
                    # So has one that was told to revert, and then lacks what the model refers to.
                    self._sent, self._doubted = {}, assets
                elif self._game and reason != "busy":
                    self._refused = assets
            self._has_news.wait(_SECONDS_BETWEEN_CHECKS)
        self._game = None

    def _send(self, assets: list[Asset]) -> None:
        game = self._game = self._game or lip.Client(self._address, os.getenv("LIP_LIVE_TOKEN"))
        unsent = [asset for asset in assets if self._sent.get(asset.name) is not asset]
        for batch in _batches(unsent) if unsent and assets is not self._refused else []:
            unit = lip.UnitWriter(SCHEMA, game.target, compression="none")
            for asset in batch:
                asset.add_to(unit)
            game.send(unit)
            self._sent.update((asset.name, asset) for asset in batch)
        # Asking also shows whether the game is still there.
        model_name = assets[-1].name
        is_shown = _is_kept(game, f"LipModel:{model_name}")
        if assets is not self._refused:
            self._sent = {asset.name: asset for asset in assets}
            self.status = (
                "The game is up to date" if is_shown else f'The game has not loaded "{model_name}"'
            )


def _is_kept(game: lip.Client, name: str) -> bool:
    """Whether the game's loader keeps an item. A game without a loader keeps all that it gets."""
    try:
        game.why(name)
    except lip.LinkError as error:
        if error.reason in ("connection", "busy"):
            raise
        return error.reason != "not_found"
    return True


def _batches(assets: list[Asset]) -> Iterator[list[Asset]]:
    batch: list[Asset] = []
    size = 0
    for asset in assets:
        if len(batch) == _ASSETS_IN_A_UNIT or (batch and size + asset.bulk_size > _BYTES_IN_A_UNIT):
            yield batch
            batch, size = [], 0
        batch.append(asset)
        size += asset.bulk_size
    yield batch
