//! Runs looks at files on a thread of their own, which starts when the first is needed.

use super::{Loader, asset::Activity, land::Message};
use crate::{
    MountId,
    mount::{Look, Seen},
    scheduler::Driver,
    sync::contain_panic,
};
use lip::{Error, ItemId};
use std::{
    io,
    sync::mpsc::{self, Sender},
    thread,
};

type Job = (Vec<Look>, Vec<ItemId>);

#[derive(Default)]
pub(super) struct Looks {
    /// The thread ends when this is dropped.
    jobs: Option<Sender<Job>>,
    /// How many have not been answered.
    pub(super) out: usize,
}

/// Runs `looks` until one finds something new.
fn run((looks, ids): Job) -> Message {
    let all = || {
        let mut all = Vec::<Seen>::new();
        for look in looks {
            if all.push_mut(look.run()?).changed {
                break;
            }
        }
        Ok(all)
    };
    let seen = contain_panic("the device", all).unwrap_or_else(|panic| Err(Error::from(panic)));
    Message::Looked(ids, seen)
}

fn start_thread(loader: Sender<Message>) -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel();
    let serve = move || jobs.into_iter().try_for_each(|job| loader.send(run(job)).ok());
    thread::Builder::new().name("lip heads".into()).spawn(serve).map(|_| sender)
}

impl Loader {
    /// Reads again the head of the file `name` in a loose folder, which has come, changed or gone.
    /// Its loaded items are replaced as the new ones arrive. An archive is left as it is.
    pub fn refresh(&mut self, mount: MountId, name: &str) {
        self.look(self.mounts.look_at_file(mount, name).into_iter().collect(), Vec::new());
    }

    /// Has `assets` wait for `looks`.
    pub(super) fn look(&mut self, looks: Vec<Look>, assets: Vec<ItemId>) {
        for &id in &assets {
            self.assets.entry(id).and_modify(|asset| {
                (asset.activity, asset.has_looked) = (Activity::Looking, true);
            });
        }
        self.looks.out += 1;
        let answer = match &self.looks.jobs {
            _ if self.scheduler.options().driver == Driver::VirtualClock => run((looks, assets)),
            Some(jobs) => {
                return jobs.send((looks, assets)).expect("it ends only after the loader");
            }
            None => match start_thread(self.sender.clone()) {
                Ok(jobs) => {
                    let jobs = self.looks.jobs.insert(jobs);
                    return jobs.send((looks, assets)).expect("it has just started");
                }
                Err(error) => Message::Looked(assets, Err(error.into())),
            },
        };
        self.sender.send(answer).expect("the loader has the inbox");
    }
}
