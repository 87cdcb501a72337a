//! The loader on real threads.

use super::game::*;
use lip_stream::{Budget, Mount};
use std::{
    sync::{Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

fn tapped(tap: impl Fn() + Send + Sync + 'static) -> Game {
    let mut game = Game::with_threads();
    let archive = game.pack("a.lipa", |it| _ = add(it, "map", &unit([heavy("map", 3 << 20)])));
    let tap = move || {
        tap();
        Ok(())
    };
    game.loader.mount(Mount::from(archive).through(|device| Tapped(device, tap)));
    game
}

#[test]
fn the_games_thread_never_reads() {
    let game_thread = thread::current().id();
    let mut game = tapped(move || assert_ne!(thread::current().id(), game_thread));
    let map = game.loader.load::<Prop>("map");
    while map.is_loading() {
        game.loader.update(Duration::from_micros(200));
        thread::sleep(Duration::from_millis(1));
    }
    assert!(game.loader.get(&map) == Some(&heavy("map", 3 << 20)));
}

#[test]
fn dropping_the_loader_in_mid_read_neither_hangs_nor_leaks() {
    let ((entered, has_entered), (resume, resumed)) = (mpsc::channel(), mpsc::channel::<()>());
    let resumed = Mutex::new(resumed);
    let mut game = tapped(move || {
        _ = entered.send(());
        _ = resumed.lock().unwrap().recv();
    });
    let map = game.loader.load::<Prop>("map");
    game.loader.update(Budget::UNLIMITED);
    has_entered.recv().unwrap();
    let start = Instant::now();
    drop(game.loader);
    assert!(start.elapsed() < Duration::from_secs(10) && map.is_loading());

    // The channel closes when the last thread lets go of the device.
    drop(resume);
    let closed = has_entered.recv_timeout(Duration::from_secs(10));
    assert_eq!(closed, Err(mpsc::RecvTimeoutError::Disconnected));
}

#[test]
fn a_device_that_panics_fails_the_load() {
    let mut game = tapped(|| std::panic::resume_unwind(Box::new("on fire")));
    let map = game.loader.load::<Prop>("map");
    assert!(game.loader.wait(&map).unwrap_err().to_string().contains("on fire"));
    drop(map);
    game.assert_empties();
}

#[test]
fn handles_that_come_and_go_at_random_leave_exactly_what_they_need() {
    for (seed, mut game) in [Game::new(), Game::with_threads()].into_iter().enumerate() {
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let needs: Vec<Vec<_>> =
            (0..60).map(|_| (0..rng.usize(..3)).map(|_| rng.usize(..60)).collect()).collect();
        let make = |n: usize| Prop {
            needs: needs[n].iter().map(|n| lip::Ref::named(&n.to_string())).collect(),
            ..heavy(&n.to_string(), n * 100)
        };
        let bucket = |first| unit_with(writer().block_size(5000), (first..first + 30).map(make));
        game.mount_units(&[0, 15, 30].map(bucket));
        let mut handles = Vec::new();
        for step in 1..=1000 {
            let priorities = [lip_stream::Priority::Low, lip_stream::Priority::High];
            let (n, priority) = (rng.usize(..60), priorities[rng.usize(..2)]);
            match rng.u8(..8) {
                0 | 1 => handles.push((n, game.loader.load_with::<Prop>(&n.to_string(), priority))),
                2..5 if !handles.is_empty() => _ = handles.swap_remove(n % handles.len()),
                5 if let Some((_, handle)) = handles.first() => {
                    game.loader.set_priority(handle, priority)
                }
                6 if n < 5 => game.loader.retry(),
                _ => game.loader.scheduler().advance(FRAME * (1 - seed as u32) * 4),
            }
            game.loader.update(Budget::steps(rng.usize(..30)));
            if step % 50 == 0 {
                let mut expected: Vec<_> = handles.iter().map(|it| it.0).collect();
                for _ in 0..60 {
                    expected.extend(expected.clone().iter().flat_map(|&n| &needs[n]));
                    expected.sort_by_key(usize::to_string);
                    expected.dedup();
                }
                assert_eq!(
                    game.labels(),
                    expected.iter().map(usize::to_string).collect::<Vec<_>>()
                );
                assert!(handles.iter().all(|(_, handle)| handle.is_ready()));
            }
        }
        drop(handles);
        game.assert_empties();
    }
}
