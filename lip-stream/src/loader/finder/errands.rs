//! Runs jobs that block on a device: on a thread that starts when the first is needed, or as the
//! scheduler's driver has it.

use super::fetched::{Fetched, Wants};
use crate::{
    loader::{Message, graph::NodeId},
    mount::{Bytes, Location, Look, Seen, Unit},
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
pub(in crate::loader) struct ErrandId(u64);

pub(super) enum Job {
    /// These are run until one finds something new.
    Looks(Vec<Look>),
    #[cfg(feature = "migrate")]
    Migration(super::migrate::Job),
}

/// What a job has come to.
pub(in crate::loader) enum Answer {
    Seen(Vec<Seen>),
    #[cfg(feature = "migrate")]
    Migrated(super::migrate::Migrated),
}

/// What two jobs have in common if one answer serves both: a version of a unit, and perhaps a part.
pub(super) type Subject = (u64, Option<usize>);

/// Who waits for an answer.
#[derive(Default)]
pub(super) struct Errand {
    subject: Option<Subject>,
    /// Each with the copy that it has failed on, if any. There are none for a refresh.
    pub(super) nodes: Vec<(NodeId, Option<Location>)>,
}

pub(super) struct Errands {
    loader: Sender<Message>,
    scheduler: SchedulerHandle,
    /// The thread ends when this is dropped.
    jobs: Option<Sender<(Reply, Job)>>,
    started: u64,
    unanswered: BTreeMap<ErrandId, Errand>,
    by_subject: BTreeMap<Subject, ErrandId>,
}

/// The way back to the loader. It answers once, also if its job is dropped.
struct Reply {
    id: ErrandId,
    loader: Option<Sender<Message>>,
}

impl Reply {
    /// Returns whether the loader is still there.
    fn send(&mut self, answer: Result<Answer, Error>) -> bool {
        self.loader.take().is_some_and(|it| it.send(Message::Answered(self.id, answer)).is_ok())
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.send(Err(io::Error::other("the job that reads its file has been dropped").into()));
    }
}

impl Job {
    /// The unit that it reads from a mount's own device, that device, and the ranges.
    fn reads(&mut self) -> Option<(&Unit, &mut Bytes, Vec<Range<u64>>)> {
        match self {
            Self::Looks(looks) => {
                let (unit, bytes) = looks.first_mut()?.archived_unit()?;
                Some((unit, bytes, vec![unit.entry.stored_head()]))
            }
            #[cfg(feature = "migrate")]
            Self::Migration(job) => {
                let ranges = job.ranges();
                Some((&job.copy.unit, &mut job.bytes, ranges))
            }
        }
    }

    /// Has the engine read the bytes that it is known to need, and then run it.
    fn give_to_engine(mut self, mut reply: Reply, scheduler: &SchedulerHandle) {
        let Some((unit, bytes, ranges)) = self.reads() else {
            return scheduler.add_errand(Box::new(move || _ = reply.send(self.run())));
        };
        let wants = Wants { name: unit.path().into(), source: bytes.source.clone(), ranges };
        let run = move |fetched: Result<Fetched, Error>| {
            reply.send(fetched.and_then(|fetched| {
                if let Some((_, bytes, _)) = self.reads() {
                    bytes.device = Arc::new(fetched);
                }
                self.run()
            }));
        };
        Fetched::default().add(wants, scheduler.clone(), Box::new(run));
    }

    fn run(self) -> Result<Answer, Error> {
        let answer = contain_panic("the device", || match self {
            Self::Looks(looks) => {
                let mut all = Vec::<Seen>::new();
                for look in looks {
                    if all.push_mut(look.run()?).changed {
                        break;
                    }
                }
                Ok(Answer::Seen(all))
            }
            #[cfg(feature = "migrate")]
            Self::Migration(job) => job.run().map(Answer::Migrated),
        });
        answer?
    }
}

fn start_thread() -> io::Result<Sender<(Reply, Job)>> {
    let (sender, jobs) = mpsc::channel::<(Reply, Job)>();
    let serve = move || {
        for (mut reply, job) in jobs {
            if !reply.send(job.run()) {
                break;
            }
        }
    };
    thread::Builder::new().name("lip heads".into()).spawn(serve).map(|_| sender)
}

impl Errands {
    pub(super) fn new(loader: Sender<Message>, scheduler: SchedulerHandle) -> Self {
        let (unanswered, by_subject) = Default::default();
        Self { loader, scheduler, jobs: None, started: 0, unanswered, by_subject }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.unanswered.is_empty()
    }

    /// Starts a job, unless one about the same subject is under way.
    pub(super) fn start(&mut self, subject: Option<Subject>, job: Job) -> (ErrandId, &mut Errand) {
        let id = subject.and_then(|it| self.by_subject.get(&it).copied()).unwrap_or_else(|| {
            self.started += 1;
            let id = ErrandId(self.started);
            if let Some(subject) = subject {
                self.by_subject.insert(subject, id);
            }
            self.dispatch(id, job);
            id
        });
        (id, self.unanswered.entry(id).or_insert_with(|| Errand { subject, nodes: Vec::new() }))
    }

    fn dispatch(&mut self, id: ErrandId, job: Job) {
        let mut reply = Reply { id, loader: Some(self.loader.clone()) };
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

    pub(super) fn end(&mut self, id: ErrandId) -> Errand {
        let errand = self.unanswered.remove(&id).unwrap_or_default();
        if let Some(subject) = &errand.subject {
            self.by_subject.remove(subject);
        }
        errand
    }
}
