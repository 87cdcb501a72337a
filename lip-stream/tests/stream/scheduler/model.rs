//! Drives the state machine with seeded calls, and compares it with a plain list of what is owed.

use super::fixtures::*;
use lip_stream::{
    Priority, Scheduler,
    device::{Device, Fault, FaultyDevice, MemoryDevice},
    drive::{DriveModel, SimulatedDrive},
    scheduler::{Pause, Piece, Request, RequestId, SchedulerOptions, Source},
};
use std::{collections::BTreeMap, io, ops::Range, sync::Arc};

const SIZE: u64 = 60_000;
const BAD: Range<u64> = 30_000..30_001;
const PRIORITIES: [Priority; 3] = [Priority::Low, Priority::Normal, Priority::High];

/// What a request is still owed.
struct Owed {
    bytes: Range<u64>,
    next: u64,
    /// Whether all its copies are on the device with a bad byte, and near enough to read it.
    may_fail: bool,
    rejected: bool,
}

struct Model {
    scheduler: Scheduler,
    content: Arc<[u8]>,
    /// All hold `content`. The first has a bad byte.
    sources: Vec<Source>,
    owed: BTreeMap<RequestId, Owed>,
    locked: Vec<(Piece, Range<usize>)>,
    pause: Option<Pause>,
    random: Random,
}

impl Model {
    fn new(seed: u64, content: &Arc<[u8]>) -> Self {
        let (mut random, mut options) = (Random(seed), SchedulerOptions::virtual_clock());
        options.buffers = 1 + random.below(4) as usize;
        options.buffer_size = [700, 4096, 20_000, 100_000][random.below(4) as usize];
        let seek = ms([0, 1, 100][random.below(3) as usize]);
        let drive = SimulatedDrive::new(DriveModel::uniform(seek, 1e5)).unwrap();
        let memory = || MemoryDevice::new(content.clone());
        let bad =
            FaultyDevice::new(memory(), [Fault::error().at(BAD), Fault::short_read().chance(0.2)]);
        let closed: Arc<dyn Device> = Arc::new(memory());
        let sources = vec![
            Source::new(drive.place(bad).unwrap()),
            Source::new(drive.place(memory()).unwrap()),
            Source::new(memory()),
            Source::closed(move || Ok(closed.clone())),
        ];
        let (scheduler, content) = (Scheduler::with_options(options).unwrap(), content.clone());
        Self {
            scheduler,
            content,
            sources,
            owed: BTreeMap::new(),
            locked: Vec::new(),
            pause: None,
            random,
        }
    }

    fn submit(&mut self) {
        let start = self.random.below(SIZE);
        let longest = [1, 300, 5000, SIZE][self.random.below(4) as usize];
        let mut bytes = start..(start + self.random.below(longest)).min(SIZE);
        let copies: Vec<_> =
            (0..=self.random.below(3)).map(|_| self.random.below(4) as usize).collect();
        let mut request = Request::new("it", &self.sources[copies[0]], bytes.clone());
        if self.random.below(10) == 0 {
            (request, bytes) = (Request::whole("it", &self.sources[copies[0]]), 0..SIZE);
        }
        let request =
            copies[1..].iter().fold(request, |it, &copy| it.or(&self.sources[copy], bytes.start));
        let id = self.scheduler.read(request.priority(PRIORITIES[self.random.below(3) as usize]));
        let in_bad_sector = bytes.start < BAD.end + 2048 && bytes.end + 2048 > BAD.start;
        let may_fail = in_bad_sector && copies.iter().all(|&copy| copy == 0);
        self.owed.insert(id, Owed { next: bytes.start, bytes, may_fail, rejected: false });
    }

    fn poll(&mut self) {
        for (id, piece) in self.scheduler.poll() {
            let owed = self.owed.get_mut(&id).expect("nothing comes after the end or a cancel");
            let Ok(piece) = piece else {
                assert!(self.owed.remove(&id).unwrap().may_fail, "{piece:?}");
                continue;
            };
            let (total, range) = (
                owed.bytes.end - owed.bytes.start,
                owed.next as usize..owed.next as usize + piece.len(),
            );
            assert_eq!((piece.offset(), piece.total()), (owed.next - owed.bytes.start, total));
            assert_eq!(piece.is_last(), range.end as u64 == owed.bytes.end);
            assert!(piece.is_last() || total > self.scheduler.options().buffer_size as u64);
            if self.random.below(20) == 0 && !std::mem::replace(&mut owed.rejected, true) {
                piece.reject(io::Error::other("corrupt").into());
                continue;
            }
            owed.next = range.end as u64;
            if piece.is_last() {
                self.owed.remove(&id);
            }
            self.locked.push((piece, range));
        }
    }

    fn unlock(&mut self) {
        for (piece, range) in self.locked.drain(..) {
            assert!(piece[..] == self.content[range], "{piece:?}");
        }
    }

    fn step(&mut self) {
        let some = self.owed.keys().nth(self.random.below(self.owed.len() as u64 + 1) as usize);
        match (self.random.below(12), some.copied()) {
            (0..3, _) => self.submit(),
            (3, Some(id)) => assert!(self.scheduler.cancel(id) && self.owed.remove(&id).is_some()),
            (4, Some(id)) => {
                assert!(self.scheduler.set_priority(id, PRIORITIES[self.random.below(3) as usize]))
            }
            (5, _) => self.pause = (self.random.below(4) == 0).then(|| self.scheduler.pause()),
            (6 | 7, _) => self.poll(),
            (8 | 9, _) => self.unlock(),
            _ => {
                self.scheduler.advance(ms(self.random.below(400)));
                let status = self.scheduler.status();
                let has_work =
                    status.requests > 0 && status.free_buffers > 0 && self.pause.is_none();
                assert!(!has_work || status.reads_in_flight > 0, "idle with work to do");
            }
        }
    }
}

#[test]
fn every_request_gets_its_bytes_once_and_in_order_whatever_is_called() {
    let content = bytes(0..SIZE).into();
    for seed in 0..80 {
        let mut model = Model::new(seed, &content);
        (0..400).for_each(|_| model.step());
        model.pause = None;
        for _ in 0..20_000 {
            model.unlock();
            model.scheduler.run_until_idle();
            if model.owed.is_empty() {
                break;
            }
            model.poll();
        }
        let (status, buffers) = (model.scheduler.status(), model.scheduler.options().buffers);
        assert_eq!(
            (model.owed.len(), status.requests, status.free_buffers),
            (0, 0, buffers),
            "seed {seed}"
        );
    }
}
