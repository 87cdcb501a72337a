//! Reads in flight, stalls, and dropping the scheduler in mid-read.

use super::fixtures::*;
use lip_stream::{
    Scheduler,
    device::Device,
    scheduler::{Request, SchedulerOptions, Source},
};
use std::{
    io,
    num::NonZeroU32,
    sync::{
        Arc, RwLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
};

/// A device whose reads wait while the test holds `gate`.
#[derive(Default)]
struct Gated {
    gate: RwLock<()>,
    entered: AtomicUsize,
}

impl Device for Gated {
    fn size(&self) -> u64 {
        100 * MB
    }

    fn read_at(&self, _: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.entered.fetch_add(1, SeqCst);
        drop(self.gate.read());
        Ok(buffer.len())
    }

    fn queue_depth(&self) -> NonZeroU32 {
        NonZeroU32::new(3).unwrap()
    }
}

fn scheduler(change: impl FnOnce(&mut SchedulerOptions)) -> Scheduler {
    let mut options = SchedulerOptions::default();
    change(&mut options);
    Scheduler::with_options(options).unwrap()
}

fn scattered(device: &Arc<Gated>, count: u64) -> impl Iterator<Item = Request> + use<> {
    let source = Source::new(device.clone());
    (0..count).map(move |at| small("it", &source, at, Default::default()))
}

#[test]
fn as_many_reads_are_in_flight_as_the_device_allows() {
    let (scheduler, device) = (scheduler(|it| it.buffers = 8), Arc::new(Gated::default()));
    let gate = device.gate.write();
    scattered(&device, 8).for_each(|it| _ = scheduler.read(it));
    eventually(|| device.entered.load(SeqCst) == 3);
    scheduler.advance(ms(20));
    assert_eq!(scheduler.status().reads_in_flight, 3);
    drop(gate);
    scheduler.run_until_idle();
    assert_eq!(scheduler.poll().count(), 8);
}

#[test]
fn the_next_read_goes_on_while_a_callback_works() {
    let (scheduler, device) = (scheduler(|it| it.buffer_size = 1000), Arc::new(Gated::default()));
    let (release, held) = mpsc::channel::<()>();
    let request = Request::new("it", &Source::new(device.clone()), 0..5000);
    scheduler.read_with(request, move |_piece| _ = held.recv());
    eventually(|| device.entered.load(SeqCst) == 2 && scheduler.status().reads_in_flight == 0);
    drop(release);
    scheduler.run_until_idle();
    assert_eq!(device.entered.load(SeqCst), 5);
}

#[test]
fn a_stalled_device_fails_its_requests_and_holds_up_no_other() {
    let (scheduler, device) =
        (scheduler(|it| it.stall_limit = ms(100)), Arc::new(Gated::default()));
    let gate = device.gate.write();
    let requests: Vec<_> = scattered(&device, 50).collect();
    let healthy = Request::whole("healthy", &Source::new(numbered(10)));
    let mut results = read_all(&scheduler, requests.iter().cloned().chain([healthy]));
    assert_eq!(results.pop(), Some(Ok(bytes(0..10))));
    let refusal = Err("it: 8 earlier reads of its drive have not returned".into());
    assert_eq!((results.iter().filter(|it| it.is_err()).count(), &results[49]), (50, &refusal));
    assert!(device.entered.load(SeqCst) <= 10, "stalled threads are bounded");

    drop(gate);
    eventually(|| scheduler.read_blocking(requests[0].clone()).is_ok());
    drop((scheduler, requests));
    eventually(|| Arc::strong_count(&device) == 1);
}

#[test]
fn dropping_it_in_mid_read_neither_hangs_nor_leaks() {
    let (scheduler, device) = (Scheduler::new().unwrap(), Arc::new(Gated::default()));
    let (gate, captured) = (device.gate.write(), Arc::new(()));
    for request in scattered(&device, 10) {
        let held = (captured.clone(), scheduler.handle());
        scheduler.read_with(request, move |_| unreachable!("{held:?}"));
    }
    eventually(|| device.entered.load(SeqCst) == 2);
    drop(scheduler);
    assert_eq!(Arc::strong_count(&captured), 1);
    drop(gate);
    eventually(|| Arc::strong_count(&device) == 1);
}

#[test]
fn many_threads_can_ask_at_once() {
    let ([scheduler, _], source) = (both_drivers(700), Source::new(numbered(20_000)));
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let (scheduler, source, mut random) = (&scheduler, &source, Random(seed));
            scope.spawn(move || {
                for _ in 0..200 {
                    let start = random.below(10_000);
                    let range = start..start + random.below(3000);
                    let (request, (sender, receiver)) =
                        (Request::new("it", source, range.clone()), mpsc::channel());
                    scheduler.cancel(scheduler.read_with(request.clone(), drop));
                    scheduler
                        .read_with(request, move |it| sender.send(it.unwrap().to_vec()).unwrap());
                    assert!(receiver.iter().flatten().eq(bytes(range)));
                }
            });
        }
    });
    scheduler.run_until_idle();
    assert_eq!(scheduler.status().free_buffers, 2);
}
