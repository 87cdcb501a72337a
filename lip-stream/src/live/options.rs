//! What a game decides about its live link.

use super::limits::{IDLE_TIMEOUT, MAX_TOKEN_LEN, MIN_TOKEN_LEN};
use std::{
    fmt, io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

/// Where a game listens and a tool connects, unless they are told otherwise.
pub const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 7879);

/// The address, token and limits of a [`Server`](super::Server).
#[derive(Clone)]
pub struct ServerOptions {
    pub(super) address: SocketAddr,
    pub(super) token: Option<String>,
    pub(super) max_clients: usize,
    pub(super) max_unit_size: u32,
    pub(super) max_kept_size: u64,
    pub(super) timeout: Duration,
    /// Only a test changes this, since clients rely on [`IDLE_TIMEOUT`].
    pub(super) idle_timeout: Duration,
}

impl ServerOptions {
    /// The defaults: [`DEFAULT_ADDRESS`], which is loopback, no token, and the limits below.
    #[must_use]
    pub fn new() -> Self {
        Self {
            address: DEFAULT_ADDRESS,
            token: None,
            max_clients: 4,
            max_unit_size: 256 << 20,
            max_kept_size: 1 << 30,
            timeout: Duration::from_secs(10),
            idle_timeout: IDLE_TIMEOUT,
        }
    }

    /// Sets the address to listen on. Port 0 picks a free port. Any address but loopback needs a
    /// token.
    #[must_use]
    pub fn address(self, address: impl Into<SocketAddr>) -> Self {
        Self { address: address.into(), ..self }
    }

    /// Serves only clients that give this token.
    #[must_use]
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Serves this many clients at once, each on a thread. The default is 4.
    #[must_use]
    pub fn max_clients(self, max_clients: usize) -> Self {
        Self { max_clients, ..self }
    }

    /// Refuses a unit of more bytes than this, stored or decompressed. The default is 256 MiB.
    #[must_use]
    pub fn max_unit_size(self, bytes: u32) -> Self {
        Self { max_unit_size: bytes, ..self }
    }

    /// Keeps at most this many bytes of sent units, so that a loader can load them again. The
    /// default is 1 GiB.
    #[must_use]
    pub fn max_kept_size(self, bytes: u64) -> Self {
        Self { max_kept_size: bytes, ..self }
    }

    /// Waits this long for a client within a message, and for the game. The default is 10 s.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub(super) fn check(&self) -> io::Result<()> {
        let (address, len) = (self.address, self.token.as_ref().map_or(0, String::len));
        let fault = if len > MAX_TOKEN_LEN {
            format!("the live link's token has {len} bytes, and may have {MAX_TOKEN_LEN}")
        } else if len < MIN_TOKEN_LEN && !address.ip().to_canonical().is_loopback() {
            format!(
                "other machines can reach {address}, so the live link needs a token of at least \
                 {MIN_TOKEN_LEN} bytes"
            )
        } else {
            return Ok(());
        };
        Err(io::Error::new(io::ErrorKind::InvalidInput, fault))
    }

    /// Compares the token in a time that does not depend on where it differs.
    pub(super) fn accepts(&self, given: &[u8]) -> bool {
        self.token.as_ref().is_none_or(|token| {
            let pairs = token.bytes().zip(given);
            let differences = pairs.fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
            (differences == 0) & (token.len() == given.len())
        })
    }
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ServerOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerOptions").field("address", &self.address).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_long_token() {
        let at =
            |address: &str| ServerOptions::new().address(address.parse::<SocketAddr>().unwrap());
        assert!(ServerOptions::new().address.ip().is_loopback());
        for address in ["127.0.0.1:0", "[::1]:0", "[::ffff:127.0.0.1]:0"] {
            at(address).check().unwrap();
        }
        for address in ["0.0.0.0:0", "[::]:0", "192.0.2.1:0"] {
            assert!(at(address).check().unwrap_err().to_string().contains("needs a token"));
            at(address).token("x".repeat(MIN_TOKEN_LEN - 1)).check().unwrap_err();
            at(address).token("x".repeat(MIN_TOKEN_LEN)).check().unwrap();
            at(address).token("x".repeat(MAX_TOKEN_LEN + 1)).check().unwrap_err();
        }
    }
}
