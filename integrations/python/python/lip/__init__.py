"""Writes and reads load-in-place game assets, by the schema of a game's Rust types."""

import collections.abc as _abc

from ._errors import DamagedError, Error, LinkError, NotFoundError, OutdatedError, PackWarning
from ._forms import DEFAULT, Bulk, Compression, MemoryClass
from ._lip import VERSION as _VERSION
from ._lip import Buffer, Build, Client, Item, Schema, UnitWriter, open, pack
from ._reports import LoadedItem, Packed, Pool, Sent

__version__ = _VERSION

_abc.Sequence.register(Buffer)

__all__ = [
    "DEFAULT",
    "Buffer",
    "Build",
    "Bulk",
    "Client",
    "Compression",
    "DamagedError",
    "Error",
    "Item",
    "LinkError",
    "LoadedItem",
    "MemoryClass",
    "NotFoundError",
    "OutdatedError",
    "PackWarning",
    "Packed",
    "Pool",
    "Schema",
    "Sent",
    "UnitWriter",
    "open",
    "pack",
]
