//! What a tool cannot do to the game.

use super::game::{Game, Sign, options, sign, unit, written};
use lip::{Compression, Lip, MemoryClass, Ref, Target, UnitWriter};
use lip_stream::live::{Client, LinkError, Reason, limits::MAX_SENT_ITEMS};
use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    thread,
    time::{Duration, Instant},
};

const GREETING: &[u8] = b"\x89LIPLNK\x01\x80\0\0\0\0";
const HELLO: &[u8] = b"\x89LIPLNK\x01\x01\0\0\0\0";

fn message(kind: u8, len: usize, body: &[u8]) -> Vec<u8> {
    [&[kind][..], &(len as u32).to_le_bytes(), body].concat()
}

/// A client that speaks the protocol as the manual has it.
fn by_hand(address: SocketAddr) -> TcpStream {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.write_all(HELLO).unwrap();
    let target = Target::HOST.name();
    let mut start = vec![0; GREETING.len() + 5 + 4 + target.len() + 4];
    socket.read_exact(&mut start).unwrap();
    let name = [&(target.len() as u32).to_le_bytes(), target.as_bytes()].concat();
    assert!(start.starts_with(&[GREETING, &message(128, name.len() + 4, &name)].concat()));
    socket
}

/// All that comes until the game closes the connection.
fn rest(mut socket: TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let end = socket.read_to_end(&mut bytes).map_err(|error| error.kind());
    assert!(matches!(end, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{end:?}");
    bytes
}

fn connect_once_there_is_room(address: SocketAddr) -> Client {
    let start = Instant::now();
    loop {
        match Client::connect(address, None) {
            Ok(client) => return client,
            Err(error) => assert!(start.elapsed().as_secs() < 20, "{error}"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn assert_unharmed(game: &mut Game) {
    game.loader.storage_mut().reclaim();
    assert_eq!(game.loader.get(&game.inn).unwrap().text, "Inn");
    assert_eq!(game.loader.storage().memory_map().pools[0].1.len(), 1);
    assert!(game.loader.storage().usage(MemoryClass::Main).used < 100);
}

#[test]
fn a_unit_that_cannot_be_loaded_is_refused_with_the_cause() {
    #[derive(Lip)]
    #[lip(name = "Sign")]
    #[repr(C)]
    struct OldSign {
        lit: u32,
    }
    let old = lip::value::OwnedValue::of(&OldSign { lit: 1 }).unwrap();
    let mut outdated = UnitWriter::new(Target::HOST);
    outdated.copy(&lip::value::UnitItem::new("inn", old)).unwrap();
    let inn = |points, next| [("inn", sign("Bad", points, next))];
    let mut damaged = unit(&inn(9, &[]));
    *damaged.last_mut().unwrap() ^= 1;
    let names: Vec<_> = (0..=MAX_SENT_ITEMS).map(|number| number.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (&**name, sign("", 0, &[]))).collect();
    let foreign = if Target::HOST == Target::BE32 { Target::LE64 } else { Target::BE32 };
    let zeros = |count| [("inn", Sign { points: vec![0; count].into(), ..sign("", 0, &[]) })];
    let cases = [
        (
            b"not a unit at all, but long enough to have the header of one".repeat(2),
            Reason::Invalid,
            "LIP",
        ),
        (damaged, Reason::Invalid, "checksum"),
        (outdated.into_bytes().unwrap(), Reason::Invalid, "another version of `Sign`"),
        (written(UnitWriter::new(foreign).strip(), &inn(1, &[])), Reason::Invalid, "schema"),
        (lip::to_bytes(&sign("", 0, &[])).unwrap().to_vec(), Reason::Invalid, "single value"),
        (unit(&inn(1, &["nowhere"])), Reason::Invalid, "cannot load"),
        (unit(&many), Reason::TooLarge, "4097 items"),
        (unit(&zeros(17 << 18)), Reason::NoRoom, "main"),
        (unit(&zeros(21 << 18)), Reason::TooLarge, "max_unit_size"),
        (vec![0; 21 << 20], Reason::TooLarge, "max_unit_size"),
    ];
    let mut game = Game::new(options().max_unit_size(20 << 20));
    game.with(|tool| {
        for (unit, reason, cause) in &cases {
            let error = tool.send_unit(unit).unwrap_err();
            assert!(
                error.reason() == Some(*reason) && error.to_string().contains(cause),
                "{error}"
            );
        }
        let absent = tool.fetch(Ref::<Sign>::named("mill")).unwrap_err();
        assert_eq!(absent.reason(), Some(Reason::NotFound));
    });
    assert_unharmed(&mut game);
}

#[test]
fn no_cut_or_changed_byte_of_a_unit_gets_in() {
    let whole = unit(&[("inn", sign("Bad", 2, &[]))]);
    let mut game = Game::new(options());
    game.with(|tool| {
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x81;
            for unit in [&whole[..at], &changed] {
                assert_eq!(tool.send_unit(unit).unwrap_err().reason(), Some(Reason::Invalid));
            }
        }
    });
    assert_unharmed(&mut game);
}

#[test]
fn an_oversized_or_unknown_message_is_refused_by_its_header() {
    let mut game = Game::new(options());
    game.run(|address| {
        for (kind, len, reason) in [(4, u32::MAX, 4), (2, 1, 1), (3, 1 << 30, 1), (77, 0, 1)] {
            let mut socket = by_hand(address);
            socket.write_all(&message(kind, len as usize, &[])).unwrap();
            let answer = rest(socket);
            assert_eq!((answer[0], answer[5]), (129, reason));
        }
    });
    assert_unharmed(&mut game);
}

#[test]
fn a_client_that_stalls_or_leaves_within_a_message_loses_its_place() {
    let mut game = Game::new(options().max_clients(1).timeout(Duration::from_millis(200)));
    let edit = unit(&[("inn", sign("Half", 9, &[]))]);
    let half = message(4, edit.len(), &edit[..edit.len() - 1]);
    game.run(|address| {
        let mut stalled = by_hand(address);
        stalled.write_all(&half).unwrap();
        assert_eq!(rest(stalled), b"");
        let mut gone = by_hand(address);
        gone.write_all(&half).unwrap();
        drop(gone);
        connect_once_there_is_room(address);
    });
    assert_unharmed(&mut game);
}

#[test]
fn a_client_that_has_seen_its_connection_end_finds_its_place_free() {
    let game = Game::new(options().max_clients(1));
    for step in 0..100 {
        let mut socket = by_hand(game.server.address());
        // The server looks for new clients every 20 ms, and some ends come just before that.
        thread::sleep(Duration::from_micros(17_000 + 40 * step));
        socket.write_all(&message(77, 0, &[])).unwrap();
        assert_eq!(rest(socket)[0], 129);
    }
}

#[test]
fn a_client_that_does_not_read_holds_no_lock_and_loses_its_place() {
    let mut game = Game::new(options().max_clients(1).timeout(Duration::from_millis(500)));
    let large = Sign { points: vec![7; 3 << 20].into(), ..sign("", 0, &[]) };
    let raw = UnitWriter::new(Target::HOST).compression(Compression::None);
    game.loader.storage_mut().load_bytes(&written(raw, &[("large", large)])).unwrap();
    let id = Ref::<Sign>::named("large").id();
    let body = [&id.type_hash().get().to_le_bytes()[..], &id.name_hash().to_le_bytes()].concat();
    let deaf = game.run(|address| {
        let mut deaf = by_hand(address);
        deaf.write_all(&message(3, body.len(), &body).repeat(8)).unwrap();
        deaf.peek(&mut [0]).unwrap();
        deaf
    });
    assert!(!game.loader.storage().is_locked(id));
    assert_eq!(game.run(|address| connect_once_there_is_room(address).list().unwrap().len()), 2);
    drop(deaf);
}

#[test]
fn clients_are_limited_and_one_that_never_says_hello_is_dropped() {
    let game = Game::new(options().max_clients(2));
    let address = game.server.address();
    let (_first, silent) = (by_hand(address), TcpStream::connect(address).unwrap());
    assert_eq!(Client::connect(address, None).unwrap_err().reason(), Some(Reason::Busy));
    assert_eq!(rest(silent), GREETING);
    connect_once_there_is_room(address);
}

#[test]
fn only_the_whole_token_lets_a_client_in() {
    let game = Game::new(options().token("open sesame").max_clients(8));
    let connect = |token| Client::connect(game.server.address(), token);
    for wrong in [None, Some("open"), Some("open sesamE"), Some("open sesame!")] {
        assert_eq!(connect(wrong).unwrap_err().reason(), Some(Reason::Token));
    }
    assert_eq!(connect(Some("open sesame")).unwrap().target(), Target::HOST);
}

#[test]
fn requests_in_the_body_of_a_post_are_not_served() {
    let mut game = Game::new(options());
    let edit = unit(&[("inn", sign("Posted", 0, &[]))]);
    let body = [HELLO, &message(4, edit.len(), &edit)].concat();
    let head = format!("POST / HTTP/1.1\r\nContent-Length: {}\r\n\r\n", body.len());
    let answer = game.run(|address| {
        let mut page = TcpStream::connect(address).unwrap();
        page.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        rest(page)
    });
    assert!(GREETING.starts_with(&answer));
    assert_unharmed(&mut game);
}

#[test]
fn a_request_that_a_paused_game_has_missed_never_runs() {
    let mut game = Game::new(options().timeout(Duration::from_millis(100)));
    let mut tool = Client::connect(game.server.address(), None).unwrap();
    let error = tool.send_unit(&unit(&[("inn", sign("Late", 0, &[]))])).unwrap_err();
    assert_eq!(error.reason(), Some(Reason::Busy));
    game.run(|_| thread::sleep(Duration::from_millis(20)));
    assert_unharmed(&mut game);
}

#[test]
fn dropping_the_server_ends_its_connections() {
    let game = Game::new(options());
    let socket = by_hand(game.server.address());
    drop(game);
    assert_eq!(rest(socket), b"");
}

#[test]
fn a_client_goes_on_with_a_game_that_has_been_restarted() {
    let first = Game::new(options());
    let address = first.server.address();
    let mut tool = Client::connect(address, None).unwrap();
    drop(first);
    let items = Game::new(options().address(address)).run(|_| tool.list());
    assert_eq!(items.unwrap().len(), 1);
}

#[test]
fn a_client_says_when_the_other_end_is_no_game_or_a_later_one() {
    let error_for = |greeting: Vec<u8>| {
        let other = TcpListener::bind(("127.0.0.1", 0)).unwrap();
        let address = other.local_addr().unwrap();
        let other = thread::spawn(move || other.accept().unwrap().0.write_all(&greeting));
        let error = Client::connect(address, None).unwrap_err();
        other.join().unwrap().unwrap();
        error
    };
    let strangers = [(&b"220 ready\r\n"[..], "not a live link"), (b"\x89LIPLNK\x02", "version 2")];
    for (greeting, cause) in strangers {
        let error = error_for(greeting.into());
        assert!(matches!(error, LinkError::Connection(_)) && error.to_string().contains(cause));
    }
    let error = error_for([&GREETING[..8], &message(129, 7, b"\x63\x02\0\0\0no")].concat());
    assert_eq!((error.reason(), &*error.to_string()), (Some(Reason::Unknown), "no"));
}
