//! The live link, on loopback. After a byte that chooses, an input is all that a tool sends to a
//! game, or all that a game sends to a tool.

use crate::{everything::Everything, ok, samples};
use lip::{Compression, Ref, Storage, Target, UnitWriter};
use lip_stream::{
    Budget, Loader, Scheduler,
    live::{Client, Server, ServerOptions},
};
use std::{
    io::{self, ErrorKind, Read, Write},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    sync::{LazyLock, Mutex},
    thread,
    time::{Duration, Instant},
};

const MAGIC: &[u8] = b"\x89LIPLNK\x01";
const TOKEN: &str = "key";

/// A server looks for clients only now and then, and takes all that wait. So they come in batches.
const BATCH: usize = 64;

/// A client that has been silent for so long may have been sent away.
const FRESH: Duration = Duration::from_secs(1);

struct Game {
    server: Server,
    loader: Loader,
    waiting: Vec<(TcpStream, Instant)>,
}

static GAME: LazyLock<Mutex<Game>> = LazyLock::new(|| {
    let options = ServerOptions::new().address((Ipv4Addr::LOCALHOST, 0)).token(TOKEN);
    let options = options.max_clients(4 * BATCH).max_unit_size(1 << 18).max_kept_size(1 << 16);
    let storage = Storage::with_capacity(1 << 20);
    let loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
    Mutex::new(Game { server: Server::bind(options).unwrap(), loader, waiting: Vec::new() })
});

impl Game {
    /// All that the game answers to a client that sends `input`.
    fn serve(&mut self, input: &[u8]) -> Vec<u8> {
        self.waiting.retain(|(_, since)| since.elapsed() < FRESH);
        if self.waiting.is_empty() {
            let connect = |_| (TcpStream::connect(self.server.address()).unwrap(), Instant::now());
            self.waiting = (0..BATCH).map(connect).collect();
        }
        let (mut socket, _) = self.waiting.remove(0);
        _ = socket.write_all(input).and_then(|()| socket.shutdown(Shutdown::Write));
        socket.set_nonblocking(true).unwrap();
        let mut answers = Vec::new();
        while socket.read_to_end(&mut answers).is_err_and(|it| it.kind() == ErrorKind::WouldBlock) {
            self.server.update(&mut self.loader);
            self.loader.update(Budget::UNLIMITED);
            thread::yield_now();
        }
        answers
    }
}

fn message(kind: u8, body: &[u8]) -> Vec<u8> {
    [&[kind][..], &(body.len() as u32).to_le_bytes(), body].concat()
}

fn session(requests: &[Vec<u8>]) -> Vec<u8> {
    [MAGIC.into(), message(1, TOKEN.as_bytes()), requests.concat()].concat()
}

fn to_game(input: &[u8]) -> Option<()> {
    static REVERT: LazyLock<Vec<u8>> = LazyLock::new(|| session(&[message(6, &[])]));
    let game = &mut *GAME.lock().unwrap();
    let held = ["first", "next", "it"].map(|name| game.loader.load::<Everything>(name));
    game.serve(input);
    game.loader.finish();
    let read = held.iter().filter_map(|item| game.loader.storage().get(item.reference()));
    let read = read.map(Everything::read_all).count();
    drop(held);
    game.serve(&REVERT);
    game.loader.finish();
    (read > 0).then_some(())
}

/// Plays a game that says `answers`. A client hangs up on a message that it has not asked for.
fn answer(mut socket: TcpStream, mut answers: &[u8]) -> io::Result<()> {
    let size = |header: &[u8]| u64::from(u32::from_le_bytes(*header.last_chunk().unwrap()));
    // The first message of each side comes after its magic.
    let mut header = vec![0; MAGIC.len() + 5];
    socket.set_nodelay(true)?;
    loop {
        let end = answers.get(..header.len()).map(|it| it.len() as u64 + size(it));
        let end = end.map_or(answers.len(), |end| end.min(answers.len() as u64) as usize);
        socket.write_all(answers.split_off(..end).unwrap())?;
        if answers.is_empty() {
            socket.shutdown(Shutdown::Write)?;
            return socket.read_to_end(&mut Vec::new()).map(drop);
        }
        socket.read_exact(&mut header)?;
        io::copy(&mut (&socket).take(size(&header)), &mut io::sink())?;
        header.truncate(5);
    }
}

fn to_tool(input: &[u8]) -> Option<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (socket, _) = listener.accept().unwrap();
            drop(listener);
            _ = answer(socket, input);
        });
        let mut client = ok(Client::connect(address, Some(TOKEN)))?;
        ok(client.send_unit(&[]))?;
        ok(client.list())?;
        ok(client.memory())?;
        let id = ok(client.find("first"))?.id;
        ok(client.why(id))?;
        ok(client.memory_by_load())?;
        let item = ok(client.fetch(Ref::<Everything>::named("first")))?;
        crate::inspect::value(ok(item.value())?)
    })
}

pub fn run(input: &[u8]) -> Option<()> {
    match input.split_first()? {
        (0, answers) => to_tool(answers),
        (_, requests) => to_game(requests),
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let id = Ref::<Everything>::named("first").id();
    let id = [&id.type_hash().get().to_le_bytes()[..], &id.name_hash().to_le_bytes()].concat();
    let requests = |unit: UnitWriter| {
        let send = message(4, &samples::several(unit.compression(Compression::None)));
        let questions = [message(7, b"first"), message(8, &id), message(9, &[])].concat();
        session(&[send, message(2, &[]), message(5, &[]), questions, message(3, &id)])
    };
    let requests =
        [UnitWriter::new(Target::HOST).strip(), UnitWriter::new(Target::BE32)].map(requests);
    let game = &mut *GAME.lock().unwrap();
    let _held = game.loader.load::<Everything>("first");
    let answers = game.serve(&requests[0]);
    let inputs = requests.iter().map(|requests| [&[1], &**requests].concat());
    inputs.chain([[&[0], &*answers].concat()]).collect()
}
