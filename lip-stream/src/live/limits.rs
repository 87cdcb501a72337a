//! Every limit of the live link that [`ServerOptions`](super::ServerOptions) does not set.

use std::time::Duration;

/// The fewest bytes in the token of a server that other machines can reach.
pub const MIN_TOKEN_LEN: usize = 16;

/// The most bytes in a token.
pub const MAX_TOKEN_LEN: usize = 256;

/// The most bytes in the text that an item is searched by.
pub const MAX_SOUGHT_LEN: usize = 64 << 10;

/// The most items in one sent unit. The limit exists because the game takes them all within one
/// frame.
pub const MAX_SENT_ITEMS: usize = 4096;

/// The slowest rate of a message in bytes a second. A message fails when it falls behind this by
/// more than its timeout.
pub const MIN_RATE: u32 = 64 << 10;

/// How long a server waits for a new client's token.
pub const HELLO_TIMEOUT: Duration = Duration::from_secs(2);

/// How long a server keeps a client that asks for nothing.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

/// How long a client waits for a connection, and for its greeting.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// How long a client waits for each answer.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(120);

/// The largest fetched item that the game's thread copies. A larger item is locked, and copied on
/// another thread.
pub const MAX_COPIED_ITEM: usize = 256 << 10;

/// The most bytes, plus one item, that one update moves to make room for a sent unit.
pub const MAX_MOVED: usize = 512 << 10;

/// For how many updates of a busy loader a sent item stays loaded although nothing holds it.
pub const HANDOVER_UPDATES: usize = 600;
