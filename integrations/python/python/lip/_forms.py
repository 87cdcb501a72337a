"""The forms that a value may have beyond the built-in types. The native module calls these."""

import dataclasses
import enum
import functools
import numbers
import reprlib
from collections.abc import Mapping, Set
from typing import Any, Literal, Protocol, TypeAlias

Compression: TypeAlias = Literal["fastest", "balanced", "smallest", "none", "lz4", "lz4-hc", "zstd"]
MemoryClass: TypeAlias = Literal["main", "auxiliary", "gpu"]


class _Default(enum.Enum):
    DEFAULT = enum.auto()

    def __repr__(self) -> str:
        return "lip.DEFAULT"


DEFAULT: Any = _Default.DEFAULT
"""Leaves a member out, so that it gets the default of the Rust type."""


class _HasBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _NumPyArray(Protocol):
    """NumPy declares its buffer protocol only for Python 3.12 and later."""

    @property
    def __array_interface__(self) -> Any: ...


Bulk: TypeAlias = _HasBuffer | _NumPyArray
"""Anything with the buffer protocol: bytes, an `array.array`, a NumPy array or a `lip.Buffer`."""


@functools.lru_cache(maxsize=4096)
def _fields(dataclass: Any) -> list[tuple[str, str]]:
    """For each field of a dataclass, its own name and that of its member."""
    return [(it.name, it.metadata.get("lip", it.name)) for it in dataclasses.fields(dataclass)]


def members(value: Any) -> dict[Any, Any] | None:
    """The members of `value` by their names, if it has names for them."""
    if dataclasses.is_dataclass(type(value)):
        return {member: getattr(value, field) for field, member in _fields(value.__class__)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):  # a named tuple
        return dict(zip(value._fields, value, strict=True))
    if hasattr(value, "_fields_"):  # a structure of ctypes
        return {name: getattr(value, name) for name, *_ in value._fields_}
    if names := getattr(getattr(value, "dtype", None), "names", None):  # a record of NumPy
        return {name: value[name] for name in names}
    return None


def type_name(value: object) -> str | None:
    """The name of the type or the variant that `value` stands for, as a dataclass or instance."""
    cls = value if isinstance(value, type) else type(value)
    return getattr(cls, "__lip_name__", cls.__name__) if dataclasses.is_dataclass(cls) else None


def choice(value: object) -> tuple[str, object] | None:
    """The name of the variant or the type that `value` chooses, and its payload."""
    if isinstance(value, enum.Enum):
        return value.name, {}
    if isinstance(value, str):
        return value, {}
    if name := type_name(value):
        return name, value
    if isinstance(value, Mapping) and len(value) == 1:
        [(key, payload)] = value.items()
        return (key, payload) if isinstance(key, str) else None
    return None


def flags(value: object) -> str | None:
    """The names and numbers of the flags of `value`, joined by `|`."""
    names = []
    for flag in value if isinstance(value, list | tuple | Set) else [value]:
        if isinstance(flag, enum.Enum):
            names.append(flag.name or str(flag.value))
        elif isinstance(flag, str | numbers.Integral):
            names.append(str(flag))
        else:
            return None
    return "|".join(names)


def describe(value: object) -> str:
    """What an error calls `value`."""
    if value is None or isinstance(value, str | numbers.Number | enum.Enum):
        return reprlib.repr(value)
    return f"a value of the type `{type(value).__name__}`"
