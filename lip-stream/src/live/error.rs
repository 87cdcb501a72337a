//! Why a request over the live link has failed.

use lip::__private::Class;
use std::{fmt, io};

/// Why a request has failed. `Debug` prints what `Display` does.
#[non_exhaustive]
pub enum LinkError {
    /// The connection has failed, or the other end does not speak this protocol.
    Connection(io::Error),
    /// The request was refused, and the game is unchanged.
    #[non_exhaustive]
    Refused {
        /// The kind of cause.
        reason: Reason,
        /// The cause, for people. It may come from the other end, so escape it for a terminal.
        message: String,
    },
}

/// The kinds of cause for which a request is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The message does not follow the protocol.
    Protocol = 1,
    /// The token is missing or wrong.
    Token = 2,
    /// The game has too many clients, or has not updated its server in time.
    Busy = 3,
    /// The request is past a limit.
    TooLarge = 4,
    /// The game does not have the item or its bytes, or several items have the name.
    NotFound = 5,
    /// The unit is damaged, outdated, or not one that the game could load. Or the request is about
    /// a loader's loads, and the game has no loader.
    Invalid = 6,
    /// The game's storage has no room for the unit now.
    NoRoom = 7,
    /// The game has a later release, and has given a reason that this one does not know.
    Unknown = 0,
}

impl Reason {
    const KNOWN: [Self; 7] = [
        Self::Protocol,
        Self::Token,
        Self::Busy,
        Self::TooLarge,
        Self::NotFound,
        Self::Invalid,
        Self::NoRoom,
    ];

    pub(super) fn from_code(code: u8) -> Self {
        Self::KNOWN.into_iter().find(|&reason| reason as u8 == code).unwrap_or(Self::Unknown)
    }

    pub(super) fn because(self, message: impl fmt::Display) -> LinkError {
        LinkError::Refused { reason: self, message: message.to_string() }
    }
}

impl LinkError {
    /// Why the request was refused, if it was.
    #[must_use]
    pub fn reason(&self) -> Option<Reason> {
        match *self {
            Self::Connection(_) => None,
            Self::Refused { reason, .. } => Some(reason),
        }
    }
}

impl From<io::Error> for LinkError {
    fn from(error: io::Error) -> Self {
        Self::Connection(error)
    }
}

impl From<lip::Error> for LinkError {
    fn from(error: lip::Error) -> Self {
        use lip::ErrorKind::{NotLoaded, ReadersAlive, Released, StorageFull};
        let reason = match error.kind() {
            NotLoaded | Released => Reason::NotFound,
            StorageFull(_) | ReadersAlive => Reason::NoRoom,
            _ => Reason::Invalid,
        };
        reason.because(error)
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connection(error) => write!(f, "the live link has failed: {error}"),
            Self::Refused { message, .. } => f.write_str(message),
        }
    }
}

impl fmt::Debug for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LinkError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Connection(error) => error.source(),
            _ => None,
        }
    }
}

impl LinkError {
    pub(crate) fn class(&self) -> Class {
        match self.reason() {
            Some(Reason::NotFound) => Class::NotFound,
            // The protocol does not tell a damaged unit from an outdated one.
            _ => Class::Other,
        }
    }
}

lip::__classed_error!(LinkError);
