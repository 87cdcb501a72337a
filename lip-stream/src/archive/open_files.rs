//! Keeps a few files of a folder open.

use crate::{
    device::{Device, Folder},
    limits::{MAX_OPEN_FILES, MAX_OPEN_FOLDERS},
    sync::lock,
};
use lip::{Error, ErrorKind};
use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Mutex, Weak},
};

/// The loose folders that may have files open, starting with the one that opened a file most
/// recently. This is global because the system's limit on open files is for the whole process.
static OPEN_FOLDERS: Mutex<VecDeque<Weak<OpenFiles>>> = Mutex::new(VecDeque::new());

type Recent = VecDeque<(String, Arc<dyn Device>)>;

/// Opens files as they are needed, and keeps the last few open.
pub(crate) struct OpenFiles {
    pub(crate) folder: Folder,
    /// The open files, most recently used first.
    recent: Mutex<Recent>,
    max_open: usize,
    is_loose: bool,
}

impl OpenFiles {
    pub(crate) fn new(folder: Folder, max_open: usize) -> Arc<Self> {
        Arc::new(Self { folder, recent: Mutex::default(), max_open, is_loose: false })
    }

    pub(crate) fn of_loose_folder(folder: Folder) -> Arc<Self> {
        // Most programs for Windows cannot replace a file that is open, or delete its folder.
        let max_open = if cfg!(windows) && folder.is_local { 0 } else { MAX_OPEN_FILES };
        Arc::new(Self { folder, recent: Mutex::default(), max_open, is_loose: true })
    }

    pub(crate) fn open(self: &Arc<Self>, name: &str) -> Result<Arc<dyn Device>, Error> {
        let mut recent = lock(&self.recent);
        let known = recent.iter().position(|(other, _)| other == name);
        let file = match known.and_then(|position| recent.remove(position)) {
            Some(file) => file,
            None => {
                drop(recent);
                let device = self.folder.open(name)?;
                recent = lock(&self.recent);
                (name.into(), device)
            }
        };
        let device = file.1.clone();
        recent.push_front(file);
        recent.truncate(self.max_open);
        drop(recent);
        if self.is_loose && known.is_none() {
            self.close_other_folders();
        }
        Ok(device)
    }

    pub(crate) fn if_open(&self, name: &str) -> Option<Arc<dyn Device>> {
        lock(&self.recent).iter().find(|(other, _)| other == name).map(|(_, file)| file.clone())
    }

    /// Marks this folder as the most recent. If too many folders have open files, closes those of
    /// the least recent one.
    fn close_other_folders(self: &Arc<Self>) {
        let (mut folders, this) = (lock(&OPEN_FOLDERS), Arc::downgrade(self));
        folders.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&this));
        folders.push_front(this);
        let oldest = (folders.len() > MAX_OPEN_FOLDERS).then(|| folders.pop_back()).flatten();
        drop(folders);
        if let Some(oldest) = oldest.and_then(|it| it.upgrade()) {
            lock(&oldest.recent).clear();
        }
    }

    /// Closes the file, so that the next read opens whichever file then has this name.
    pub(crate) fn close(&self, name: &str) {
        lock(&self.recent).retain(|(other, _)| other != name);
    }
}

/// The cause of a failure to open a file, for a caller that names the file itself.
pub(crate) fn without_path(error: Error) -> io::Error {
    match error.kind() {
        ErrorKind::Io(cause) => io::Error::new(cause.kind(), cause.to_string()),
        _ => io::Error::other(error),
    }
}
