//! Shares the budget of an update out among the loader's parts.
//!
//! There are four lanes of work, and those that have any get equal shares. So a large unload, mount
//! or change of priority slows other loads down, and never stops them.

use super::{
    Budget, Message,
    budget::Meter,
    context::{Afterwards, Context, ErrorLog},
    fifo::PRIORITIES,
    finder::{Finder, Reviews},
    graph::{NodeId, Spare},
    landings::Landings,
    requests::{Desk, Requests},
    transfers::{Outlook, Sink, Transfers, Woken},
};
use crate::{
    Mount, MountId,
    Priority::{self, High, Low, Normal},
    Scheduler,
    limits::STRICT_UPDATES,
    mount::Mounts,
    scheduler::Clock,
    sync::lock,
};
use lip::{MemoryClass, Storage};
use std::{
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver},
    },
    time::Duration,
};

/// With this many batches under way, the drive has work for a while.
const FED_BATCHES: usize = 64;

/// Reads begin when an update ends, and this often during a long one.
const STEPS_BETWEEN_STARTS: usize = 16 << 10;

#[derive(Clone, Copy)]
enum Lane {
    Load,
    Review,
    Reprioritise,
    Release,
}

const LANES: [Lane; 4] = [Lane::Load, Lane::Review, Lane::Reprioritise, Lane::Release];

/// The kinds of work in the lane of loads.
#[derive(Clone, Copy)]
enum Task {
    Submit,
    Receive,
    Settle,
    MakeRoom,
    Land(Priority),
    Follow(Priority),
    WalkList(Priority),
    Launch(Priority),
}

/// These only finish what other work has begun, and all priorities wait for them, so they go first.
const FOLLOW_UPS: [Task; 3] = [Task::Submit, Task::Receive, Task::Settle];

/// References and lists are followed before anything is launched, so that a block is read once for
/// all that is wanted of it.
const TASKS: [Task; 13] = [
    Task::MakeRoom,
    Task::Land(High),
    Task::Follow(High),
    Task::WalkList(High),
    Task::Launch(High),
    Task::Land(Normal),
    Task::Follow(Normal),
    Task::WalkList(Normal),
    Task::Launch(Normal),
    Task::Land(Low),
    Task::Follow(Low),
    Task::WalkList(Low),
    Task::Launch(Low),
];

/// The parts that a piece of work gets as its [`Context`].
pub(super) struct Base {
    pub(super) storage: Storage,
    pub(super) mounts: Mounts,
    pub(super) transfers: Transfers,
    pub(super) errors: ErrorLog,
    desk: Arc<Desk>,
    afterwards: Afterwards,
}

/// All parts of a loader, and whose turn it is.
pub(super) struct Parts {
    pub(super) base: Base,
    pub(super) requests: Requests,
    pub(super) finder: Finder,
    pub(super) reviews: Reviews,
    landings: Landings,
    inbox: Mutex<Receiver<Message>>,
    /// The message that a blocking call has woken up for.
    early: Mutex<Option<Message>>,
    turns: Turns,
    /// What a budget of time goes by.
    real_clock: Option<Arc<Clock>>,
}

#[derive(Default)]
struct Turns {
    /// By lane, the steps that it has had more than the lane with the fewest.
    leads: [usize; LANES.len()],
    /// The lane that has done the last piece, and pays for what the graph does about it.
    last_lane: usize,
    next_task: usize,
    /// How many updates in a row have run out of budget.
    behind: usize,
}

impl Base {
    /// Does one piece of work of about `limit` steps with the graph locked.
    pub(super) fn locked<T>(
        &mut self,
        limit: usize,
        work: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        let Self { storage, mounts, transfers, errors, desk, afterwards } = self;
        let result = {
            let graph = &mut desk.write();
            work(&mut Context { graph, mounts, transfers, storage, errors, afterwards, limit })
        };
        afterwards.run(storage);
        result
    }
}

impl Parts {
    pub(super) fn new(mut storage: Storage, scheduler: Scheduler, sink: Sink) -> Self {
        let (sender, inbox) = mpsc::channel();
        let requests = Requests::default();
        let desk = requests.desk().clone();
        let weak_desk = Arc::downgrade(&desk);
        storage.on_streamed_loss(Box::new(move |item| {
            if let Some(desk) = weak_desk.upgrade() {
                desk.write().lose(item);
            }
        }));
        let finder = Finder::new(sender.clone(), scheduler.handle());
        let real_clock = scheduler.real_clock();
        let transfers = Transfers::new(scheduler, sink, sender);
        let (mounts, errors, afterwards) = Default::default();
        Self {
            base: Base { storage, mounts, transfers, errors, desk, afterwards },
            requests,
            finder,
            reviews: Reviews::default(),
            landings: Landings::default(),
            inbox: inbox.into(),
            early: Mutex::default(),
            turns: Turns::default(),
            real_clock,
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        let Base { storage, mounts, transfers, desk, .. } = &self.base;
        let is_current = !mounts.is_installing() && mounts.languages() == storage.languages();
        let is_resting = self.finder.is_idle() && self.reviews.is_idle() && self.landings.is_idle();
        is_current
            && is_resting
            && transfers.is_idle()
            && self.requests.is_idle()
            && desk.read().is_idle()
    }

    /// Sleeps until a worker has something for the next update, or for at most `time`.
    pub(super) fn sleep(&mut self, time: Duration) {
        let mut early = lock(&self.early);
        if early.is_none() {
            *early = lock(&self.inbox).recv_timeout(time).ok();
        }
    }

    /// Has all that a mount which comes or goes may affect looked at again.
    pub(super) fn review_mount(&mut self, mount: &Mount) {
        let nodes = self.base.desk.read().end();
        if nodes > 0 {
            self.reviews.add(mount.affected(), nodes);
            self.reviews.retry(&mut self.finder);
        }
        if mount.has_lists() {
            self.requests.review_lists();
        }
    }

    pub(super) fn unmount(&mut self, id: MountId) -> Option<Mount> {
        if let Some(installed) = self.base.mounts.finish_install(id) {
            if let Some(head) = &installed.head {
                self.base.storage.add_redirects(head);
            }
            self.reviews.add(installed.affected, self.base.desk.read().end());
        }
        let mount = self.base.mounts.remove(id)?;
        self.review_mount(&mount);
        Some(mount)
    }

    /// Has the mounts follow the storage's languages.
    pub(super) fn follow_languages(&mut self) {
        let Base { storage, mounts, desk, .. } = &mut self.base;
        if mounts.languages() != storage.languages() {
            self.reviews.add(mounts.set_languages(storage.languages()), desk.read().end());
            self.reviews.retry(&mut self.finder);
        }
    }

    pub(super) fn update(&mut self, budget: Budget) -> usize {
        let mut meter = Meter::start(budget, self.real_clock.as_ref());
        self.follow_languages();
        self.base.storage.reclaim();
        self.base.transfers.begin_update();
        self.requests.collect();
        let mut next_start = STEPS_BETWEEN_STARTS;
        loop {
            if meter.is_spent() {
                self.turns.behind += 1;
                break;
            }
            let Some(steps) = self.work(&mut meter) else {
                self.base.storage.reclaim();
                self.turns = Turns::default();
                break;
            };
            meter.steps += steps;
            if meter.steps >= next_start {
                self.base.transfers.start_reads();
                next_start += STEPS_BETWEEN_STARTS;
            }
        }
        self.base.transfers.start_reads();
        meter.steps
    }

    /// Does one piece of work, of the lane that has had the least. Returns its steps.
    fn work(&mut self, meter: &mut Meter) -> Option<usize> {
        if let Some(steps) = self.feed(meter) {
            return Some(steps);
        }
        let spread = self.spread(meter.piece());
        let (lane, steps) = match spread {
            Some(steps) => (self.turns.last_lane, steps),
            None => {
                let mut lanes = [0, 1, 2, 3];
                lanes.sort_by_key(|&lane| self.turns.leads[lane]);
                lanes
                    .into_iter()
                    .find_map(|lane| Some((lane, self.work_in(LANES[lane], meter)?)))?
            }
        };
        if spread.is_none() {
            // The lanes that have had less have no work, and cannot save their turns up.
            let least = self.turns.leads[lane];
            self.turns.leads = self.turns.leads.map(|lead| lead.saturating_sub(least));
        }
        self.turns.leads[lane] += steps;
        self.turns.last_lane = lane;
        Some(steps)
    }

    /// Lets the last piece's changes spread through the graph, and on to the transfers.
    fn spread(&mut self, limit: usize) -> Option<usize> {
        self.base.locked(limit, |cx| {
            if cx.graph.is_busy() {
                Some(cx.graph.work(limit).max(1))
            } else {
                cx.repeat(|cx| self.finder.follow_demand(cx))
            }
        })
    }

    /// Keeps the drive busy with what load lists have named, whatever else there is to do.
    fn feed(&mut self, meter: &Meter) -> Option<usize> {
        let Self { base, requests, .. } = self;
        if base.transfers.under_way() >= FED_BATCHES {
            return None;
        }
        let priority = PRIORITIES.into_iter().find(|&it| requests.has_list_at(it))?;
        base.transfers.launch_next(priority, requests.growing_batch(), &mut base.storage, meter)
    }

    fn work_in(&mut self, lane: Lane, meter: &mut Meter) -> Option<usize> {
        let Self { base, requests, .. } = self;
        match lane {
            Lane::Load => self.load(meter),
            Lane::Review => self.review(meter.piece()),
            Lane::Reprioritise => {
                base.locked(meter.piece(), |cx| cx.repeat(|cx| requests.reprioritise_next(cx)))
            }
            Lane::Release => self.release(meter.piece()),
        }
    }

    /// After a long flood the tasks take turns, so that the last of them finishes too.
    fn is_flooded(&self) -> bool {
        self.turns.behind >= STRICT_UPDATES
    }

    fn load(&mut self, meter: &mut Meter) -> Option<usize> {
        self.landings.collect(&mut self.base.transfers);
        if let Some(steps) = FOLLOW_UPS.into_iter().find_map(|task| self.do_task(task, meter)) {
            return Some(steps);
        }
        let first = if self.is_flooded() { self.turns.next_task } else { 0 };
        (first..first + TASKS.len()).map(|turn| turn % TASKS.len()).find_map(|turn| {
            let steps = self.do_task(TASKS[turn], meter)?;
            self.turns.next_task = turn + 1;
            Some(steps)
        })
    }

    fn do_task(&mut self, task: Task, meter: &mut Meter) -> Option<usize> {
        let Self { base, requests, finder, .. } = self;
        let limit = meter.piece();
        match task {
            Task::Submit => base.transfers.submit_next(),
            Task::Receive => self.receive(),
            Task::Settle => self.settle(limit),
            Task::MakeRoom => {
                let moved = base.transfers.move_next(&mut base.storage, &mut meter.movable);
                moved.or_else(|| self.wake(limit))
            }
            Task::Land(priority) => self.land(priority, limit),
            Task::Follow(priority) => base.locked(limit, |cx| {
                cx.repeat(|cx| {
                    let steps = requests.start_next(cx, priority, finder);
                    steps
                        .or_else(|| cx.graph.link_next(priority))
                        .or_else(|| finder.fetch_next(cx, priority))
                })
            }),
            Task::WalkList(priority) if requests.is_walking_list(priority) => {
                base.locked(limit, |cx| cx.repeat(|cx| requests.walk_list(cx, priority, finder)))
            }
            Task::Launch(priority) => base.transfers.launch_next(
                priority,
                requests.growing_batch(),
                &mut base.storage,
                meter,
            ),
            Task::WalkList(_) => None,
        }
    }

    fn receive(&mut self) -> Option<usize> {
        let early = self.early.get_mut().ok().and_then(Option::take);
        match early.or_else(|| self.inbox.get_mut().ok()?.try_recv().ok())? {
            Message::Read(batch, news) => {
                let filled = self.base.transfers.receive(batch, news, &mut self.base.storage);
                if let Some((node, bytes)) = filled
                    && self.base.transfers.batch_of(node) == Some(batch)
                {
                    self.base.desk.write().add_filled(node, bytes);
                }
            }
            Message::Answered(errand, answer) => {
                self.base.locked(1, |cx| self.finder.receive(cx, errand, answer));
            }
        }
        Some(1)
    }

    /// Finds out what has finished loading, and tells whoever waits for it.
    fn settle(&mut self, limit: usize) -> Option<usize> {
        let Self { base, requests, finder, reviews, landings, .. } = self;
        let mut step = |cx: &mut Context<'_>| {
            if let Some(steps) = finder.follow_demand(cx).or_else(|| cx.graph.lower_status()) {
                return Some(steps);
            }
            match cx.graph.pop_settled() {
                Some((_, None)) => {}
                Some((node, _)) if cx.graph.watcher(node).is_none() => {
                    landings.stage_settled(node, cx.transfers)
                }
                Some((node, _)) => requests.settle(cx, node, finder, reviews),
                None if reviews.is_retrying() => return None,
                None => {
                    let has_resumed =
                        requests.resume_undecided(cx) || landings.resume_undecided(cx.transfers);
                    if !has_resumed {
                        return None;
                    }
                }
            }
            Some(1)
        };
        base.locked(limit, |cx| cx.repeat(&mut step))
    }

    fn land(&mut self, priority: Priority, limit: usize) -> Option<usize> {
        let Self { base, finder, reviews, landings, .. } = self;
        if !landings.has_work(priority) {
            return None;
        }
        let choosing =
            base.locked(limit, |cx| landings.choose(cx, priority, finder, reviews.is_retrying()));
        landings.commit(priority, &mut base.storage);
        let (reporting, done) = base.locked(limit, |cx| landings.report(cx, priority, finder));
        if let Some(delivery) = done {
            base.transfers.finish(delivery, &mut base.storage);
        }
        Some(choosing + reporting)
    }

    /// Sees to the batches that wait for room.
    fn wake(&mut self, limit: usize) -> Option<usize> {
        let Self { base, requests, finder, .. } = self;
        let outlook = |pool| {
            let graph = base.desk.read();
            let spare = graph.first_spare(pool).map(|(_, kind)| kind);
            Outlook { is_releasing: requests.has_dropped() || graph.is_releasing(), spare }
        };
        match base.transfers.wake_next(&mut base.storage, outlook)? {
            Woken::Steps(steps) => Some(steps),
            Woken::Evict { pool, bytes, up_to } => {
                self.evict(pool, bytes, up_to, limit).or(Some(1))
            }
            Woken::Dismissed(nodes) => {
                let mut dismiss = |cx: &mut Context<'_>, node: NodeId| match cx.graph.demand(node) {
                    Some(demand) if demand.is_needed => _ = finder.fetch(cx, node, None),
                    _ => finder.evict(cx, node),
                };
                base.locked(limit, |cx| nodes.iter().for_each(|&node| dismiss(cx, node)));
                Some(2 * nodes.len() + 1)
            }
        }
    }

    /// Unloads about `bytes` of a pool's items that no load needs. Returns the steps, if there were any.
    pub(super) fn evict(
        &mut self,
        pool: MemoryClass,
        mut bytes: usize,
        up_to: Spare,
        limit: usize,
    ) -> Option<usize> {
        let mut step = |cx: &mut Context<'_>| {
            let (node, _) =
                cx.graph.first_spare(pool).filter(|&(_, kind)| kind <= up_to && bytes > 0)?;
            bytes = bytes.saturating_sub(cx.graph.share(node)?.size as usize);
            self.finder.evict(cx, node);
            Some(3)
        };
        self.base.locked(limit, |cx| cx.repeat(&mut step))
    }

    fn review(&mut self, limit: usize) -> Option<usize> {
        let Self { base, requests, finder, reviews, .. } = self;
        let mut step = |cx: &mut Context<'_>| {
            let steps = reviews.install_next(cx, finder).or_else(|| finder.resume_next(cx));
            let steps = steps.or_else(|| requests.relist_next(cx, finder));
            let steps = steps.or_else(|| reviews.sweep_next(cx, finder));
            steps.or_else(|| {
                if cx.transfers.is_replacing() { None } else { finder.fail_next_vanished(cx) }
            })
        };
        base.locked(limit, |cx| cx.repeat(&mut step))
    }

    fn release(&mut self, limit: usize) -> Option<usize> {
        let is_urgent = self.is_flooded() || self.base.transfers.is_waiting_for_room();
        let Self { base, requests, finder, .. } = self;
        let mut step = |cx: &mut Context<'_>| {
            if let Some(item) = cx.graph.pop_to_unload() {
                cx.afterwards.unload.extend(item);
                return Some(2);
            }
            // New loads take hold first, so that an item which passes from one load to another stays.
            if !is_urgent && (requests.is_starting() || cx.graph.is_linking()) {
                return None;
            }
            let steps = finder.release_next(cx).or_else(|| cx.graph.lower_demand());
            steps.or_else(|| cx.graph.unlist_next().then_some(1)).or_else(|| requests.drop_next(cx))
        };
        base.locked(limit, |cx| cx.repeat(&mut step))
    }
}
