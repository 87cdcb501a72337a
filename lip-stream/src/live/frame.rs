//! Reads and writes messages on a socket. Every transfer has a timeout, and memory is allocated
//! only for bytes that have arrived.

use super::{
    LinkError, Reason,
    limits::MIN_RATE,
    wire::{decode, encode},
};
use std::{
    io::{self, ErrorKind, Read, Write},
    net::TcpStream,
    time::{Duration, Instant},
};

/// The first bytes that each side sends: a byte that no browser's request starts with, a name, and
/// a version.
const PREAMBLE: [u8; 8] = *b"\x89LIPLNK\x01";

/// The most bytes in one call to the socket.
const PIECE: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MessageKind {
    Hello = 1,
    List = 2,
    Fetch = 3,
    Send = 4,
    Memory = 5,
    Revert = 6,
    Find = 7,
    Why = 8,
    Loads = 9,
    Done = 128,
    Refused = 129,
}

impl MessageKind {
    const ALL: [Self; 11] = [
        Self::Hello,
        Self::List,
        Self::Fetch,
        Self::Send,
        Self::Memory,
        Self::Revert,
        Self::Find,
        Self::Why,
        Self::Loads,
        Self::Done,
        Self::Refused,
    ];
}

pub(super) fn malformed(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}

/// The transfer of one message over a socket. It fails if it stalls for `timeout`, or falls that
/// far behind [`MIN_RATE`].
pub(super) struct MessageTransfer<'a> {
    socket: &'a TcpStream,
    timeout: Duration,
    start: Instant,
    bytes: u64,
}

impl<'a> MessageTransfer<'a> {
    pub(super) fn new(socket: &'a TcpStream, timeout: Duration) -> Self {
        Self { socket, timeout, start: Instant::now(), bytes: 0 }
    }

    fn step(
        &mut self,
        call: impl FnOnce(&TcpStream, Option<Duration>) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let behind =
            self.start.elapsed().saturating_sub(Duration::from_secs(self.bytes) / MIN_RATE);
        let left = self.timeout.checked_sub(behind).filter(|left| !left.is_zero());
        match left.map_or(Err(ErrorKind::TimedOut.into()), |left| call(self.socket, Some(left))) {
            Ok(0) => Err(io::Error::new(ErrorKind::UnexpectedEof, "the other end has closed it")),
            Ok(bytes) => {
                self.bytes += bytes as u64;
                Ok(bytes)
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(io::Error::new(ErrorKind::TimedOut, "the other end has stalled"))
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn write_preamble(&mut self) -> io::Result<()> {
        self.write_all(&PREAMBLE)
    }

    pub(super) fn read_preamble(&mut self) -> io::Result<()> {
        let mut preamble = [0; PREAMBLE.len()];
        self.read_exact(&mut preamble)?;
        match preamble {
            PREAMBLE => Ok(()),
            [name @ .., version] if PREAMBLE.starts_with(&name) => Err(malformed(&format!(
                "the other end speaks version {version} of the protocol, and this one version 1: \
                 use one release of LIP for both"
            ))),
            _ => Err(malformed("the other end is not a live link")),
        }
    }

    pub(super) fn write_message(&mut self, kind: MessageKind, body: &[u8]) -> io::Result<()> {
        let len = u32::try_from(body.len()).map_err(|_| malformed("a message is over 4 GiB"))?;
        self.write_all(&encode(&(kind as u8, len)))?;
        self.write_all(body)
    }

    /// The kind of the next message, and the length of its body.
    pub(super) fn read_header(&mut self) -> Result<(MessageKind, u32), LinkError> {
        let mut header = [0; 5];
        self.read_exact(&mut header)?;
        let (code, len): (u8, u32) = decode(&header)?;
        let kind = MessageKind::ALL.into_iter().find(|&kind| kind as u8 == code);
        let unknown = || Reason::Protocol.because(format_args!("no message has the kind {code}"));
        Ok((kind.ok_or_else(unknown)?, len))
    }

    pub(super) fn read_body(&mut self, len: u32) -> io::Result<Vec<u8>> {
        let mut body = Vec::new();
        self.take(len.into()).read_to_end(&mut body).map(|_| body)
    }

    pub(super) fn write_answer(&mut self, answer: &Result<Vec<u8>, LinkError>) -> io::Result<()> {
        match answer {
            Ok(body) => self.write_message(MessageKind::Done, body),
            Err(error) => {
                let refusal = (error.reason().unwrap_or(Reason::Protocol) as u8, error.to_string());
                self.write_message(MessageKind::Refused, &encode(&refusal))
            }
        }
    }

    pub(super) fn read_answer(&mut self) -> Result<Vec<u8>, LinkError> {
        let (kind, len) = self.read_header()?;
        let body = self.read_body(len)?;
        match kind {
            MessageKind::Done => Ok(body),
            MessageKind::Refused => {
                let (code, message) = decode(&body)?;
                Err(LinkError::Refused { reason: Reason::from_code(code), message })
            }
            _ => Err(malformed("a request has come in place of an answer").into()),
        }
    }
}

impl Read for MessageTransfer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.step(|mut socket, left| {
            socket.set_read_timeout(left).and_then(|()| socket.read(buffer))
        })
    }
}

impl Write for MessageTransfer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        self.step(|mut socket, left| {
            socket.set_write_timeout(left).and_then(|()| socket.write(piece))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
