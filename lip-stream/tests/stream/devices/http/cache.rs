//! The cache on disc, under files on nginx.

use super::{SIZE, assert_fails, folder, folder_with, serve};
use crate::devices::{assert_reads, assert_reads_at_once, noise, read};
use lip_stream::device::{Device, HttpCache, HttpDevice};
use lip_testing::{daemon::wait_until, nginx::Nginx};
use std::{
    env, fs,
    io::ErrorKind,
    path::Path,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

const BLOCK: usize = HttpCache::BLOCK_SIZE;
const SMALL: u64 = HttpCache::MIN_LIMIT;
const ROOMY: u64 = 64 << 20;

/// Opens the file `a` as a new run of the game would.
fn open(url: &str, cache: &Path, limit: u64) -> HttpDevice {
    folder(url).with_cache(HttpCache::open(cache, limit).unwrap()).open("a").unwrap()
}

/// The bytes that nginx sends while `work` runs.
fn sent_during(nginx: &Nginx, work: impl FnOnce()) -> u64 {
    let before = nginx.requests().len();
    work();
    nginx.requests()[before..].iter().map(|it| it.bytes).sum()
}

fn size_on_disc(cache: &Path) -> u64 {
    fs::read_dir(cache).unwrap().map(|it| fs::metadata(it.unwrap().path()).unwrap().len()).sum()
}

#[test]
fn a_second_run_fetches_only_the_blocks_that_the_first_did_not() {
    let (Some((nginx, content)), cache) = (serve(""), tempfile::tempdir().unwrap()) else { return };
    let run = |token: &str, bytes| {
        sent_during(&nginx, || {
            assert_reads(&open(&nginx.url(token), cache.path(), ROOMY), &content, bytes)
        })
    };
    assert_eq!(run("?token=1", 3 * BLOCK + 5..4 * BLOCK + 5), 3 * BLOCK as u64);
    // One byte shows that the file is the same.
    assert_eq!(run("?token=2", 0..SIZE), (1 + SIZE - 3 * BLOCK) as u64);
    assert_eq!(run("?token=3", 0..SIZE), 1);
}

#[test]
fn what_is_cached_is_read_offline_and_the_rest_is_an_error() {
    let (Some((mut nginx, content)), cache) = (serve(""), tempfile::tempdir().unwrap()) else {
        return;
    };
    let online = open(&nginx.url(""), cache.path(), ROOMY);
    assert_reads(&online, &content, 0..SIZE / 2);
    nginx.kill();
    let offline = open(&nginx.url(""), cache.path(), ROOMY);
    assert!(offline.is_offline() && !online.is_offline());
    assert_reads(&offline, &content, 0..SIZE / 2);
    assert_fails(read(&offline, 0..SIZE), ErrorKind::ConnectionRefused, "/a");
    nginx.restart();
    assert_reads(&offline, &content, 0..SIZE);
}

#[test]
fn two_versions_never_mix() {
    let (Some((mut nginx, old)), cache) = (serve(""), tempfile::tempdir().unwrap()) else { return };
    let (url, new) = (nginx.url(""), noise(2, SIZE));
    assert_reads(&open(&url, cache.path(), ROOMY), &old, 0..SIZE / 2);
    nginx.publish("a", &new);
    nginx.kill();
    let stale = open(&url, cache.path(), ROOMY);
    nginx.restart();
    assert_fails(read(&stale, 0..SIZE), ErrorKind::StaleNetworkFileHandle, "has changed");
    assert_reads(&open(&url, cache.path(), ROOMY), &new, 0..SIZE);
    nginx.kill();
    assert_reads(&open(&url, cache.path(), ROOMY), &new, 0..SIZE);
}

#[test]
fn an_immutable_file_takes_no_request_and_its_query_is_part_of_its_name() {
    let (Some((nginx, old)), cache) = (serve(""), tempfile::tempdir().unwrap()) else { return };
    let cache = HttpCache::open(&cache, ROOMY).unwrap();
    let open = |query| {
        folder_with(&nginx.url(query), |it| it.immutable = true)
            .with_cache(cache.clone())
            .open("a")
            .unwrap()
    };
    assert_reads(&open("?build=1"), &old, 0..SIZE);
    nginx.publish("a", &noise(2, SIZE));
    assert_eq!(sent_during(&nginx, || assert_reads(&open("?build=1"), &old, 0..SIZE)), 0);
    assert_reads(&open("?build=2"), &noise(2, SIZE), 0..SIZE);
}

#[test]
fn a_file_that_is_deleted_or_forbidden_is_not_served_from_the_cache() {
    let Some((mut nginx, _)) = serve("if (-f $document_root/closed) { return 403; }") else {
        return;
    };
    let cache = tempfile::tempdir().unwrap();
    let server = folder(&nginx.url("")).with_cache(HttpCache::open(&cache, ROOMY).unwrap());
    server.open("a").unwrap();
    nginx.publish("closed", b"");
    assert_fails(server.open("a"), ErrorKind::PermissionDenied, "403");
    ["closed", "a"].iter().for_each(|name| fs::remove_file(nginx.root().join(name)).unwrap());
    assert_fails(server.open("a"), ErrorKind::NotFound, "404");
    nginx.kill();
    assert_fails(server.open("a"), ErrorKind::ConnectionRefused, "/a");
}

#[test]
fn the_block_that_was_used_longest_ago_goes_and_a_lower_limit_holds_at_once() {
    let (Some(nginx), cache) = (Nginx::start(""), tempfile::tempdir().unwrap()) else { return };
    let content = noise(1, 100 * BLOCK);
    nginx.publish("a", &content);
    let run = |limit, blocks: &[usize]| {
        let device = open(&nginx.url(""), cache.path(), limit);
        let read =
            |&block: &usize| assert_reads(&device, &content, block * BLOCK..(block + 1) * BLOCK);
        let sent = sent_during(&nginx, || blocks.iter().for_each(read));
        assert!(size_on_disc(cache.path()) <= limit);
        sent / BLOCK as u64
    };
    assert_eq!(run(SMALL, &Vec::from_iter((2..100).flat_map(|block| [1, block]))), 99);
    assert_eq!([run(SMALL, &[1, 80, 99]), run(SMALL, &[2])], [0, 1]);
    run(ROOMY, &Vec::from_iter(0..100));
    assert_eq!(run(ROOMY, &Vec::from_iter(0..100)), 0);
    run(SMALL, &Vec::from_iter(0..100));
    assert_fails(
        HttpCache::open(&cache, SMALL - 1),
        ErrorKind::InvalidInput,
        "1048576 bytes or more",
    );
}

#[test]
fn any_damage_to_its_files_only_costs_a_fetch() {
    let (Some((nginx, content)), cache) = (serve(""), tempfile::tempdir().unwrap()) else { return };
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        assert_reads_at_once(&open(&nginx.url(""), cache.path(), SMALL), &content);
        let path = cache.path().join(["lip-cache.table", "lip-cache.blocks"][round % 2]);
        let mut bytes = fs::read(&path).unwrap();
        let [a, b] = [(); 2].map(|()| random.usize(..bytes.len()));
        match round % 5 {
            0 => bytes.truncate(a),
            1 => bytes[a.min(b)..a.max(b)].fill(255),
            2 => bytes.rotate_left(if round % 2 == 0 { 32 } else { BLOCK }.min(a)),
            3 => bytes.extend_from_within(a / 32 * 32..),
            _ => bytes[a] ^= 1,
        }
        fs::write(path, bytes).unwrap();
    }
}

/// The environment tells [`reader_process`] what to read.
fn start_reader(url: &str, cache: &Path, limit: u64, seed: Option<u64>) -> Child {
    let mut command = lip_testing::this_program();
    command.args(["--ignored", "reader_process"]).stdout(Stdio::null());
    command.env("LIP_URL", url).env("LIP_CACHE", cache).env("LIP_LIMIT", limit.to_string());
    command.envs(seed.map(|seed| ("LIP_SEED", seed.to_string()))).spawn().unwrap()
}

const LARGE: usize = 100 * BLOCK + 77;

#[test]
#[ignore = "the tests that kill it start it"]
fn reader_process() {
    let number = |name| env::var(name).ok().map(|it| it.parse::<u64>().unwrap());
    let (Ok(url), Some(cache)) = (env::var("LIP_URL"), env::var_os("LIP_CACHE")) else { return };
    let (device, content) =
        (open(&url, cache.as_ref(), number("LIP_LIMIT").unwrap()), noise(1, LARGE));
    let Some(seed) = number("LIP_SEED") else { return assert_reads(&device, &content, 0..LARGE) };
    thread::scope(|scope| {
        for mut random in (0..3).map(|thread| fastrand::Rng::with_seed(3 * seed + thread)) {
            let (device, content) = (&device, &content);
            scope.spawn(move || {
                loop {
                    let start = random.usize(..LARGE);
                    let bytes = start..LARGE.min(start + random.usize(..5 * BLOCK));
                    if !read(device, bytes.clone()).is_ok_and(|it| it == content[bytes]) {
                        std::process::exit(3);
                    }
                }
            });
        }
    });
}

#[test]
fn a_download_goes_on_after_a_kill() {
    let slow = "location / { if (-f $document_root/slow) { limit_rate 200k; } }";
    let (Some(nginx), cache) = (Nginx::start(slow), tempfile::tempdir().unwrap()) else { return };
    nginx.publish("a", &noise(1, LARGE));
    nginx.publish("slow", b"");
    let mut reader = start_reader(&nginx.url(""), cache.path(), ROOMY, None);
    assert!(wait_until(|| size_on_disc(cache.path()) > 10 * BLOCK as u64));
    reader.kill().unwrap();
    reader.wait().unwrap();
    fs::remove_file(nginx.root().join("slow")).unwrap();

    assert_reads(&open(&nginx.url(""), cache.path(), ROOMY), &noise(1, LARGE), 0..LARGE);
    let start =
        |range: &str| range["bytes=".len()..].split('-').next().unwrap().parse::<usize>().unwrap();
    assert!(nginx.requests().iter().any(|it| start(&it.range) >= 8 * BLOCK));
}

/// `LIP_MODEL_SEEDS` sets the number of kills.
#[test]
fn kills_at_random_never_give_wrong_bytes_or_pass_the_limit() {
    let (Some(nginx), cache) = (Nginx::start(""), tempfile::tempdir().unwrap()) else { return };
    let (content, url) = (noise(1, LARGE), nginx.url(""));
    nginx.publish("a", &content);
    let kills = env::var("LIP_MODEL_SEEDS").map_or(10, |it| it.parse().unwrap());
    for seed in 0..kills {
        let before = nginx.read("access.log").len();
        // Every other time, two games share the cache.
        let readers = Vec::from_iter(
            (0..=seed % 2).map(|it| start_reader(&url, cache.path(), SMALL, Some(2 * seed + it))),
        );
        assert!(wait_until(|| nginx.read("access.log").len() > before + 200));
        thread::sleep(Duration::from_micros(fastrand::Rng::with_seed(seed).u64(..30_000)));
        for mut reader in readers {
            assert_eq!(reader.try_wait().unwrap(), None, "it has read wrong bytes, or none");
            reader.kill().unwrap();
            reader.wait().unwrap();
        }
        assert!(size_on_disc(cache.path()) <= SMALL);
        // A copy with room for all, so that no block goes before it has been read.
        let copy = tempfile::tempdir().unwrap();
        for name in ["lip-cache.table", "lip-cache.blocks"] {
            fs::copy(cache.path().join(name), copy.path().join(name)).unwrap();
        }
        let device = open(&url, copy.path(), ROOMY);
        assert_reads(&device, &content, 0..device.size() as usize);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disc_is_reported_and_stops_no_read() {
    let (Some((nginx, content)), place) = (serve(""), tempfile::tempdir().unwrap()) else { return };
    std::os::unix::fs::symlink("/dev/full", place.path().join("lip-cache.blocks")).unwrap();
    let cache = HttpCache::open(&place, ROOMY).unwrap();
    assert_reads(
        &folder(&nginx.url("")).with_cache(cache.clone()).open("a").unwrap(),
        &content,
        0..SIZE,
    );
    assert_fails(
        Err::<(), _>(cache.take_error().unwrap()),
        ErrorKind::StorageFull,
        "cannot keep a block",
    );
    assert!(cache.take_error().is_none() && cache.size() == 0);
}

#[test]
fn a_busy_server_is_asked_again_unless_it_wants_a_rest() {
    use super::scripted::{Answer::Send, message, part, play};

    let busy = |header| Send(message(503, &format!("Content-Length: 0\n{header}"), b""));
    let script = [Send(part(0..BLOCK)), busy("A: b"), Send(part(0..1)), busy("Retry-After: 200")];
    let cache = tempfile::tempdir().unwrap();
    let server = folder(&play(script).0).with_cache(HttpCache::open(&cache, ROOMY).unwrap());
    assert_eq!(
        [(); 4].map(|()| server.open("a").unwrap().is_offline()),
        [false, false, true, true]
    );
}

#[test]
fn a_file_that_cannot_be_cached_is_reported() {
    let Some((nginx, content)) = serve("etag off; add_header Last-Modified '';") else { return };
    let place = tempfile::tempdir().unwrap();
    let cache = HttpCache::open(&place, ROOMY).unwrap();
    assert_reads(
        &folder(&nginx.url("")).with_cache(cache.clone()).open("a").unwrap(),
        &content,
        0..SIZE,
    );
    assert!(cache.take_error().unwrap().to_string().contains("/a has no strong ETag"));
}
