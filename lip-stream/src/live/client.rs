//! A tool's end of the live link.

use super::{
    Chain, LinkError, LoadedItem, Memory, Reason, Sent,
    frame::{MessageKind, MessageTransfer, malformed},
    limits::{CLIENT_TIMEOUT, CONNECT_TIMEOUT, IDLE_TIMEOUT, MAX_SOUGHT_LEN, MAX_TOKEN_LEN},
    receive::check_size,
    reports::stands_for,
    wire::{decode, encode},
};
use crate::LoadMemory;
use lip::{
    ItemId, Target, UnitWriter,
    value::{UnitItem, UnitReader},
};
use std::{
    fmt, io,
    net::{SocketAddr, TcpStream, ToSocketAddrs},
    time::Instant,
};

/// A connection to a running game. Each call blocks until the game has answered.
///
/// After a long pause, a broken connection or a restart of the game, the next call connects again.
pub struct Client {
    address: SocketAddr,
    token: String,
    target: Target,
    max_unit_size: u32,
    /// The open connection, with the time of its last use.
    socket: Option<(TcpStream, Instant)>,
}

impl Client {
    /// Connects to the game at `address`. `token` is needed if the game's server has one.
    ///
    /// # Errors
    /// If no game listens there, it has too many clients, or the token is wrong.
    pub fn connect(address: impl ToSocketAddrs, token: Option<&str>) -> Result<Self, LinkError> {
        let token = token.unwrap_or_default();
        if token.len() > MAX_TOKEN_LEN {
            let message = format_args!("a token has at most {MAX_TOKEN_LEN} bytes");
            return Err(Reason::Token.because(message));
        }
        let mut failure = io::Error::other("the host has no address").into();
        for address in address.to_socket_addrs()? {
            let (token, target) = (token.into(), Target::HOST);
            let mut client = Self { address, token, target, max_unit_size: 0, socket: None };
            match client.open() {
                Ok(socket) => return Ok(Self { socket: Some((socket, Instant::now())), ..client }),
                Err(error @ LinkError::Connection(_)) => failure = error,
                Err(refusal) => return Err(refusal),
            }
        }
        Err(failure)
    }

    fn open(&mut self) -> Result<TcpStream, LinkError> {
        let socket = TcpStream::connect_timeout(&self.address, CONNECT_TIMEOUT)?;
        socket.set_nodelay(true)?;
        let mut greeting = MessageTransfer::new(&socket, CONNECT_TIMEOUT);
        greeting.read_preamble()?;
        greeting.read_answer()?;
        greeting.write_preamble()?;
        greeting.write_message(MessageKind::Hello, self.token.as_bytes())?;
        let (target, max_unit_size): (String, u32) = decode(&greeting.read_answer()?)?;
        self.target = target.parse().map_err(|_| malformed("the game's target is unknown"))?;
        self.max_unit_size = max_unit_size;
        Ok(socket)
    }

    fn request(&mut self, kind: MessageKind, body: &[u8]) -> Result<Vec<u8>, LinkError> {
        let socket = match self.socket.take() {
            Some((socket, used)) if used.elapsed() < IDLE_TIMEOUT / 2 && is_open(&socket) => socket,
            _ => self.open()?,
        };
        MessageTransfer::new(&socket, CLIENT_TIMEOUT).write_message(kind, body)?;
        let answer = MessageTransfer::new(&socket, CLIENT_TIMEOUT).read_answer();
        // The game closes the connection after refusing a request for a protocol error.
        if !matches!(answer.as_ref().map_err(LinkError::reason), Err(None | Some(Reason::Protocol)))
        {
            self.socket = Some((socket, Instant::now()));
        }
        answer
    }

    /// The platform that the game runs on.
    #[must_use]
    pub fn target(&self) -> Target {
        self.target
    }

    /// Every loaded item, sorted by name. Items without a name come last.
    ///
    /// # Errors
    /// If the link fails, or the game does not answer.
    pub fn list(&mut self) -> Result<Vec<LoadedItem>, LinkError> {
        Ok(decode(&self.request(MessageKind::List, &[])?)?)
    }

    /// Finds the loaded item that `text` stands for: its name in any spelling, `Type:name`, or its
    /// id. This works for stripped units too.
    ///
    /// # Errors
    /// As for [`list`](Self::list), or if there is no such item or there are several.
    pub fn find(&mut self, text: &str) -> Result<LoadedItem, LinkError> {
        let answer = (text.len() <= MAX_SOUGHT_LEN)
            .then(|| self.request(MessageKind::Find, text.as_bytes()));
        let mut found: Vec<LoadedItem> = match answer {
            None => Vec::new(),
            // A game of the first release can only list all its items.
            Some(Err(error)) if error.reason().is_none_or(|it| it == Reason::Protocol) => {
                self.list()?
            }
            Some(answer) => decode(&answer?)?,
        };
        found.retain(|item| stands_for(text, item.id, &item.type_name));
        let message = match &found[..] {
            [_] => return Ok(found.remove(0)),
            [] => format!("the game has not loaded an item called {text:?}"),
            _ => {
                let types: Vec<_> = found.iter().map(|item| &*item.type_name).collect();
                format!("several items are called {text:?}: put {}: before it", types.join(": or "))
            }
        };
        Err(Reason::NotFound.because(message))
    }

    /// Fetches an item as it is in the game now, with the game's own edits and with its schema.
    ///
    /// # Errors
    /// As for [`fetch_unit`](Self::fetch_unit).
    pub fn fetch(&mut self, item: impl Into<ItemId>) -> Result<UnitItem, LinkError> {
        let mut unit = UnitReader::from_bytes(self.fetch_unit(item)?)?;
        if unit.head().items().len() != 1 {
            return Err(malformed("the game has not answered with one item").into());
        }
        Ok(unit.item(0)?)
    }

    /// As [`fetch`](Self::fetch), but returns the bytes of a unit for the game's target.
    ///
    /// # Errors
    /// As for [`list`](Self::list), or if the item is not loaded or has been released.
    pub fn fetch_unit(&mut self, item: impl Into<ItemId>) -> Result<Vec<u8>, LinkError> {
        self.request(MessageKind::Fetch, &encode(&item.into()))
    }

    /// Sends `item` to the game, where it replaces a loaded version of any size.
    ///
    /// # Errors
    /// As for [`send_unit`](Self::send_unit).
    pub fn send(&mut self, item: &UnitItem) -> Result<Sent, LinkError> {
        // A game on any release can read LZ4.
        let mut unit = UnitWriter::new(self.target).compression(lip::Compression::Lz4);
        unit.copy(item)?;
        self.send_unit(&unit.into_bytes()?)
    }

    /// Sends a unit to the game, which takes all its items within one frame, or none of them. A
    /// unit for another target needs its schema.
    ///
    /// # Errors
    /// As for [`list`](Self::list), or if the unit is past a limit, cannot be loaded or does not fit.
    pub fn send_unit(&mut self, unit: &[u8]) -> Result<Sent, LinkError> {
        check_size(unit.len() as u64, self.max_unit_size)?;
        Ok(decode(&self.request(MessageKind::Send, unit)?)?)
    }

    /// Discards all edits, so that the game's loader goes back to its files. Returns how many items
    /// were edited.
    ///
    /// # Errors
    /// As for [`list`](Self::list), or if the game has no loader.
    pub fn revert(&mut self) -> Result<u32, LinkError> {
        Ok(decode(&self.request(MessageKind::Revert, &[])?)?)
    }

    /// The game's memory map.
    ///
    /// # Errors
    /// As for [`list`](Self::list).
    pub fn memory(&mut self) -> Result<Memory, LinkError> {
        Ok(decode(&self.request(MessageKind::Memory, &[])?)?)
    }

    /// Why the game's loader keeps an item.
    ///
    /// # Errors
    /// As for [`list`](Self::list). The reason is [`Reason::NotFound`] if the loader does not hold
    /// the item, and [`Reason::Invalid`] if the game has no loader.
    pub fn why(&mut self, item: impl Into<ItemId>) -> Result<Chain, LinkError> {
        Ok(decode(&self.request(MessageKind::Why, &encode(&item.into()))?)?)
    }

    /// The result of [`Loader::memory_by_load`](crate::Loader::memory_by_load) in the game.
    ///
    /// # Errors
    /// As for [`list`](Self::list), or if the game has no loader.
    pub fn memory_by_load(&mut self) -> Result<Vec<LoadMemory>, LinkError> {
        Ok(decode(&self.request(MessageKind::Loads, &[])?)?)
    }
}

/// Whether the connection is still open. Between requests a game sends nothing, so anything
/// readable means that it has closed.
fn is_open(socket: &TcpStream) -> bool {
    let next = socket.set_nonblocking(true).and_then(|()| socket.peek(&mut [0]));
    let is_quiet = next.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
    is_quiet && socket.set_nonblocking(false).is_ok()
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("address", &self.address).finish_non_exhaustive()
    }
}
