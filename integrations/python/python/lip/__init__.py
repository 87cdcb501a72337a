"""Writes and reads load-in-place game assets, by the schema of a game's Rust types."""

import collections.abc as _abc

from ._errors import DamagedError, Error, LinkError, NotFoundError, OutdatedError, PackWarning
from ._forms import DEFAULT, Bulk
from ._lip import Buffer, Build, Client, Item, Schema, UnitWriter, open, pack
from ._reports import LoadedItem, Pool, Sent

_abc.Sequence.register(Buffer)

__all__ = [
    "DEFAULT",
    "Buffer",
    "Build",
    "Bulk",
    "Client",
    "DamagedError",
    "Error",
    "Item",
    "LinkError",
    "LoadedItem",
    "NotFoundError",
    "OutdatedError",
    "PackWarning",
    "Pool",
    "Schema",
    "Sent",
    "UnitWriter",
    "open",
    "pack",
]
