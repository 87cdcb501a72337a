//! The one call on the game's thread, which shares a budget out among the kinds of work.

use super::{Budget, Load, LoadError, Loader, budget::Meter, request::Requests};
use crate::{
    Priority::{self, High, Low, Normal},
    limits::STRICT_UPDATES,
    scheduler::Driver,
    sync::lock,
};
use std::time::Duration;

/// How long a blocking call sleeps when no worker has anything for it.
const NAP: Duration = Duration::from_millis(1);

/// With this many parts being read, the drive has work until a load list has been walked.
const FED_PARTS: usize = 8;

#[derive(Clone, Copy)]
enum Task {
    Receive,
    Review,
    Tell,
    Feed(Priority),
    Walk(Priority),
    Release,
    Tune,
    Launch(Priority),
}

/// Walks come before releases, so that an item which passes from one load to another stays. They
/// come before launches, so that a block is read once for all that is wanted of it.
const ORDER: [Task; 13] = [
    Task::Receive,
    Task::Review,
    Task::Tell,
    Task::Feed(High),
    Task::Walk(High),
    Task::Launch(High),
    Task::Feed(Normal),
    Task::Walk(Normal),
    Task::Walk(Low),
    Task::Release,
    Task::Tune,
    Task::Launch(Normal),
    Task::Launch(Low),
];

impl Loader {
    /// Does the loader's part of a frame: takes in what has arrived, follows references, unloads,
    /// and starts reads. It never reads, decompresses or waits. Returns the steps that it took.
    pub fn update(&mut self, budget: impl Into<Budget>) -> usize {
        let mut meter = Meter::start(budget.into());
        self.launch.is_blocked = false;
        // After a long flood the tasks take turns, so that the last of them finishes too.
        let takes_turns = self.behind >= STRICT_UPDATES;
        let mut first = if takes_turns { self.behind } else { 0 };
        while !meter.is_spent() {
            let done = (first..first + ORDER.len()).find_map(|turn| {
                Some((turn, self.work(ORDER[turn % ORDER.len()], &mut meter))).filter(|it| it.1 > 0)
            });
            let Some((turn, steps)) = done else {
                self.behind = 0;
                return meter.steps;
            };
            meter.steps += steps;
            first = if takes_turns { turn + 1 } else { 0 };
        }
        self.behind += 1;
        meter.steps
    }

    /// Does one piece of `task`, and returns its steps, or 0 if there is none.
    fn work(&mut self, task: Task, meter: &mut Meter) -> usize {
        match task {
            Task::Receive => {
                let message = self.inbox.get_mut().ok().and_then(|inbox| inbox.try_recv().ok());
                message.map_or(0, |message| self.receive(message))
            }
            Task::Review => self.review(),
            Task::Tell => self.tell_news(),
            Task::Feed(priority) | Task::Launch(priority) if self.walks_with_list(priority) => {
                let may_begin = self.queue.len(priority) > 1
                    && (matches!(task, Task::Launch(_)) || self.launch.out < FED_PARTS);
                self.launch(Some(priority).filter(|_| may_begin), meter)
            }
            Task::Feed(_) => 0,
            Task::Walk(priority) => self.walk(priority),
            Task::Release => self.release(),
            Task::Tune => self.tune(),
            Task::Launch(priority) => self.launch(Some(priority), meter),
        }
    }

    /// Whether the next walk has a load list. That is in the order of the disc, so all parts in the
    /// queue but the last are complete, and can give the drive work while the walk goes on.
    fn walks_with_list(&self, priority: Priority) -> bool {
        let Requests { all, walks, .. } = &self.requests;
        let first = walks[priority as usize].front().and_then(|id| all.get(id));
        first.is_some_and(|request| request.walk.has_list)
    }

    /// Whether the last update has left nothing to load, replace or unload.
    #[must_use]
    pub fn is_idle(&self) -> bool {
        let requests = &self.requests;
        let is_reading = !self.queue.is_empty() || !self.launch.is_idle() || self.looks.out > 0;
        let is_walking =
            requests.walks.iter().any(|it| !it.is_empty()) || !requests.news.is_empty();
        !is_reading && !is_walking && requests.releases.is_empty() && self.review.is_done()
    }

    /// Updates until `load` is no longer loading. For start-up, tools and tests. It does not
    /// return while the scheduler is [paused](crate::scheduler::SchedulerHandle::pause).
    ///
    /// # Errors
    /// If the load fails.
    pub fn wait(&mut self, load: &Load) -> Result<(), LoadError> {
        self.update_until(|this| !load.is_loading() || this.is_idle());
        load.error().map_or(Ok(()), Err)
    }

    /// Updates until the loader is idle.
    pub fn finish(&mut self) {
        self.update_until(Self::is_idle);
    }

    fn update_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        loop {
            self.update(Budget::UNLIMITED);
            if is_done(self) {
                return;
            }
            if self.scheduler.options().driver == Driver::VirtualClock {
                self.scheduler.run_until_idle();
                continue;
            }
            let message = lock(&self.inbox).recv_timeout(NAP);
            _ = message.map(|message| self.receive(message));
        }
    }
}
