//! Runs jobs that block on a device: reading a head again, and migrating items.
//!
//! The scheduler's driver decides where a job runs: on a thread that is started for the first job,
//! on the engine's workers, or at once on the virtual clock.

use super::fetched::{FetchedRanges, WantedRanges};
use crate::{
    loader::{WorkerMessage, graph::NodeId},
    mount::{ByteSource, HeadRead, HeadReadOutput, ItemCopy, MountedUnit},
    scheduler::{Driver, SchedulerHandle},
    sync::contain_panic,
};
use lip::Error;
use std::{
    collections::BTreeMap,
    io,
    ops::Range,
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    thread,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::loader) struct BlockingJobId(u64);

pub(super) enum BlockingJob {
    /// Head reads, which are run in order until one finds a change.
    ReadHeads(Vec<HeadRead>),
    #[cfg(feature = "migrate")]
    Migration(super::migrate::MigrationJob),
}

/// The result of a job that has succeeded.
pub(in crate::loader) enum JobOutput {
    HeadsRead(Vec<HeadReadOutput>),
    #[cfg(feature = "migrate")]
    Migrated(super::migrate::Migrated),
}

/// Identifies duplicate jobs: the version of a unit, and for a migration the part.
pub(super) type JobKey = (u64, Option<usize>);

/// The nodes that wait for one job.
#[derive(Default)]
pub(super) struct JobWaiters {
    key: Option<JobKey>,
    /// Each node, with the copy that it failed on, if any. A refresh has no nodes.
    pub(super) nodes: Vec<(NodeId, Option<ItemCopy>)>,
}

pub(super) struct BlockingJobs {
    loader: Sender<WorkerMessage>,
    scheduler: SchedulerHandle,
    /// The thread ends when this is dropped.
    jobs: Option<Sender<(JobReply, BlockingJob)>>,
    started: u64,
    in_flight: BTreeMap<BlockingJobId, JobWaiters>,
    by_key: BTreeMap<JobKey, BlockingJobId>,
}

/// Sends a job's result to the loader exactly once. If the job is dropped, it sends an error.
struct JobReply {
    id: BlockingJobId,
    loader: Option<Sender<WorkerMessage>>,
}

impl JobReply {
    /// Returns whether the loader is still there.
    fn send(&mut self, output: Result<JobOutput, Error>) -> bool {
        self.loader
            .take()
            .is_some_and(|it| it.send(WorkerMessage::JobDone(self.id, output)).is_ok())
    }
}

impl Drop for JobReply {
    fn drop(&mut self) {
        self.send(Err(io::Error::other("the job that reads its file has been dropped").into()));
    }
}

impl BlockingJob {
    /// The unit, device and byte ranges that the job will read, if they are known in advance.
    fn reads(&mut self) -> Option<(&MountedUnit, &mut ByteSource, Vec<Range<u64>>)> {
        match self {
            Self::ReadHeads(head_reads) => {
                let (unit, bytes) = head_reads.first_mut()?.archived_unit()?;
                Some((unit, bytes, vec![unit.entry.stored_head()]))
            }
            #[cfg(feature = "migrate")]
            Self::Migration(job) => {
                let ranges = job.ranges();
                Some((&job.copy.unit, &mut job.bytes, ranges))
            }
        }
    }

    /// Reads the job's known byte ranges through the scheduler, and then runs the job on the
    /// engine's workers.
    fn give_to_engine(mut self, mut reply: JobReply, scheduler: &SchedulerHandle) {
        let Some((unit, bytes, ranges)) = self.reads() else {
            return scheduler.add_loader_job(Box::new(move || _ = reply.send(self.run())));
        };
        let wanted =
            WantedRanges { name: unit.path().into(), source: bytes.source.clone(), ranges };
        let run = move |fetched: Result<FetchedRanges, Error>| {
            reply.send(fetched.and_then(|fetched| {
                if let Some((_, bytes, _)) = self.reads() {
                    bytes.device = Arc::new(fetched);
                }
                self.run()
            }));
        };
        FetchedRanges::default().add(wanted, scheduler.clone(), Box::new(run));
    }

    fn run(self) -> Result<JobOutput, Error> {
        let output = contain_panic("the device", || match self {
            Self::ReadHeads(head_reads) => {
                let mut all = Vec::<HeadReadOutput>::new();
                for head_read in head_reads {
                    if all.push_mut(head_read.run()?).changed {
                        break;
                    }
                }
                Ok(JobOutput::HeadsRead(all))
            }
            #[cfg(feature = "migrate")]
            Self::Migration(job) => job.run().map(JobOutput::Migrated),
        });
        output?
    }
}

fn start_thread() -> io::Result<Sender<(JobReply, BlockingJob)>> {
    let (sender, jobs) = mpsc::channel::<(JobReply, BlockingJob)>();
    let serve = move || {
        for (mut reply, job) in jobs {
            if !reply.send(job.run()) {
                break;
            }
        }
    };
    thread::Builder::new().name("lip heads".into()).spawn(serve).map(|_| sender)
}

impl BlockingJobs {
    pub(super) fn new(loader: Sender<WorkerMessage>, scheduler: SchedulerHandle) -> Self {
        let (in_flight, by_key) = Default::default();
        Self { loader, scheduler, jobs: None, started: 0, in_flight, by_key }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Starts a job, unless a job with the same key is in flight. Returns the id and waiters of
    /// whichever runs.
    pub(super) fn start(
        &mut self,
        key: Option<JobKey>,
        job: BlockingJob,
    ) -> (BlockingJobId, &mut JobWaiters) {
        let id = key.and_then(|it| self.by_key.get(&it).copied()).unwrap_or_else(|| {
            self.started += 1;
            let id = BlockingJobId(self.started);
            if let Some(key) = key {
                self.by_key.insert(key, id);
            }
            self.dispatch(id, job);
            id
        });
        (id, self.in_flight.entry(id).or_insert_with(|| JobWaiters { key, nodes: Vec::new() }))
    }

    fn dispatch(&mut self, id: BlockingJobId, job: BlockingJob) {
        let mut reply = JobReply { id, loader: Some(self.loader.clone()) };
        match self.scheduler.options().driver {
            Driver::VirtualClock => _ = reply.send(job.run()),
            Driver::Engine => job.give_to_engine(reply, &self.scheduler),
            Driver::Threads => match self.jobs.take().map_or_else(start_thread, Ok) {
                // A job that cannot be sent is dropped, and its reply says so.
                Ok(jobs) => _ = self.jobs.insert(jobs).send((reply, job)),
                Err(error) => _ = reply.send(Err(error.into())),
            },
        }
    }

    pub(super) fn end(&mut self, id: BlockingJobId) -> JobWaiters {
        let waiters = self.in_flight.remove(&id).unwrap_or_default();
        if let Some(key) = &waiters.key {
            self.by_key.remove(key);
        }
        waiters
    }
}
