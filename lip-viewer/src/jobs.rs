//! Background jobs, which keep slow work off the UI thread.

use crate::Failure;
use egui::Context;
use std::{
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc,
    },
    time::{Duration, Instant},
};
use thread_priority::ThreadPriority;

/// Starts jobs, and tracks which are running. All clones share the same list.
#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Registry>);

#[derive(Default)]
struct Registry {
    window: OnceLock<Context>,
    running: Mutex<Vec<Arc<Progress>>>,
}

/// The state that a running job shares with the UI: its progress, and whether it is cancelled.
pub(crate) struct Progress {
    pub(crate) label: String,
    pub(crate) started: Instant,
    /// The fraction that is done, as the bits of an `f64`. It is NaN until the job reports any
    /// progress.
    share: AtomicU64,
    is_cancelled: AtomicBool,
}

/// A job that has been started. Dropping it cancels the job.
pub(crate) struct Task<V> {
    result: mpsc::Receiver<Result<V, Failure>>,
    progress: Arc<Progress>,
}

/// A cached value that a job computes from an input, and computes again when the input changes.
///
/// Only one job runs at a time, however fast the input changes. The old value stays available until
/// the new one arrives.
pub(crate) struct Derived<I: Send + 'static, V: Send + 'static> {
    done: Option<(I, Result<V, Failure>)>,
    running: Option<(I, Task<V>)>,
    /// The input that was last asked for.
    wanted: Option<I>,
}

/// An `Arc` that compares by pointer, so that a large value is cheap to compare as part of an
/// input.
#[derive(Default)]
pub(crate) struct Shared<T: ?Sized>(pub(crate) Arc<T>);

impl Jobs {
    /// Makes every job request a repaint of `window` when it ends.
    pub(crate) fn repaint_when_done(&self, window: &Context) {
        self.0.window.get_or_init(|| window.clone());
    }

    /// The running jobs, oldest first.
    pub(crate) fn running(&self) -> MutexGuard<'_, Vec<Arc<Progress>>> {
        self.0.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn start<V: Send + 'static>(
        &self,
        label: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<V, Failure> + Send + 'static,
    ) -> Task<V> {
        let progress = Arc::new(Progress {
            label: label.into(),
            started: Instant::now(),
            share: f64::NAN.to_bits().into(),
            is_cancelled: false.into(),
        });
        self.running().push(progress.clone());
        let (sender, result) = mpsc::sync_channel(1);
        let (jobs, own) = (self.clone(), progress.clone());
        spawn(move || {
            // Catch panics, so that a bug in a decoder does not lose the user's edits.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&own)));
            let failed = |_| Err(format!("{} has met a fault in the viewer", own.label).into());
            // Sending fails if the task has been dropped, and then nobody needs the result.
            _ = sender.send(outcome.unwrap_or_else(failed));
            jobs.running().retain(|other| !Arc::ptr_eq(other, &own));
            if let Some(window) = jobs.0.window.get() {
                window.request_repaint();
            }
        });
        Task { result, progress }
    }
}

impl Progress {
    pub(crate) fn share(&self) -> Option<f64> {
        Some(f64::from_bits(self.share.load(Relaxed))).filter(|share| !share.is_nan())
    }

    pub(crate) fn set(&self, share: f64) {
        self.share.store(share.to_bits(), Relaxed);
    }

    /// Fails if the job has been cancelled.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        if self.is_cancelled.load(Relaxed) { Err("cancelled".into()) } else { Ok(()) }
    }

    /// Says that `done` of `total` steps are done, and [checks](Self::check) whether to go on.
    pub(crate) fn step(&self, done: usize, total: usize) -> Result<(), Failure> {
        self.set(done as f64 / total.max(1) as f64);
        self.check()
    }
}

impl<V> Task<V> {
    /// Takes the job's result, if the job has ended.
    pub(crate) fn finished(&self) -> Option<Result<V, Failure>> {
        self.result.try_recv().ok()
    }

    fn cancel(&self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }
}

impl<V> Drop for Task<V> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<I: Clone + PartialEq + Send + 'static, V: Send + 'static> Derived<I, V> {
    /// Requests the value for `input`. Returns whether a new result has arrived, which may be for
    /// an earlier input.
    pub(crate) fn update(
        &mut self,
        jobs: &Jobs,
        label: &str,
        input: I,
        work: fn(&I, &Progress) -> Result<V, Failure>,
    ) -> bool {
        let has_arrived = self.wait(Duration::ZERO);
        self.wanted = Some(input.clone());
        match &self.running {
            Some((running, task)) if *running != input => task.cancel(),
            None if !self.is_current() => {
                let own = input.clone();
                let task = jobs.start(label, move |progress| work(&own, progress));
                self.running = Some((input, task));
            }
            _ => {}
        }
        has_arrived
    }

    /// Waits up to `timeout` for the running job to end. Returns whether a new result has arrived.
    pub(crate) fn wait(&mut self, timeout: Duration) -> bool {
        let result = self.running.as_ref().and_then(|it| it.1.result.recv_timeout(timeout).ok());
        let Some(result) = result else { return false };
        let Some((input, task)) = self.running.take() else { return false };
        if result.is_err() && task.progress.check().is_err() {
            discard(input);
            return false;
        }
        if let Some(old) = self.done.replace((input, result)) {
            discard(old);
        }
        true
    }

    /// The input of the latest result.
    pub(crate) fn input(&self) -> Option<&I> {
        self.done.as_ref().map(|(input, _)| input)
    }

    /// The latest value, which may be that of an earlier input.
    pub(crate) fn value(&self) -> Option<&V> {
        self.done.as_ref()?.1.as_ref().ok()
    }

    /// The error of the job for the latest input, if it has failed.
    pub(crate) fn error(&self) -> Option<&Failure> {
        self.done.as_ref().filter(|_| self.is_current())?.1.as_ref().err()
    }

    /// Whether the latest result is that of the latest input.
    pub(crate) fn is_current(&self) -> bool {
        self.wanted.is_some() && self.input() == self.wanted.as_ref()
    }
}

impl<I: Send + 'static, V: Send + 'static> Default for Derived<I, V> {
    fn default() -> Self {
        Self { done: None, running: None, wanted: None }
    }
}

impl<I: Send + 'static, V: Send + 'static> Drop for Derived<I, V> {
    fn drop(&mut self) {
        if let Some(wanted) = self.wanted.take() {
            let running = self.running.take();
            if let Some((_, task)) = &running {
                task.cancel();
            }
            discard((wanted, running, self.done.take()));
        }
    }
}

/// Drops `value` on another thread. Freeing the tables of a large build takes longer than a frame.
pub(crate) fn discard(value: impl Send + 'static) {
    spawn(move || drop(value));
}

/// Runs `work` on a new thread. A helper thread spawns it, since mapping a stack would block the
/// caller while any job is mapping or freeing memory.
fn spawn(work: impl FnOnce() + Send + 'static) {
    type Work = Box<dyn FnOnce() + Send>;
    static STARTER: LazyLock<mpsc::Sender<Work>> = LazyLock::new(|| {
        let (sender, receiver) = mpsc::channel::<Work>();
        std::thread::spawn(move || {
            lower_thread_priority();
            for work in receiver {
                std::thread::spawn(move || {
                    lower_thread_priority();
                    work();
                });
            }
        });
        sender
    });
    STARTER.send(Box::new(work)).expect("the system can start threads");
}

/// Lowers this thread's priority, if the system allows that, so that the UI thread runs first when
/// all cores are busy.
pub(crate) fn lower_thread_priority() {
    /// A priority from 0 to 99, where 50 is normal. At 35, a job's time slice can still delay a
    /// frame by 11 ms.
    const BELOW_NORMAL: u8 = 20;
    if let Ok(priority) = BELOW_NORMAL.try_into() {
        _ = ThreadPriority::Crossplatform(priority).set_for_current();
    }
}

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self(value.into())
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
