//! The thread that accepts clients, and gives each a thread of its own.

use super::{Reason, frame::MessageTransfer, limits::HELLO_TIMEOUT, session::Session};
use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

/// How often the thread polls for a client, since no portable call wakes a thread from `accept`.
const POLL: Duration = Duration::from_millis(20);

/// The listening thread. Dropping this closes the port and every connection.
pub(super) struct ListenerThread {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

struct Connection {
    socket: Arc<TcpStream>,
    /// Alive while the connection's thread serves the client, and so counts towards `max_clients`.
    slot: Weak<()>,
}

impl ListenerThread {
    pub(super) fn start(listener: TcpListener, session: Session) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let listen = move || {
            let mut connections = Vec::<Connection>::new();
            while !stopped.load(Ordering::Acquire) {
                let accepted = listener.accept();
                connections.retain(|connection| connection.slot.strong_count() > 0);
                match accepted {
                    Ok((socket, _)) => _ = admit(socket, &session, &mut connections),
                    Err(_) => thread::park_timeout(POLL),
                }
            }
        };
        Ok(Self {
            stop,
            thread: Some(thread::Builder::new().name("lip live".into()).spawn(listen)?),
        })
    }
}

fn admit(
    socket: TcpStream,
    session: &Session,
    connections: &mut Vec<Connection>,
) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    // The greeting fits the buffer of a new socket, so these writes never wait for the client.
    let mut greeting = MessageTransfer::new(&socket, HELLO_TIMEOUT);
    greeting.write_preamble()?;
    let most = session.options.max_clients;
    if connections.len() >= most {
        let message = format_args!("the game has all the clients that it allows, which is {most}");
        return greeting.write_answer(&Err(Reason::Busy.because(message)));
    }
    greeting.write_answer(&Ok(Vec::new()))?;
    let (socket, session) = (Arc::new(socket), session.clone());
    let slot = Arc::new(());
    let connection = Connection { socket: socket.clone(), slot: Arc::downgrade(&slot) };
    thread::Builder::new().name("lip live client".into()).spawn(move || {
        session.serve(&socket);
        // A client that sees the connection end may reconnect at once, and must find its slot free.
        drop(slot);
        _ = socket.shutdown(Shutdown::Write);
    })?;
    connections.push(connection);
    Ok(())
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl Drop for ListenerThread {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Release);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
