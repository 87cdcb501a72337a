//! Runs jobs that block on a device, on a thread of their own. It starts when the first is needed.

use crate::{
    loader::{Message, graph::NodeId},
    mount::{Location, Look, Seen},
    sync::contain_panic,
};
use lip::Error;
use std::{
    collections::BTreeMap,
    io,
    sync::mpsc::{self, Sender},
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
    /// Whether jobs run at once, on the caller's thread.
    is_inline: bool,
    /// The thread ends when this is dropped.
    jobs: Option<Sender<(ErrandId, Job)>>,
    started: u64,
    unanswered: BTreeMap<ErrandId, Errand>,
    by_subject: BTreeMap<Subject, ErrandId>,
}

impl Job {
    fn run(self, id: ErrandId) -> Message {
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
        Message::Answered(id, answer.unwrap_or_else(|panic| Err(Error::from(panic))))
    }
}

fn start_thread(loader: Sender<Message>) -> io::Result<Sender<(ErrandId, Job)>> {
    let (sender, jobs) = mpsc::channel::<(ErrandId, Job)>();
    let serve = move || jobs.into_iter().try_for_each(|(id, job)| loader.send(job.run(id)).ok());
    thread::Builder::new().name("lip heads".into()).spawn(serve).map(|_| sender)
}

impl Errands {
    pub(super) fn new(loader: Sender<Message>, is_inline: bool) -> Self {
        let (unanswered, by_subject) = Default::default();
        Self { loader, is_inline, jobs: None, started: 0, unanswered, by_subject }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.unanswered.is_empty()
    }

    /// Starts a job, unless one about the same subject is under way.
    pub(super) fn start(&mut self, subject: Option<Subject>, job: Job) -> (ErrandId, &mut Errand) {
        let id = subject.and_then(|it| self.by_subject.get(&it).copied()).unwrap_or_else(|| {
            self.started += 1;
            let id = ErrandId(self.started);
            self.by_subject.extend(subject.map(|subject| (subject, id)));
            self.dispatch(id, job);
            id
        });
        (id, self.unanswered.entry(id).or_insert_with(|| Errand { subject, nodes: Vec::new() }))
    }

    fn dispatch(&mut self, id: ErrandId, job: Job) {
        let answer = match &self.jobs {
            _ if self.is_inline => job.run(id),
            Some(jobs) => return jobs.send((id, job)).expect("it ends only after the loader"),
            None => match start_thread(self.loader.clone()) {
                Ok(jobs) => {
                    return self.jobs.insert(jobs).send((id, job)).expect("it has just started");
                }
                Err(error) => Message::Answered(id, Err(error.into())),
            },
        };
        self.loader.send(answer).expect("the loader has the inbox");
    }

    pub(super) fn end(&mut self, id: ErrandId) -> Errand {
        let errand = self.unanswered.remove(&id).unwrap_or_default();
        errand.subject.inspect(|subject| _ = self.by_subject.remove(subject));
        errand
    }
}
