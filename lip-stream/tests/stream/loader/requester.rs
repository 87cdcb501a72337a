//! Loads from other threads, awaited loads, and finished loads as events.

use super::game::*;
use lip_stream::Load;
use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Wake},
    thread::{self, Thread},
};

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Polls only when it is woken.
fn block_on<F: IntoFuture>(future: F) -> F::Output {
    let (mut future, waker) =
        (pin!(future.into_future()), Arc::new(Unpark(thread::current())).into());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn another_thread_asks_for_loads_and_awaits_them() {
    let mut game = Game::with_threads();
    game.mount_units(&[unit([prop("a", &["b"])]), unit([prop("b", &[])])]);
    let requester = game.loader.requester();
    let task = thread::spawn(move || {
        block_on(async {
            (requester.load::<Prop>("a").await, requester.load::<Prop>("typo").await)
        })
    });
    while !task.is_finished() {
        game.loader.finish();
    }
    let (a, typo) = task.join().unwrap();
    assert_eq!(game.loader.get(&a.unwrap()).unwrap().label, "a");
    assert_eq!(typo.unwrap_err().name(), Some("typo"));
}

#[test]
fn an_awaited_load_ends_with_its_loader() {
    let Game { loader, .. } = Game::new();
    let requester = loader.requester();
    let before = requester.load::<Prop>("before");
    let task = thread::spawn(move || block_on(before));
    drop(loader);
    for error in [task.join().unwrap(), block_on(requester.load("after"))].map(Result::unwrap_err) {
        assert!(error.to_string().contains("its loader has been dropped"), "{error}");
    }
}

#[test]
fn each_load_that_ends_is_drained_once_unless_it_has_been_dropped() {
    let mut game = Game::new();
    game.mount_units(&[unit([prop("a", &[]), prop("b", &[]), prop("c", &[])])]);
    let [a, b, typo] = ["a", "b", "typo"].map(|name| Load::from(game.loader.load::<Prop>(name)));
    assert_eq!(game.loader.drain_finished(), []);
    game.loader.finish();
    drop(b);
    assert_eq!(game.loader.drain_finished(), [typo.clone(), a.clone()]);
    assert_eq!((a.name(), a.item(), typo.is_ready()), (Some("a"), Some(id("a")), false));
    game.loader.finish();
    assert_eq!(game.loader.drain_finished(), []);

    let _again = game.loader.load::<Prop>("a");
    game.loader.finish();
    assert_eq!(game.loader.drain_finished(), [a]);
}
