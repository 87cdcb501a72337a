"""What packing gives, and what a running game tells a `Client`."""

from dataclasses import dataclass

from ._forms import MemoryClass


@dataclass(frozen=True)
class Packed:
    """What `pack` has written."""

    size: int
    """The size of all the archive's segments, in bytes."""
    item_count: int
    file_count: int
    """The number of raw files."""
    deleted_count: int
    """The number of items and raw files that a patch deletes."""
    build: str
    """The build id, which patches name as their base."""


@dataclass(frozen=True)
class LoadedItem:
    """One item that the game has loaded."""

    name: str
    type: str
    size: int
    """The item's size in bytes."""
    memory_class: MemoryClass
    released: bool
    """Whether the item has given its bytes back, after which it can be sent but not fetched."""


@dataclass(frozen=True)
class Sent:
    """What the game has made of a unit."""

    replaced: int
    """The number of the unit's items that were loaded, and now have the new content."""
    added: int
    """The number of its other items."""


@dataclass(frozen=True)
class Pool:
    """One pool of the game's storage. All figures are bytes."""

    memory_class: MemoryClass
    capacity: int
    used: int
    largest_hole: int
