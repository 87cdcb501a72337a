//! The cached blocks of one file. Each block's key includes the file's version, so versions never
//! mix.

use super::{
    HttpCache,
    store::{BlockKey, Store},
};
use crate::{
    device::{
        Advice,
        http::{
            remote::{ReadTarget, RemoteFile},
            version::Version,
        },
    },
    sync::lock,
};
use std::{
    collections::HashSet,
    io,
    ops::Range,
    sync::{Arc, Mutex},
};

const BLOCK_SIZE: u64 = HttpCache::BLOCK_SIZE as u64;

/// The most blocks that one request asks for.
const MAX_RUN: u64 = 256;

/// The cache's record for one URL, which holds the version that was last seen there.
pub(in crate::device::http) struct UrlRecord {
    store: Arc<Store>,
    key: BlockKey,
}

/// The blocks of one version of a file.
pub(in crate::device::http) struct CachedFile {
    store: Arc<Store>,
    key: BlockKey,
    /// The key of the URL's record, which names this version as the current one.
    record: BlockKey,
    size: u64,
    /// The blocks that the next run needs to mount the file offline. They are not evicted while the
    /// file is open.
    pinned: Mutex<HashSet<BlockKey>>,
}

impl UrlRecord {
    pub(super) fn new(store: Arc<Store>, name: &str) -> Self {
        Self { store, key: BlockKey::ROOT.with(name.as_bytes()) }
    }

    pub(in crate::device::http) fn version(&self) -> Option<Version> {
        Version::from_bytes(self.store.get(self.key, &mut vec![0; HttpCache::BLOCK_SIZE])?)
    }

    pub(in crate::device::http) fn forget(&self) {
        self.store.remove(self.key);
    }

    /// Forgets the record, and reports that the file cannot be cached.
    pub(in crate::device::http) fn refuse(&self, cause: String) {
        self.forget();
        self.store.record_error(io::Error::other(cause));
    }

    pub(in crate::device::http) fn file(&self, version: &Version) -> CachedFile {
        let (store, key) = (self.store.clone(), self.key.with(&version.to_bytes()));
        let file = CachedFile {
            store,
            key,
            record: self.key,
            size: version.size,
            pinned: Mutex::default(),
        };
        file.pin(self.key);
        file
    }

    /// Records `version` as the one that was last seen, and caches `head`, its first block.
    pub(in crate::device::http) fn begin(&self, version: &Version, head: &[u8]) -> CachedFile {
        let file = self.file(version);
        if head.len() == file.size_of(0..1) {
            self.store.put(file.key_of(0), head);
        }
        self.store.put(self.key, &version.to_bytes());
        file
    }
}

impl CachedFile {
    fn key_of(&self, block: u64) -> BlockKey {
        self.key.with(&block.to_le_bytes())
    }

    fn size_of(&self, blocks: Range<u64>) -> usize {
        (blocks.end.saturating_mul(BLOCK_SIZE).min(self.size) - blocks.start * BLOCK_SIZE) as usize
    }

    fn blocks_of(&self, bytes: Range<u64>) -> Range<u64> {
        let end = bytes.end.min(self.size);
        if bytes.start < end { bytes.start / BLOCK_SIZE..end.div_ceil(BLOCK_SIZE) } else { 0..0 }
    }

    /// Fills `buffer`, whose range must be within the file. Missing blocks are fetched from
    /// `remote`.
    pub(in crate::device::http) fn read(
        &self,
        mut offset: u64,
        mut buffer: &mut [u8],
        remote: &RemoteFile,
    ) -> io::Result<()> {
        let mut scratch = Vec::new();
        while !buffer.is_empty() {
            let Range { start, end } = self.blocks_of(offset..offset + buffer.len() as u64);
            scratch.resize(self.size_of(start..start + 1), 0);
            let size = self.store.get(self.key_of(start), &mut scratch).map(<[u8]>::len);
            if size != Some(scratch.len()) {
                let most = end.min(start + MAX_RUN);
                let cached = (start + 1..most).find(|&block| self.store.has(self.key_of(block)));
                scratch.resize(self.size_of(start..cached.unwrap_or(most)), 0);
                self.fetch(start, &mut scratch, remote)?;
            }
            let count = io::Read::read(&mut &scratch[(offset % BLOCK_SIZE) as usize..], buffer)?;
            offset += count as u64;
            buffer = &mut buffer[count..];
        }
        Ok(())
    }

    /// Fetches whole blocks from `first` on. Each is stored as it arrives, so killing the process
    /// loses none.
    fn fetch(&self, first: u64, blocks: &mut [u8], remote: &RemoteFile) -> io::Result<()> {
        let (size, mut stored) = (blocks.len(), 0);
        let mut store = |arrived: &[u8]| {
            let complete = |it: &&[u8]| it.len() == HttpCache::BLOCK_SIZE || arrived.len() == size;
            for block in arrived[stored..].chunks(HttpCache::BLOCK_SIZE).take_while(complete) {
                self.store.put(self.key_of(first + stored as u64 / BLOCK_SIZE), block);
                stored += block.len();
            }
        };
        remote.read(ReadTarget::new(first * BLOCK_SIZE, blocks, &mut store)).inspect_err(|error| {
            // An immutable URL is never checked again, so its stale record must go now. Any other
            // is checked when it is next opened, and until then this version can be played offline.
            if error.kind() == io::ErrorKind::StaleNetworkFileHandle
                && remote.client.options.immutable
            {
                self.store.remove(self.record);
            }
        })
    }

    pub(in crate::device::http) fn advise(&self, bytes: Range<u64>, advice: Advice) {
        // The first response, which gave the size, may have been of a half-uploaded file.
        if advice == Advice::Damaged && bytes.start == 0 {
            self.store.remove(self.record);
        }
        for key in self.blocks_of(bytes).map(|block| self.key_of(block)) {
            match advice {
                Advice::Damaged => self.store.remove(key),
                Advice::Essential => self.pin(key),
            }
        }
    }

    fn pin(&self, key: BlockKey) {
        if lock(&self.pinned).insert(key) {
            self.store.pin(key);
        }
    }
}

impl Drop for CachedFile {
    fn drop(&mut self) {
        for &key in lock(&self.pinned).iter() {
            self.store.unpin(key);
        }
    }
}
