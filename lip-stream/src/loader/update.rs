//! Divides the budget of an update among the loader's parts.
//!
//! Work is sorted into four lanes, and every lane that has work gets an equal share of the budget.
//! So a large unload, mount or change of priority slows other loads down, but never stops them.

use super::{
    Budget, WorkerMessage,
    budget::BudgetMeter,
    commits::Commits,
    context::{AfterUnlock, ErrorLog, UpdateContext},
    fifo::PRIORITIES,
    finder::{Finder, Rechecks},
    graph::{NodeId, SpareKind},
    requests::{Requests, SharedState},
    transfers::{PoolForecast, RoomAction, Sink, Transfers},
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

/// With this many batches in flight, the drive has enough work for a while.
const BUSY_DRIVE_BATCHES: usize = 64;

/// Queued reads are started at the end of an update, and after this many steps during a long
/// update.
const STEPS_BETWEEN_STARTS: usize = 16 << 10;

#[derive(Clone, Copy)]
enum Lane {
    Load,
    Recheck,
    Reprioritise,
    Release,
}

const LANES: [Lane; 4] = [Lane::Load, Lane::Recheck, Lane::Reprioritise, Lane::Release];

/// The kinds of work in [`Lane::Load`].
#[derive(Clone, Copy)]
enum LoadTask {
    Submit,
    Receive,
    Settle,
    MakeRoom,
    Commit(Priority),
    Follow(Priority),
    WalkList(Priority),
    StartBatch(Priority),
}

/// The tasks that run first, because they only finish work that has begun and every priority waits
/// for them.
const FOLLOW_UPS: [LoadTask; 3] = [LoadTask::Submit, LoadTask::Receive, LoadTask::Settle];

/// The other tasks, in order. References and load lists are followed before a batch is started, so
/// that each block is read once for all the items wanted from it.
const TASKS: [LoadTask; 13] = [
    LoadTask::MakeRoom,
    LoadTask::Commit(High),
    LoadTask::Follow(High),
    LoadTask::WalkList(High),
    LoadTask::StartBatch(High),
    LoadTask::Commit(Normal),
    LoadTask::Follow(Normal),
    LoadTask::WalkList(Normal),
    LoadTask::StartBatch(Normal),
    LoadTask::Commit(Low),
    LoadTask::Follow(Low),
    LoadTask::WalkList(Low),
    LoadTask::StartBatch(Low),
];

/// The parts that a piece of work gets as its [`UpdateContext`].
pub(super) struct CommonParts {
    pub(super) storage: Storage,
    pub(super) mounts: Mounts,
    pub(super) transfers: Transfers,
    pub(super) errors: ErrorLog,
    shared: Arc<SharedState>,
    after_unlock: AfterUnlock,
}

/// All parts of a loader, and the state for sharing the budget among them.
pub(super) struct LoaderState {
    pub(super) common: CommonParts,
    pub(super) requests: Requests,
    pub(super) finder: Finder,
    pub(super) rechecks: Rechecks,
    commits: Commits,
    inbox: Mutex<Receiver<WorkerMessage>>,
    /// A message that `sleep` took from the inbox. The next update handles it first.
    early_message: Mutex<Option<WorkerMessage>>,
    turns: Turns,
    /// The clock for time budgets.
    real_clock: Option<Arc<Clock>>,
}

/// Decides which lane and which task run next.
#[derive(Default)]
struct Turns {
    /// For each lane, how many more steps it has had than the lane with the fewest.
    extra_steps: [usize; LANES.len()],
    /// The lane that did the last piece of work. It is charged for propagating that work through
    /// the graph.
    last_lane: usize,
    next_task: usize,
    /// How many updates in a row have run out of budget.
    updates_out_of_budget: usize,
}

impl CommonParts {
    /// Does one piece of work of about `limit` steps with the graph locked.
    pub(super) fn locked<T>(
        &mut self,
        limit: usize,
        work: impl FnOnce(&mut UpdateContext<'_>) -> T,
    ) -> T {
        let Self { storage, mounts, transfers, errors, shared, after_unlock } = self;
        let result = {
            let graph = &mut shared.write();
            work(&mut UpdateContext {
                graph,
                mounts,
                transfers,
                storage,
                errors,
                after_unlock,
                limit,
            })
        };
        after_unlock.run(storage);
        result
    }
}

impl LoaderState {
    pub(super) fn new(mut storage: Storage, scheduler: Scheduler, sink: Sink) -> Self {
        let (sender, inbox) = mpsc::channel();
        let requests = Requests::default();
        let shared = requests.shared().clone();
        let weak_shared = Arc::downgrade(&shared);
        storage.on_streamed_loss(Box::new(move |item| {
            if let Some(shared) = weak_shared.upgrade() {
                shared.write().mark_unloaded(item);
            }
        }));
        let finder = Finder::new(sender.clone(), scheduler.handle());
        let real_clock = scheduler.real_clock();
        let transfers = Transfers::new(scheduler, sink, sender);
        let (mounts, errors, after_unlock) = Default::default();
        Self {
            common: CommonParts { storage, mounts, transfers, errors, shared, after_unlock },
            requests,
            finder,
            rechecks: Rechecks::default(),
            commits: Commits::default(),
            inbox: inbox.into(),
            early_message: Mutex::default(),
            turns: Turns::default(),
            real_clock,
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        let CommonParts { storage, mounts, transfers, shared, .. } = &self.common;
        let is_current = !mounts.is_installing() && mounts.languages() == storage.languages();
        let is_resting = self.finder.is_idle() && self.rechecks.is_idle() && self.commits.is_idle();
        is_current
            && is_resting
            && transfers.is_idle()
            && self.requests.is_idle()
            && shared.read().is_idle()
    }

    /// Sleeps until a worker sends a message, or for at most `time`.
    pub(super) fn sleep(&mut self, time: Duration) {
        let mut early_message = lock(&self.early_message);
        if early_message.is_none() {
            *early_message = lock(&self.inbox).recv_timeout(time).ok();
        }
    }

    /// Queues a recheck of everything that adding or removing `mount` may affect.
    pub(super) fn recheck_mount(&mut self, mount: &Mount) {
        let nodes = self.common.shared.read().node_id_limit();
        if nodes > 0 {
            self.rechecks.add(mount.affected(), nodes);
            self.rechecks.retry(&mut self.finder);
        }
        if mount.has_lists() {
            self.requests.recheck_lists();
        }
    }

    pub(super) fn unmount(&mut self, id: MountId) -> Option<Mount> {
        if let Some(installed) = self.common.mounts.finish_install(id) {
            if let Some(head) = &installed.head {
                self.common.storage.add_redirects(head);
            }
            self.rechecks.add(installed.affected, self.common.shared.read().node_id_limit());
        }
        let mount = self.common.mounts.remove(id)?;
        self.recheck_mount(&mount);
        Some(mount)
    }

    /// Copies the storage's languages to the mounts, and queues a recheck of the affected items.
    pub(super) fn follow_languages(&mut self) {
        let CommonParts { storage, mounts, shared, .. } = &mut self.common;
        if mounts.languages() != storage.languages() {
            self.rechecks
                .add(mounts.set_languages(storage.languages()), shared.read().node_id_limit());
            self.rechecks.retry(&mut self.finder);
        }
    }

    pub(super) fn update(&mut self, budget: Budget) -> usize {
        let mut meter = BudgetMeter::start(budget, self.real_clock.as_ref());
        self.follow_languages();
        self.common.storage.reclaim();
        self.common.transfers.begin_update();
        self.requests.collect();
        let mut next_start = STEPS_BETWEEN_STARTS;
        loop {
            if meter.is_spent() {
                self.turns.updates_out_of_budget += 1;
                break;
            }
            let Some(steps) = self.work(&mut meter) else {
                self.common.storage.reclaim();
                self.turns = Turns::default();
                break;
            };
            meter.steps += steps;
            if meter.steps >= next_start {
                self.common.transfers.start_reads();
                next_start += STEPS_BETWEEN_STARTS;
            }
        }
        self.common.transfers.start_reads();
        meter.steps
    }

    /// Does one piece of work, in the lane that has had the fewest steps.
    fn work(&mut self, meter: &mut BudgetMeter) -> Option<usize> {
        if let Some(steps) = self.keep_drive_busy(meter) {
            return Some(steps);
        }
        let propagated = self.propagate(meter.next_piece_steps());
        let (lane, steps) = match propagated {
            Some(steps) => (self.turns.last_lane, steps),
            None => {
                let mut lanes = [0, 1, 2, 3];
                lanes.sort_by_key(|&lane| self.turns.extra_steps[lane]);
                lanes
                    .into_iter()
                    .find_map(|lane| Some((lane, self.work_in(LANES[lane], meter)?)))?
            }
        };
        if propagated.is_none() {
            // Any lane that has had fewer steps has no work, and may not save up its share for
            // later.
            let least = self.turns.extra_steps[lane];
            self.turns.extra_steps =
                self.turns.extra_steps.map(|extra| extra.saturating_sub(least));
        }
        self.turns.extra_steps[lane] += steps;
        self.turns.last_lane = lane;
        Some(steps)
    }

    /// Propagates the last piece of work through the graph, and passes changes of demand to the
    /// transfers.
    fn propagate(&mut self, limit: usize) -> Option<usize> {
        self.common.locked(limit, |cx| {
            if cx.graph.is_busy() {
                Some(cx.graph.work(limit).max(1))
            } else {
                cx.repeat(|cx| self.finder.apply_demand_change(cx))
            }
        })
    }

    /// Starts a batch ahead of all other work while a load list is in use and few batches are in
    /// flight, so that the drive does not go idle.
    fn keep_drive_busy(&mut self, meter: &BudgetMeter) -> Option<usize> {
        let Self { common, requests, .. } = self;
        if common.transfers.in_flight() >= BUSY_DRIVE_BATCHES {
            return None;
        }
        let priority = PRIORITIES.into_iter().find(|&it| requests.has_list_at(it))?;
        common.transfers.start_next_batch(
            priority,
            requests.growing_batch(),
            &mut common.storage,
            meter,
        )
    }

    fn work_in(&mut self, lane: Lane, meter: &mut BudgetMeter) -> Option<usize> {
        let Self { common, requests, .. } = self;
        match lane {
            Lane::Load => self.load(meter),
            Lane::Recheck => self.recheck(meter.next_piece_steps()),
            Lane::Reprioritise => common.locked(meter.next_piece_steps(), |cx| {
                cx.repeat(|cx| requests.reprioritise_next(cx))
            }),
            Lane::Release => self.release(meter.next_piece_steps()),
        }
    }

    /// Whether many updates in a row have run out of budget. The tasks then run round-robin, so
    /// that those at the end of [`TASKS`] are not starved.
    fn is_overloaded(&self) -> bool {
        self.turns.updates_out_of_budget >= STRICT_UPDATES
    }

    fn load(&mut self, meter: &mut BudgetMeter) -> Option<usize> {
        self.commits.collect(&mut self.common.transfers);
        if let Some(steps) = FOLLOW_UPS.into_iter().find_map(|task| self.do_task(task, meter)) {
            return Some(steps);
        }
        let first = if self.is_overloaded() { self.turns.next_task } else { 0 };
        (first..first + TASKS.len()).map(|turn| turn % TASKS.len()).find_map(|turn| {
            let steps = self.do_task(TASKS[turn], meter)?;
            self.turns.next_task = turn + 1;
            Some(steps)
        })
    }

    fn do_task(&mut self, task: LoadTask, meter: &mut BudgetMeter) -> Option<usize> {
        let Self { common, requests, finder, .. } = self;
        let limit = meter.next_piece_steps();
        match task {
            LoadTask::Submit => common.transfers.submit_next(),
            LoadTask::Receive => self.receive(),
            LoadTask::Settle => self.settle(limit),
            LoadTask::MakeRoom => {
                let moved =
                    common.transfers.move_next(&mut common.storage, &mut meter.movable_bytes);
                moved.or_else(|| self.serve_waiters(limit))
            }
            LoadTask::Commit(priority) => self.commit_next(priority, limit),
            LoadTask::Follow(priority) => common.locked(limit, |cx| {
                cx.repeat(|cx| {
                    let steps = requests.start_next(cx, priority, finder);
                    steps
                        .or_else(|| cx.graph.link_next(priority))
                        .or_else(|| finder.fetch_next(cx, priority))
                })
            }),
            LoadTask::WalkList(priority) if requests.is_walking_list(priority) => {
                common.locked(limit, |cx| cx.repeat(|cx| requests.walk_list(cx, priority, finder)))
            }
            LoadTask::StartBatch(priority) => common.transfers.start_next_batch(
                priority,
                requests.growing_batch(),
                &mut common.storage,
                meter,
            ),
            LoadTask::WalkList(_) => None,
        }
    }

    fn receive(&mut self) -> Option<usize> {
        let early_message = self.early_message.get_mut().ok().and_then(Option::take);
        match early_message.or_else(|| self.inbox.get_mut().ok()?.try_recv().ok())? {
            WorkerMessage::Read(batch, event) => {
                let filled = self.common.transfers.receive(batch, event, &mut self.common.storage);
                if let Some((node, bytes)) = filled
                    && self.common.transfers.batch_of(node) == Some(batch)
                {
                    self.common.shared.write().add_filled(node, bytes);
                }
            }
            WorkerMessage::JobDone(job, output) => {
                self.common.locked(1, |cx| self.finder.receive(cx, job, output));
            }
        }
        Some(1)
    }

    /// Works out which roots have settled, and notifies the handles or replacements that wait for
    /// them.
    fn settle(&mut self, limit: usize) -> Option<usize> {
        let Self { common, requests, finder, rechecks, commits, .. } = self;
        let mut step = |cx: &mut UpdateContext<'_>| {
            if let Some(steps) = finder.apply_demand_change(cx).or_else(|| cx.graph.lower_status())
            {
                return Some(steps);
            }
            match cx.graph.pop_settled() {
                Some((_, None)) => {}
                Some((node, _)) if cx.graph.watcher(node).is_none() => {
                    commits.staging_root_settled(node, cx.transfers)
                }
                Some((node, _)) => requests.settle(cx, node, finder, rechecks),
                None if rechecks.is_retrying() => return None,
                None => {
                    let has_resumed =
                        requests.resume_undecided(cx) || commits.resume_undecided(cx.transfers);
                    if !has_resumed {
                        return None;
                    }
                }
            }
            Some(1)
        };
        common.locked(limit, |cx| cx.repeat(&mut step))
    }

    fn commit_next(&mut self, priority: Priority, limit: usize) -> Option<usize> {
        let Self { common, finder, rechecks, commits, .. } = self;
        if !commits.has_work(priority) {
            return None;
        }
        let choosing =
            common.locked(limit, |cx| commits.choose(cx, priority, finder, rechecks.is_retrying()));
        commits.commit(priority, &mut common.storage);
        let (reporting, done) = common.locked(limit, |cx| commits.report(cx, priority, finder));
        if let Some(finished) = done {
            common.transfers.release_uncommitted(finished, &mut common.storage);
        }
        Some(choosing + reporting)
    }

    /// Acts on one batch that waits for room: retries it, evicts items for it, or fails it.
    fn serve_waiters(&mut self, limit: usize) -> Option<usize> {
        let Self { common, requests, finder, .. } = self;
        let forecast = |pool| {
            let graph = common.shared.read();
            let spare = graph.first_spare(pool).map(|(_, kind)| kind);
            PoolForecast { is_releasing: requests.has_dropped() || graph.is_releasing(), spare }
        };
        match common.transfers.serve_next_waiter(&mut common.storage, forecast)? {
            RoomAction::Steps(steps) => Some(steps),
            RoomAction::Evict { pool, bytes, up_to } => {
                self.evict(pool, bytes, up_to, limit).or(Some(1))
            }
            RoomAction::Cancelled(nodes) => {
                let mut requeue_or_evict =
                    |cx: &mut UpdateContext<'_>, node: NodeId| match cx.graph.demand(node) {
                        Some(demand) if demand.is_needed => _ = finder.fetch(cx, node, None),
                        _ => finder.evict(cx, node),
                    };
                common
                    .locked(limit, |cx| nodes.iter().for_each(|&node| requeue_or_evict(cx, node)));
                Some(2 * nodes.len() + 1)
            }
        }
    }

    /// Unloads about `bytes` of spare items from a pool, of the kinds up to and including `up_to`.
    pub(super) fn evict(
        &mut self,
        pool: MemoryClass,
        mut bytes: usize,
        up_to: SpareKind,
        limit: usize,
    ) -> Option<usize> {
        let mut step = |cx: &mut UpdateContext<'_>| {
            let (node, _) =
                cx.graph.first_spare(pool).filter(|&(_, kind)| kind <= up_to && bytes > 0)?;
            bytes = bytes.saturating_sub(cx.graph.node_progress(node)?.size as usize);
            self.finder.evict(cx, node);
            Some(3)
        };
        self.common.locked(limit, |cx| cx.repeat(&mut step))
    }

    fn recheck(&mut self, limit: usize) -> Option<usize> {
        let Self { common, requests, finder, rechecks, .. } = self;
        let mut step = |cx: &mut UpdateContext<'_>| {
            let steps = rechecks.install_next(cx, finder).or_else(|| finder.resume_next(cx));
            let steps = steps.or_else(|| requests.relist_next(cx, finder));
            let steps = steps.or_else(|| rechecks.recheck_next(cx, finder));
            steps.or_else(|| {
                if cx.transfers.is_replacing() { None } else { finder.fail_next_vanished(cx) }
            })
        };
        common.locked(limit, |cx| cx.repeat(&mut step))
    }

    fn release(&mut self, limit: usize) -> Option<usize> {
        let is_urgent = self.is_overloaded() || self.common.transfers.is_waiting_for_room();
        let Self { common, requests, finder, .. } = self;
        let mut step = |cx: &mut UpdateContext<'_>| {
            if let Some(item) = cx.graph.pop_to_unload() {
                cx.after_unlock.unload.extend(item);
                return Some(2);
            }
            // New loads claim their items first, so that an item which passes from one load to
            // another stays loaded.
            if !is_urgent && (requests.is_starting() || cx.graph.is_linking()) {
                return None;
            }
            let steps = finder.release_next(cx).or_else(|| cx.graph.lower_demand());
            steps.or_else(|| cx.graph.unlist_next().then_some(1)).or_else(|| requests.drop_next(cx))
        };
        common.locked(limit, |cx| cx.repeat(&mut step))
    }
}
