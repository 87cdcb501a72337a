//! One client's thread. It does everything that waits or takes long, and passes the rest to the
//! game's thread.

use super::{
    LinkError, Reason, ServerOptions,
    frame::{MessageKind, MessageTransfer},
    game::{Game, GameJob},
    limits::{HELLO_TIMEOUT, MAX_SOUGHT_LEN, MAX_TOKEN_LEN},
    receive::check_size,
    wire::{decode, encode},
};
use crate::sync::lock;
use lip::{ItemId, Target};
use std::{
    net::TcpStream,
    sync::{
        Arc, Mutex,
        mpsc::{self, Sender},
    },
};

#[derive(Clone)]
pub(super) struct Session {
    pub(super) options: Arc<ServerOptions>,
    pub(super) jobs: Sender<GameJob>,
}

impl Session {
    pub(super) fn serve(&self, socket: &TcpStream) {
        let mut outcome = self.greet(socket);
        while outcome.is_ok() {
            outcome = self.serve_request(socket);
        }
        if let Err(refusal @ LinkError::Refused { .. }) = outcome {
            _ = self.transfer(socket).write_answer(&Err(refusal));
        }
    }

    fn transfer<'a>(&self, socket: &'a TcpStream) -> MessageTransfer<'a> {
        MessageTransfer::new(socket, self.options.timeout)
    }

    fn greet(&self, socket: &TcpStream) -> Result<(), LinkError> {
        let mut hello = MessageTransfer::new(socket, HELLO_TIMEOUT);
        hello.read_preamble()?;
        let (kind, len) = hello.read_header()?;
        if kind != MessageKind::Hello || len as usize > MAX_TOKEN_LEN {
            return Err(Reason::Protocol.because("the first message must be a hello"));
        }
        if !self.options.accepts(&hello.read_body(len)?) {
            return Err(Reason::Token.because("the game's token is missing or wrong"));
        }
        let welcome = (Target::HOST.name().to_owned(), self.options.max_unit_size);
        Ok(hello.write_answer(&Ok(encode(&welcome)))?)
    }

    /// Serves one request. An error ends the connection.
    fn serve_request(&self, socket: &TcpStream) -> Result<(), LinkError> {
        socket.set_read_timeout(Some(self.options.idle_timeout))?;
        socket.peek(&mut [0])?;
        let mut request = self.transfer(socket);
        let answer = match request.read_header()? {
            (MessageKind::List, 0) => self.list().map(|items| encode(&items)),
            (MessageKind::Memory, 0) => self.memory().map(|memory| encode(&memory)),
            (MessageKind::Revert, 0) => self.revert().map(|items| encode(&items)),
            (MessageKind::Fetch, len) if len as usize == size_of::<ItemId>() => {
                self.fetch(decode(&request.read_body(len)?)?)
            }
            (MessageKind::Loads, 0) => self.memory_by_load().map(|loads| encode(&loads)),
            (MessageKind::Why, len) if len as usize == size_of::<ItemId>() => {
                self.why(decode(&request.read_body(len)?)?).map(|chain| encode(&chain))
            }
            (MessageKind::Find, len) if len as usize <= MAX_SOUGHT_LEN => {
                let text = String::from_utf8_lossy(&request.read_body(len)?).into_owned();
                self.find(text).map(|items| encode(&items))
            }
            (MessageKind::Send, len) => {
                check_size(len.into(), self.options.max_unit_size)?;
                self.receive(request.read_body(len)?).map(|sent| encode(&sent))
            }
            (kind, len) => {
                let message = format_args!("no request has kind {} and {len} bytes", kind as u8);
                return Err(Reason::Protocol.because(message));
            }
        };
        Ok(self.transfer(socket).write_answer(&answer)?)
    }

    /// Runs `work` on the game's thread in a coming update, and waits for the result. After a
    /// timeout, `work` never runs.
    pub(super) fn run_on_game_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Game<'_>) -> Result<T, LinkError> + Send + 'static,
    ) -> Result<T, LinkError> {
        let (sender, answer) = mpsc::channel();
        let job: GameJob =
            Arc::new(Mutex::new(Some(Box::new(move |game| _ = sender.send(work(game))))));
        _ = self.jobs.send(job.clone());
        answer.recv_timeout(self.options.timeout).unwrap_or_else(|_| {
            // Either this drops the sender, or the game has begun and will answer.
            let withdrawn = lock(&job).take();
            drop(withdrawn);
            let message = "the game does not answer: it is paused, or does not update its server";
            answer.recv().unwrap_or_else(|_| Err(Reason::Busy.because(message)))
        })
    }
}

#[test]
fn an_idle_client_loses_its_place_and_connects_again_by_itself() {
    use super::{Client, Server};
    use std::{thread, time::Duration};

    let mut options = ServerOptions::new().address(([127, 0, 0, 1], 0)).max_clients(1);
    options.idle_timeout = Duration::from_millis(150);
    let mut server = Server::bind(options).unwrap();
    let address = server.address();
    let tool = thread::spawn(move || {
        let mut idle = Client::connect(address, None).unwrap();
        // The one place is free again only once the first has been dropped.
        until_there_is_room(|| Client::connect(address, None));
        until_there_is_room(|| idle.list())
    });
    let mut storage = lip::Storage::with_capacity(0);
    while !tool.is_finished() {
        server.update_storage(&mut storage);
        thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(tool.join().unwrap(), []);

    fn until_there_is_room<T>(mut attempt: impl FnMut() -> Result<T, LinkError>) -> T {
        for _ in 0..2000 {
            if let Ok(value) = attempt() {
                return value;
            }
            thread::sleep(Duration::from_millis(10));
        }
        panic!("the idle client has kept its place")
    }
}
