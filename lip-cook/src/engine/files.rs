//! Reads the files of one folder, and caches their digests so that an unchanged file is not read
//! again.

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

/// The metadata that changes whenever a file's content does: the size, the modification and change
/// times in nanoseconds, and the inode.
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

    /// Whether any write after `time` is certain to change the stamp. A file system's clock moves
    /// in ticks, so two writes within one tick can get the same stamp.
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

/// For each file name, a stamp and the digest that the file had with that stamp.
pub(crate) type Stamps = HashMap<String, (Stamp, Digest)>;

#[derive(Default)]
struct DigestCache {
    /// The stamps from earlier cooks that this cook has not looked up yet.
    earlier: Stamps,
    current: Stamps,
    has_changed: bool,
}

/// The files of one folder. A file's name is its path within the folder, with `/` as the separator.
pub(crate) struct Files {
    folder: PathBuf,
    digests: Mutex<DigestCache>,
}

impl Files {
    pub(crate) fn new(folder: &Path, earlier: Stamps) -> Self {
        Self {
            folder: folder.into(),
            digests: Mutex::new(DigestCache { earlier, ..DigestCache::default() }),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The metadata of a regular file. Anything else is an error, since reading a device or a pipe
    /// might never end.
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
        let mut digests = self.lock();
        if let Some((name, earlier)) = digests.earlier.remove_entry(name) {
            digests.current.entry(name).or_insert(earlier);
        }
        if let Some(&(_, digest)) = digests.current.get(name).filter(|it| it.0 == stamp) {
            return Ok(digest);
        }
        drop(digests);
        let (digest, _) = Digest::of_copy(File::open(self.path(name))?, io::sink())?;
        if stamp.is_settled_at(now) {
            self.remember(name, stamp, digest);
        }
        Ok(digest)
    }

    /// Reads a file, and returns its bytes with the digest of exactly those bytes.
    pub(crate) fn read(&self, name: &str) -> io::Result<(Vec<u8>, Digest)> {
        let (now, stamp) = (SystemTime::now(), Stamp::of(&self.metadata(name)?));
        let bytes = fs::read(self.path(name))?;
        let digest = Digest::of(&bytes);
        if stamp.is_settled_at(now) {
            self.remember(name, stamp, digest);
        }
        Ok((bytes, digest))
    }

    /// Notes the digest of a file that this cook has just written.
    pub(crate) fn note_written(&self, name: &str, digest: Digest) -> io::Result<()> {
        self.metadata(name).map(|metadata| self.remember(name, Stamp::of(&metadata), digest))
    }

    fn remember(&self, name: &str, stamp: Stamp, digest: Digest) {
        let mut digests = self.lock();
        let previous = digests.current.insert(name.into(), (stamp, digest));
        if previous != Some((stamp, digest)) {
            digests.has_changed = true;
        }
    }

    /// Finds a file, and returns its name as the folder spells it.
    ///
    /// Like item names, the lookup ignores case and how accents are composed, since art from
    /// Windows or macOS often differs in those.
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

    /// Takes the stamps that this cook has used. Also returns whether any was added or changed.
    pub(crate) fn take_stamps(&self) -> (Stamps, bool) {
        let digests = std::mem::take(&mut *self.lock());
        (digests.current, digests.has_changed)
    }

    fn lock(&self) -> MutexGuard<'_, DigestCache> {
        self.digests.lock().expect("nothing panics under this lock")
    }
}
