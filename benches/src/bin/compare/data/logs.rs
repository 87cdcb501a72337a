//! A web server's log: many small records, each with an address, four short strings and two numbers.

use super::shape::prelude::*;

plain! {
    struct Address { a: u8, b: u8, c: u8, d: u8 }
}

records! {
    struct Log, LogArgs {
        address: Address, identity: Text, user: Text, date: Text, request: Text, code: u16, size: u64,
    }
    struct Logs, LogsArgs { logs: List<Log> }
}

const USERS: &[&str] =
    &["-", "ada", "brian", "carmen", "dmitri", "elif", "farouk", "grace", "hiro"];
const MONTHS: &[&str] =
    &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE"];
const ROUTES: &[&str] = &[
    "/",
    "/favicon.ico",
    "/styles/site.css",
    "/scripts/bundle.js",
    "/images/banner.png",
    "/api/session",
    "/api/leaderboard",
];
const PROTOCOLS: &[&str] = &["HTTP/1.0", "HTTP/1.1", "HTTP/2", "HTTP/3"];
const CODES: &[u16] = &[200, 201, 204, 206, 301, 302, 304, 400, 401, 403, 404, 429, 500, 502, 503];

pub(crate) fn generate(rng: &mut Rng, count: usize) -> Logs {
    Logs { logs: (0..count).map(|_| log(rng)).collect() }
}

fn log(rng: &mut Rng) -> Log {
    let [a, b, c, d, ..] = rng.bits().to_le_bytes();
    let (day, month, year) = (rng.range(1..29), rng.pick(MONTHS), rng.range(1990..2030));
    let [hour, minute, second, zone] = [24, 60, 60, 13].map(|end| rng.range(0..end));
    Log {
        address: Address { a, b, c, d },
        identity: "-".into(),
        user: rng.pick(USERS).into(),
        date: format!("{day}/{month}/{year}:{hour:02}:{minute:02}:{second:02} +{zone:02}00"),
        request: [METHODS, ROUTES, PROTOCOLS].map(|words| rng.pick(words)).join(" "),
        code: rng.pick(CODES),
        size: rng.range(0..100_000_000) as u64,
    }
}
