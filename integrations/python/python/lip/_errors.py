"""The package's exceptions and its warning."""

from typing import Literal, TypeAlias

Reason: TypeAlias = Literal[
    "connection",
    "protocol",
    "token",
    "busy",
    "too_large",
    "not_found",
    "invalid",
    "no_room",
    "unknown",
]


class Error(Exception):
    """Any failure of LIP. The message says where, what, and what to do next."""

    __module__ = "lip"

    def __init__(
        self,
        message: str,
        file: str | None = None,
        item: str | None = None,
        path: str | None = None,
    ) -> None:
        super().__init__(message)
        self.file = file
        """The file at fault, if any."""
        self.item = item
        """The name of the item at fault, if any."""
        self.path = path
        """The way from the item's root to the member at fault, such as `lods[0].error`."""


class NotFoundError(Error):
    """The file or the item does not exist."""

    __module__ = "lip"


class DamagedError(Error):
    """The stored bytes are cut short, fail a checksum, or are no valid value."""

    __module__ = "lip"


class OutdatedError(Error):
    """The file is whole, but was made for other types or by a later release of LIP."""

    __module__ = "lip"


class LinkError(Error):
    """The connection to a game has failed, or the game has refused a request."""

    __module__ = "lip"

    def __init__(self, message: str, reason: Reason = "unknown") -> None:
        super().__init__(message)
        self.reason = reason
        """The kind of cause. After any but `connection`, the game is as it was."""


class PackWarning(UserWarning):
    """A file was left out of an archive, or something else may be a mistake."""

    __module__ = "lip"
