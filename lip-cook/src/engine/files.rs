//! The files of one folder, and their digests. A file that has not been touched is not read again.

use super::digest::Digest;
use lip::ItemId;
use serde::{Deserialize, Serialize};
use std::{
    collections::HashMap,
    fs::{self, File, Metadata},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

/// What changes whenever a file's content does: its size, its times in nanoseconds, and its inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64, i64, i64, u64);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().saturating_mul(1_000_000_000);
            (seconds.saturating_add(metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self(metadata.len(), modified, changed, inode)
    }

    /// Whether a write after `time` must give another stamp. A file system's clock moves in ticks.
    fn is_settled_at(self, time: SystemTime) -> bool {
        let Self(_, _, changed, _) = self;
        let counts_seconds = changed % 1_000_000_000 == 0;
        let tick = Duration::from_millis(if counts_seconds { 2000 } else { 20 });
        changed < nanoseconds(time - tick)
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

/// The digest that each file had when it had some stamp.
pub(crate) type Stamps = HashMap<String, (Stamp, Digest)>;

#[derive(Default)]
struct Known {
    /// From earlier cooks, and not asked for yet.
    earlier: Stamps,
    current: Stamps,
    has_learnt: bool,
}

/// A file's name is its path from the folder, with `/`.
pub(crate) struct Files {
    folder: PathBuf,
    known: Mutex<Known>,
}

impl Files {
    pub(crate) fn new(folder: &Path, earlier: Stamps) -> Self {
        Self { folder: folder.into(), known: Mutex::new(Known { earlier, ..Known::default() }) }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The metadata of a regular file. A device or a pipe might never end.
    fn metadata(&self, name: &str) -> io::Result<Metadata> {
        let metadata = fs::metadata(self.path(name))?;
        if metadata.is_file() {
            Ok(metadata)
        } else {
            Err(io::Error::other("it is not a regular file"))
        }
    }

    pub(crate) fn size(&self, name: &str) -> io::Result<u64> {
        self.metadata(name).map(|it| it.len())
    }

    pub(crate) fn digest(&self, name: &str) -> io::Result<Digest> {
        let (now, stamp) = (SystemTime::now(), Stamp::of(&self.metadata(name)?));
        let mut known = self.lock();
        if let Some((name, earlier)) = known.earlier.remove_entry(name) {
            known.current.entry(name).or_insert(earlier);
        }
        if let Some(&(_, digest)) = known.current.get(name).filter(|it| it.0 == stamp) {
            return Ok(digest);
        }
        drop(known);
        let (digest, _) = Digest::of_copy(File::open(self.path(name))?, io::sink())?;
        if stamp.is_settled_at(now) {
            self.learn(name, stamp, digest);
        }
        Ok(digest)
    }

    /// The bytes of a file, and the digest of exactly those.
    pub(crate) fn read(&self, name: &str) -> io::Result<(Vec<u8>, Digest)> {
        let (now, stamp) = (SystemTime::now(), Stamp::of(&self.metadata(name)?));
        let bytes = fs::read(self.path(name))?;
        let digest = Digest::of(&bytes);
        if stamp.is_settled_at(now) {
            self.learn(name, stamp, digest);
        }
        Ok((bytes, digest))
    }

    /// Notes the digest of a file that this cook has just written.
    pub(crate) fn note_written(&self, name: &str, digest: Digest) -> io::Result<()> {
        self.metadata(name).map(|metadata| self.learn(name, Stamp::of(&metadata), digest))
    }

    fn learn(&self, name: &str, stamp: Stamp, digest: Digest) {
        let mut known = self.lock();
        known.has_learnt |=
            known.current.insert(name.into(), (stamp, digest)) != Some((stamp, digest));
    }

    /// The name that a file has in its folder. It may differ from `name` as two names of one item
    /// may, in case and in how accents are composed, as when art comes from Windows or macOS.
    pub(crate) fn find(&self, name: &str) -> Option<String> {
        if self.metadata(name).is_ok() {
            return Some(name.into());
        }
        let mut found = Vec::<String>::new();
        for part in name.split('/') {
            let (folder, hash) = (self.path(&found.join("/")), ItemId::hash_of(part));
            if folder.join(part).exists() {
                found.push(part.into());
                continue;
            }
            let names =
                fs::read_dir(folder).ok()?.filter_map(|it| it.ok()?.file_name().into_string().ok());
            found.push(names.filter(|it| ItemId::hash_of(it) == hash).min()?);
        }
        Some(found.join("/")).filter(|name| self.metadata(name).is_ok())
    }

    /// The stamps that this cook has used, and whether any is new.
    pub(crate) fn take_stamps(&self) -> (Stamps, bool) {
        let known = std::mem::take(&mut *self.lock());
        (known.current, known.has_learnt)
    }

    fn lock(&self) -> MutexGuard<'_, Known> {
        self.known.lock().expect("nothing panics under this lock")
    }
}
