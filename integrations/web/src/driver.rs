//! Drives a scheduler from the browser's event loop.

use crate::{
    browser::{now, sleep},
    file::RemoteFile,
};
use lip::{Error, Storage};
use lip_stream::{
    Loader, Scheduler,
    scheduler::{Driver, EngineRead, SchedulerHandle, SchedulerOptions, Work},
};
use std::{future::poll_fn, io, time::Duration};
use wasm_bindgen_futures::spawn_local;

/// After decoding for this long, the browser gets a turn.
const SLICE: Duration = Duration::from_millis(4);

/// A loader that fetches and decodes between frames. Call its `update` in each frame.
///
/// # Errors
/// As for [`scheduler`], which is called with the loader's usual buffer sizes.
pub fn loader(storage: Storage) -> Result<Loader, Error> {
    let mut options = SchedulerOptions::engine();
    options.buffers = Loader::DEFAULT_BUFFERS;
    Ok(Loader::with_scheduler(storage, scheduler(options)?))
}

/// A scheduler that runs on the event loop until it is dropped, whatever driver `options` name.
///
/// # Errors
/// If a setting is out of range.
pub fn scheduler(mut options: SchedulerOptions) -> Result<Scheduler, Error> {
    options.driver = Driver::Engine;
    let scheduler = Scheduler::with_clock(options, now)?;
    spawn_local(drive(scheduler.handle()));
    Ok(scheduler)
}

async fn drive(scheduler: SchedulerHandle) {
    let mut busy = Duration::ZERO;
    while let Some(work) = poll_fn(|context| scheduler.poll_work(context)).await {
        match work {
            Work::Read(read) => spawn_local(fetch(read)),
            Work::Job(job) => {
                let start = now();
                job.run();
                busy += now().saturating_sub(start);
            }
        }
        if busy >= SLICE {
            busy = Duration::ZERO;
            sleep(Duration::ZERO).await;
        }
    }
}

async fn fetch(mut read: EngineRead) {
    let (offset, priority) = (read.offset(), read.priority());
    let filled = match read.file::<RemoteFile>() {
        Some(file) => file.read(offset, read.buffer(), priority).await,
        None => Err(io::Error::other("its file belongs to another engine than `lip-web`")),
    };
    let count = filled.map(|()| read.buffer().len());
    read.finish(count);
}
