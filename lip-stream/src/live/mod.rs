//! The live link: a tool lists, fetches and replaces the items of a running game over TCP.
//!
//! The game keeps a [`Server`] and updates it once a frame. A tool connects a [`Client`], and needs
//! none of the game's types.

mod client;
mod error;
mod frame;
mod game;
mod inspect;
pub mod limits;
mod listen;
mod options;
mod receive;
mod reports;
mod server;
mod session;
mod wire;

pub use client::Client;
pub use error::{LinkError, Reason};
pub use options::{DEFAULT_ADDRESS, ServerOptions};
pub use reports::{Chain, LoadedItem, Memory, PoolMap, Sent, Span, SpanKind, Total};
pub use server::Server;
