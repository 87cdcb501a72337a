//! Pieces, locked buffers, and the three ways in which results arrive.

use super::fixtures::*;
use lip_stream::{
    Scheduler,
    scheduler::{Request, SchedulerOptions, Source},
};
use std::{
    pin::pin,
    sync::{Arc, mpsc},
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
};

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Polls `future`, and calls `wait` whenever it is pending.
fn block_on<T>(future: impl Future<Output = T>, wait: impl Fn()) -> T {
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => wait(),
        }
    }
}

#[test]
fn a_request_larger_than_the_buffers_arrives_in_pieces_in_order() {
    for scheduler in both_drivers(1000) {
        let id = scheduler.read(Request::new("it", &Source::new(numbered(9000)), 7..3507));
        let (mut seen, mut content) = (Vec::new(), Vec::new());
        for _ in 0..2 {
            scheduler.run_until_idle();
            for (request, piece) in scheduler.poll() {
                let piece = piece.unwrap();
                assert_eq!((request, piece.request(), piece.total()), (id, id, 3500));
                seen.push((piece.offset(), piece.is_last()));
                content.extend_from_slice(&piece);
            }
        }
        assert_eq!(seen, [(0, false), (1000, false), (2000, false), (3000, true)]);
        assert_eq!(content, bytes(7..3507));
    }
}

#[test]
fn a_request_that_fits_a_buffer_is_never_cut() {
    let (scheduler, _, source) = flat();
    scheduler.read(Request::new("it", &source, 1001..1001 + (1 << 20)));
    scheduler.run_until_idle();
    assert_eq!(scheduler.poll().map(|it| it.1.unwrap().len()).collect::<Vec<_>>(), [1 << 20]);
}

#[test]
fn locked_buffers_stall_the_reads_but_not_a_blocking_one() {
    for scheduler in both_drivers(100) {
        let source = Source::new(numbered(300));
        scheduler.read(Request::whole("it", &source));
        scheduler.run_until_idle();
        let mut locked: Vec<_> = scheduler.poll().map(|it| it.1.unwrap()).collect();
        assert!(locked.iter().all(|piece| piece.as_ptr().addr() % 4096 == 0));
        assert_eq!(scheduler.read_blocking(Request::whole("toc", &source)).unwrap(), bytes(0..300));
        scheduler.run_until_idle();
        assert_eq!((locked.len(), scheduler.poll().count()), (2, 0));
        locked.pop();
        scheduler.run_until_idle();
        assert_eq!(scheduler.poll().next().unwrap().1.unwrap()[..], bytes(200..300));
        drop(scheduler);
        assert_eq!(locked[0][..], bytes(0..100));
    }
}

#[test]
fn empty_and_overlapping_requests_get_their_own_bytes() {
    for scheduler in both_drivers(4096) {
        let (source, ranges) = (Source::new(numbered(50)), [0..0, 50..50, 0..50, 10..20, 10..20]);
        let results =
            read_all(&scheduler, ranges.clone().map(|it| Request::new("it", &source, it)));
        assert_eq!(results, ranges.map(|it| Ok(bytes(it))));
        let empty = Request::whole("it", &Source::new(numbered(0)));
        assert_eq!(scheduler.read_blocking(empty).unwrap(), [0; 0]);
    }
}

#[test]
fn a_future_needs_no_runtime() {
    let [threads, simulated] = both_drivers(100);
    let request = Request::whole("it", &Source::new(numbered(1000)));
    let woken = block_on(threads.read_async(request.clone()).into_vec(), thread::park);
    let driven = block_on(simulated.read_async(request).into_vec(), || simulated.run_until_idle());
    assert_eq!([woken.unwrap(), driven.unwrap()], [bytes(0..1000), bytes(0..1000)]);
}

#[test]
fn dropping_a_future_cancels_it_and_dropping_the_scheduler_ends_it() {
    for scheduler in both_drivers(100) {
        let (request, _pause) =
            (Request::whole("it", &Source::new(numbered(9))), scheduler.pause());
        drop(scheduler.read_async(request.clone()));
        assert_eq!(scheduler.status().requests, 0);
        let future = scheduler.read_async(request.clone()).into_vec();
        let (waiter, handle) =
            (thread::spawn(|| block_on(future, thread::park)), scheduler.handle());
        drop(scheduler);
        let message = "it: the request was cancelled, or its scheduler dropped";
        assert_eq!(waiter.join().unwrap().unwrap_err().to_string(), message);
        assert_eq!(handle.read_blocking(request).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_callback_can_use_the_scheduler() {
    for scheduler in both_drivers(100) {
        let (source, handle, (sender, receiver)) =
            (Source::new(numbered(99)), scheduler.handle(), mpsc::channel());
        scheduler.read_with(Request::new("head", &source, 5..6), move |piece| {
            let piece = piece.unwrap();
            let body = Request::new("body", piece.source(), 0..piece[0].into());
            sender.send(handle.read_blocking(body).unwrap()).unwrap();
        });
        scheduler.run_until_idle();
        assert_eq!(receiver.iter().collect::<Vec<_>>(), [bytes(0..5)]);
    }
}

#[test]
fn a_callback_that_panics_is_told_and_harms_no_other() {
    for scheduler in both_drivers(100) {
        let (request, (sender, receiver)) =
            (Request::whole("it", &Source::new(numbered(900))), mpsc::channel());
        scheduler.read_with(request.clone(), move |piece| match piece {
            Ok(_) => panic!("no thanks"),
            Err(error) => sender.send(error.to_string()).unwrap(),
        });
        assert_eq!(read_all(&scheduler, [request]), [Ok(bytes(0..900))]);
        assert_eq!(receiver.iter().collect::<Vec<_>>(), ["it: the callback panicked: no thanks"]);
        assert_eq!(scheduler.status().free_buffers, 2);
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    let refusal = |change: fn(&mut SchedulerOptions)| {
        let mut options = SchedulerOptions::default();
        change(&mut options);
        Scheduler::with_options(options).unwrap_err().to_string()
    };
    assert!(refusal(|it| it.buffers = 0).contains("1 to 256 buffers and workers, not 0 and 2"));
    assert!(refusal(|it| it.buffer_size = usize::MAX).contains("1 to 1073741824 bytes"));
    assert!(refusal(|it| it.stall_limit = ms(0)).contains("`stall_limit` above zero"));
}
