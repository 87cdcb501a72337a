import builtins
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any, Self, TypeAlias, final, overload

from _typeshed import DataclassInstance

from ._forms import Compression, MemoryClass
from ._reports import LoadedItem, Packed, Pool, Sent

__all__ = [
    "VERSION",
    "Buffer",
    "Build",
    "Client",
    "Item",
    "Schema",
    "UnitWriter",
    "open",
    "pack",
    "python_classes",
]

_Path: TypeAlias = str | PathLike[str]
_Paths: TypeAlias = _Path | Sequence[_Path]
_Names: TypeAlias = str | Sequence[str]

VERSION: str

@final
class Schema:
    """The types of a game, as `Schema::of_registry()?.save(path)` writes them in Rust."""

    @staticmethod
    def open(path: _Path) -> Schema:
        """Reads a schema file, or the types of a unit, a folder or an archive."""
    @staticmethod
    def assets() -> Schema:
        """The types of `lip-assets`: `LipModel`, `LipMesh`, `LipTexture` and the others."""
    @property
    def types(self) -> list[str]:
        """The names of the item types, and of the implementors of polymorphic traits."""
    def __or__(self, other: Schema, /) -> Schema:
        """The types of both schemas, which must agree on those that they share."""
    def __ror__(self, other: Schema, /) -> Schema: ...

@final
class UnitWriter:
    """Writes items into a load unit. A failed `add` leaves the unit as it was."""

    def __new__(
        cls,
        schema: Schema,
        target: str = "host",
        *,
        compression: Compression = "balanced",
        threads: int = 1,
        block_size: int | None = None,
        memory_class: MemoryClass | None = None,
        chunk_sizes: dict[MemoryClass, int] | None = None,
        intern_strings: bool = False,
        check_ranges: bool = False,
        strip: bool = False,
        spool_beside: _Path | None = None,
    ) -> Self:
        """An empty unit for `target`, such as `"ps3"`, `"wasm32"` or a target triple of Rust.

        `threads` compress, and 0 stands for one on each core. `memory_class` overrides that of
        each type. An item that is larger than the chunk size of its class is refused. `strip`
        leaves out the names and the schema. `spool_beside` keeps finished blocks in a temporary
        file beside that path, and not in memory.
        """
    @overload
    def add(
        self,
        name: str,
        type: str | builtins.type[DataclassInstance],
        value: object,
        /,
        *,
        language: str | None = None,
        memory_class: MemoryClass | None = None,
        transient: bool | None = None,
        former_names: _Names = ...,
    ) -> str:
        """Adds `value` as an item of this type, and returns `name` for references to it.

        References to any of its `former_names`, in old saves and mods, lead to the item too.
        """
    @overload
    def add(
        self,
        name: str,
        value: DataclassInstance,
        /,
        *,
        language: str | None = None,
        memory_class: MemoryClass | None = None,
        transient: bool | None = None,
        former_names: _Names = ...,
    ) -> str:
        """Adds a dataclass as an item of the type that its class is named for."""
    def copy(self, item: Item, /, *, name: str | None = None) -> None:
        """Adds an item that has been read, with its options and any changes to its `value`.

        With `name` it is renamed, and references to its old name lead to it too.
        """
    def save(self, path: _Path) -> None:
        """Saves the unit, with a file beside it for each language: all whole, or none.

        Its folder is made if it is missing. The file of a language that the replaced unit had, and
        this one lacks, is removed.
        """
    def to_bytes(self) -> bytes:
        """The bytes of a unit that has no languages."""

@final
class Buffer(Sequence[Any]):
    """A read-only array of plain data, which `memoryview` and NumPy use without a copy.

    Its elements are numbers, tuples and read-only mappings.
    """

    def tolist(self) -> list[Any]:
        """The elements as lists, dicts and numbers, which can be edited."""
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: int, /) -> Any: ...
    @overload
    def __getitem__(self, index: slice, /) -> list[Any]: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Item:
    """An item of a file or of a running game."""

    @property
    def name(self) -> str:
        """The item's name, or `#` and its hashes if that has been stripped."""
    @property
    def type(self) -> str:
        """The name of the item's type, or its id if no schema has it."""
    @property
    def value(self) -> Any:
        """The item's value, which is read on first use.

        A change stays in this `Item`, until `UnitWriter.copy` or `Client.send` takes it.
        """
    @value.setter
    def value(self, value: object) -> None: ...
    @property
    def language(self) -> str | None:
        """The item's language, unless all languages share the item."""
    @property
    def memory_class(self) -> MemoryClass:
        """Where the item is meant to live."""
    @property
    def transient(self) -> bool:
        """Whether the item may give its bytes back once the engine has taken them."""
    @property
    def former_names(self) -> list[str]:
        """The earlier names that lead to the item."""
    @property
    def size(self) -> int:
        """The item's size in memory, in bytes."""

@final
class Build:
    """A unit, a folder, an archive, or a game with its patches and mods, as a player gets it."""

    def items(self) -> Iterator[Item]:
        """Every item, once for each of its languages, in the order in which they read fastest.

        An item that a mod overrides by a former name comes under both names. `item` gives the one
        that the game loads.
        """
    def item(self, name: str, language: str | None = None) -> Item:
        """The item `name`, in `language` or else as all languages share it.

        Where several types have an item of that name, give `"Type:name"`. Each call gives a new
        `Item`, so keep one to edit its value.
        """
    def files(self) -> list[str]:
        """The names of the raw files."""
    def read_file(self, name: str) -> bytes:
        """The bytes of a raw file."""
    @property
    def schema(self) -> Schema:
        """The types of all units."""
    @property
    def target(self) -> str | None:
        """The platform that the units are for, unless there is no unit."""
    @property
    def languages(self) -> list[str]:
        """The languages that any item has."""

@final
class Client:
    """A connection to a running game. Each call waits for the game's answer.

    After a pause or a restart of the game, the next call connects again.
    """

    def __new__(cls, address: str | None = None, token: str | None = None) -> Self:
        """Connects to `"host:port"`, by default to `"127.0.0.1:7879"`."""
    @property
    def target(self) -> str:
        """The platform that the game runs on."""
    def items(self) -> list[LoadedItem]:
        """Every item that the game has loaded."""
    def fetch(self, name: str) -> Item:
        """A loaded item, as the game has it now. `name` is as for `Build.item`."""
    def send(self, items: Item | UnitWriter | bytes) -> Sent:
        """Puts an item with any changes to its `value`, or a unit, in the game within one frame."""
    def revert(self) -> int:
        """Has the game go back to its files, and returns the number of items that had been sent."""
    def why(self, name: str) -> list[LoadedItem]:
        """The chain of items by which the game keeps `name` loaded. Each refers to the next."""
    def pools(self) -> list[Pool]:
        """How full each of the game's pools is."""
    def close(self) -> None:
        """Ends the connection, which frees one of the game's few places for clients."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

def open(path: _Path, *overrides: _Path, schema: Schema | None = None) -> Build:
    """Opens a unit, a folder or an archive. Each of `overrides` lies over those before it.

    Stripped units are read by `schema`, or by a schema file beside them. Open a folder again
    after writing to it.
    """

def pack(
    folder: _Path,
    archive: _Path,
    *,
    base: _Paths = ...,
    keep_missing: bool = False,
    dlc_of: _Paths = ...,
    allow_dangling: bool = False,
    exclude: _Names = ...,
    raw: _Names = ...,
    target: str | None = None,
    compression: Compression | None = None,
    strip: bool = False,
    schema: Schema | None = None,
    roots: _Names = ...,
    regions: _Path | None = None,
    budget: int | None = None,
    segment_size: int | None = None,
    stable: bool = False,
    previous: _Path | None = None,
) -> Packed:
    """Packs a folder of units and raw files. Each option is that of the command `lip pack`.

    With `base` it makes a patch of those archives, which deletes all that the folder lacks, unless
    `keep_missing` is set. With `dlc_of` it makes a DLC or a mod. `schema` serves to read stripped
    units, and checks nothing. Sizes are bytes. A file that is left out, and anything that may be a
    mistake, gets a `PackWarning`.
    """

def python_classes(schema: Schema) -> str:
    """For `python -m lip classes` alone."""
