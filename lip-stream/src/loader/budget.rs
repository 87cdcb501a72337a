//! How much one update may do.

use crate::scheduler::Clock;
use std::{sync::Arc, time::Duration};

/// The clock is read once in this many steps.
const STEPS_BETWEEN_CLOCK_CHECKS: usize = 32;

/// One piece of work is limited to about this many steps.
const PIECE_STEPS: usize = 64;

/// The most work that one [`Loader::update`](crate::Loader::update) does.
///
/// A step is roughly the work of following one reference. Later releases may count steps
/// differently. A budget in steps gives the same result on every machine. For a budget in time,
/// pass a `Duration`.
///
/// An update always does at least one piece of work. Its last piece may exceed the budget by the
/// items and references of one block.
///
/// ```
/// use lip_stream::Budget;
/// use std::time::Duration;
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfBudgetExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let troll = loader.load::<Monster>("troll");
/// while troll.is_loading() {
///     loader.update(Duration::from_millis(2));
/// }
/// // With nothing left to do, an update takes no steps.
/// loader.finish();
/// assert_eq!(loader.update(Budget::steps(500)), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    steps: usize,
    time: Option<Duration>,
    moved: usize,
}

impl Budget {
    /// No limit, as for a loading screen.
    pub const UNLIMITED: Self = Self { steps: usize::MAX, time: None, moved: usize::MAX };

    /// 200 steps, and 512 KiB of items moved. This is enough to keep a DVD busy. For a faster
    /// drive, use a `Duration`.
    pub const FRAME: Self = Self { steps: 200, time: None, moved: 512 << 10 };

    /// A budget of `steps` steps, which may move as many bytes as [`FRAME`](Self::FRAME).
    #[must_use]
    pub const fn steps(steps: usize) -> Self {
        Self { steps, ..Self::FRAME }
    }

    /// Lets the storage move this many bytes, plus one item, to make room for a load.
    #[must_use]
    pub const fn moving(self, bytes: usize) -> Self {
        Self { moved: bytes, ..self }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::FRAME
    }
}

/// If neither the target nor the scheduler has a real clock, every duration is treated as
/// [`Budget::FRAME`].
impl From<Duration> for Budget {
    fn from(time: Duration) -> Self {
        Self { time: Some(time), ..Self::steps(usize::MAX) }
    }
}

/// Tracks how much of a budget one update has used.
pub(super) struct BudgetMeter {
    pub(super) steps: usize,
    max_steps: usize,
    deadline: Option<(Arc<Clock>, Duration)>,
    half_time: Duration,
    next_clock_check: usize,
    pub(super) movable_bytes: usize,
}

impl BudgetMeter {
    pub(super) fn start(budget: Budget, clock: Option<&Arc<Clock>>) -> Self {
        let is_untimed = budget.time.is_some() && clock.is_none();
        let deadline =
            |(clock, time): (&Arc<Clock>, _)| (clock.clone(), clock.now().saturating_add(time));
        Self {
            steps: 0,
            max_steps: if is_untimed { Budget::FRAME.steps } else { budget.steps.max(1) },
            deadline: clock.zip(budget.time).map(deadline),
            half_time: budget.time.unwrap_or_default() / 2,
            next_clock_check: 1,
            movable_bytes: budget.moved.max(1),
        }
    }

    /// The steps that the next piece of work may take.
    pub(super) fn next_piece_steps(&self) -> usize {
        self.max_steps.saturating_sub(self.steps).clamp(1, PIECE_STEPS)
    }

    /// Whether a long piece of work may start. It may unless work has been done already and half of
    /// a time budget is gone.
    pub(super) fn has_time_for_long_piece(&self) -> bool {
        self.steps == 0 || self.time_left().is_none_or(|left| left > self.half_time)
    }

    fn time_left(&self) -> Option<Duration> {
        self.deadline.as_ref().map(|(clock, deadline)| deadline.saturating_sub(clock.now()))
    }

    pub(super) fn is_spent(&mut self) -> bool {
        if self.steps >= self.next_clock_check {
            self.next_clock_check = self.steps + STEPS_BETWEEN_CLOCK_CHECKS;
            if self.time_left().is_some_and(|left| left.is_zero()) {
                self.max_steps = 0;
            }
        }
        self.steps >= self.max_steps
    }
}
