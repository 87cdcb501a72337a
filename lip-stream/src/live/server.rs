//! The game's end of the live link.

use super::{
    ServerOptions,
    game::{Edits, Game, GameJob, ItemOwner},
    listen::ListenerThread,
    session::Session,
};
use crate::{Loader, sync::lock};
use lip::Storage;
use std::{
    fmt, io,
    net::{SocketAddr, TcpListener},
    sync::{
        Mutex,
        mpsc::{self, Receiver},
    },
};

/// Lets tools see and replace a game's items. All waiting, converting and checking happens on the
/// server's own threads. Dropping it closes the port and every connection, and leaves the edits in
/// the game.
///
/// ```
/// use lip_stream::live::{Client, Server, ServerOptions};
///
/// let mut storage = lip::Storage::with_capacity(1 << 20);
/// let mut server = Server::bind(ServerOptions::new().address(([127, 0, 0, 1], 0)))?;
/// let address = server.address();
///
/// // A tool is usually another process.
/// let tool = std::thread::spawn(move || Client::connect(address, None)?.list());
/// while !tool.is_finished() {
///     server.update_storage(&mut storage); // once a frame
/// #   std::thread::sleep(std::time::Duration::from_millis(1));
/// }
/// assert!(tool.join().unwrap()?.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    address: SocketAddr,
    jobs: Mutex<Receiver<GameJob>>,
    edits: Edits,
    _listening: ListenerThread,
}

impl Server {
    /// Starts to listen.
    ///
    /// # Errors
    /// If the address is in use, or is not loopback and has no token.
    pub fn bind(options: ServerOptions) -> io::Result<Self> {
        options.check()?;
        let listener = TcpListener::bind(options.address).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {}: {error}", options.address))
        })?;
        let (address, (jobs, inbox)) = (listener.local_addr()?, mpsc::channel());
        let listening = ListenerThread::start(listener, Session { options: options.into(), jobs })?;
        Ok(Self { address, jobs: inbox.into(), edits: Edits::default(), _listening: listening })
    }

    /// The address that the server listens on.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Does one step of one request, if any is waiting. Call it once a frame, with the same loader.
    ///
    /// A sent unit is also mounted above all other mounts. So an edit is still there when its item
    /// is loaded again, and whatever the edit refers to is loaded.
    pub fn update(&mut self, loader: &mut Loader) {
        self.edits.hand_over(loader);
        self.work(ItemOwner::Loader(loader));
    }

    /// As [`update`](Self::update), for a game that has no loader. An edit lasts until its item is
    /// unloaded. A sent item that was not loaded before stays loaded.
    pub fn update_storage(&mut self, storage: &mut Storage) {
        self.work(ItemOwner::Storage(storage));
    }

    fn work(&mut self, owner: ItemOwner<'_>) {
        let work = lock(&self.jobs).try_iter().find_map(|job| lock(&job).take());
        if let Some(work) = work {
            work(&mut Game { owner, edits: &mut self.edits });
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}
