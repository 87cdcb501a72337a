//! Predicts an update through a store that patches files by chunks.

use crate::{Build, Progress, Source};
use lip::Error;
use lip_pack::__private::{Tally, segment_path};
use lip_stream::archive::ArchiveHeader;
use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};
use twox_hash::XxHash3_64;

const CHUNK: usize = StoreUpdate::CHUNK_SIZE as usize;

/// What players download and write when a store updates one build to another.
///
/// The store cuts the old files into chunks, and sends only the data that matches none of those
/// chunks. It then rewrites each changed file in full. The figures ignore any compression that the
/// store adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoreUpdate {
    /// The bytes to download, if the store finds a chunk at any offset, as Steam does.
    pub download: u64,
    /// The bytes to download, if the store finds a chunk only at a multiple of the chunk size.
    pub aligned_download: u64,
    /// The total size of the files that are changed or new.
    pub rewritten: u64,
    /// The number of files that are changed or new.
    pub changed_files: usize,
    /// The number of files in the new build. Each segment of an archive counts as a file.
    pub files: usize,
}

/// The files of a build, by their source's number and by their name in it.
fn files_of(build: &Build) -> BTreeMap<(usize, String), PathBuf> {
    let of_source = |source: &Source| -> Vec<_> {
        let contents = source.contents();
        let Some(archive) = source.archive() else {
            return contents
                .entry_names()
                .map(|name| (name.clone(), source.entry_path(name)))
                .collect();
        };
        let sizes = archive.header().segment_sizes(contents).into_iter().enumerate();
        let numbers = sizes.filter(|&(_, size)| size > 0).map(|(number, _)| number);
        numbers
            .map(|it| (ArchiveHeader::segment_name("", it), segment_path(source.path(), it)))
            .collect()
    };
    let sources = build.sources().map(of_source).enumerate();
    sources
        .flat_map(|(layer, files)| files.into_iter().map(move |(name, path)| ((layer, name), path)))
        .collect()
}

/// Calls `visit` for each chunk of the file at `path`.
fn read_chunks(path: &Path, mut visit: impl FnMut(&[u8])) -> Result<(), Error> {
    let mut read = || {
        let (file, mut chunk) = (File::open(path)?, Vec::new());
        while (&file).take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
            visit(&chunk);
            chunk.clear();
        }
        Ok(())
    };
    read().map_err(|error: io::Error| Error::from(error).in_file(path.display()))
}

impl StoreUpdate {
    /// The size of a chunk in bytes.
    pub const CHUNK_SIZE: u64 = 1 << 20;

    /// Predicts the update from `old` to `new`, by reading all files of both builds. Their sources
    /// are paired in order, whatever their names.
    ///
    /// # Errors
    /// If a file cannot be read.
    pub fn between(old: &Build, new: &Build, progress: Progress<'_>) -> Result<Self, Error> {
        let (old_files, new_files) = (files_of(old), files_of(new));
        let sizes = old_files.values().chain(new_files.values()).flat_map(|it| it.metadata());
        let tally = Tally::new(2 * sizes.map(|it| it.len()).sum::<u64>(), progress);
        // The hash and the size of each chunk of each file.
        let hash_all = |files: &BTreeMap<(usize, String), PathBuf>| {
            let hash = |(key, path): (&(usize, String), &PathBuf)| {
                let mut chunks = Vec::new();
                read_chunks(path, |chunk| {
                    chunks.push((XxHash3_64::oneshot(chunk), chunk.len() as u64));
                    tally.add(chunk.len() as u64);
                })?;
                Ok((key.clone(), chunks))
            };
            files.iter().map(hash).collect::<Result<BTreeMap<_, _>, Error>>()
        };
        let (old_chunks, new_chunks) = (hash_all(&old_files)?, hash_all(&new_files)?);
        let has_changed = |key: &(usize, String)| old_chunks.get(key) != new_chunks.get(key);
        let mut known = OldChunks::new(old_chunks.values().flatten().map(|it| it.0).collect());
        for (_, path) in old_files.iter().filter(|(key, _)| has_changed(key)) {
            read_chunks(path, |chunk| {
                known.add_movable(chunk);
                tally.add(chunk.len() as u64);
            })?;
        }
        let mut update = Self { files: new_files.len(), ..Self::default() };
        for (key, path) in new_files.iter().filter(|(key, _)| has_changed(key)) {
            let chunks = &new_chunks[key];
            let size: u64 = chunks.iter().map(|it| it.1).sum();
            let aligned: u64 =
                chunks.iter().filter(|it| !known.hashes.contains(&it.0)).map(|it| it.1).sum();
            let old_tail = old_chunks.get(key).and_then(|it| it.last()).map_or(0, |it| it.1);
            let unknown = known.unknown_bytes(path, size, old_tail % CHUNK as u64);
            update.download +=
                unknown.map_err(|it| Error::from(it).in_file(path.display()))?.min(aligned);
            update.aligned_download += aligned;
            update.rewritten += size;
            update.changed_files += 1;
            tally.add(size);
        }
        Ok(update)
    }
}

/// The chunks of the old build.
struct OldChunks {
    hashes: HashSet<u64>,
    /// The rolling hashes of the chunks that may have moved.
    rolling: HashSet<u64>,
    /// A filter on the top bits of the hashes in `rolling`, which avoids nearly every lookup there.
    prefixes: Vec<bool>,
}

const PREFIX_BITS: u32 = 18;
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// The rolling hash's factor for the byte that leaves the window.
const LEAVING: u64 = MULTIPLIER.wrapping_pow(CHUNK as u32 + 1);

fn roll(hash: u64, byte: u8) -> u64 {
    hash.wrapping_add(byte.into()).wrapping_mul(MULTIPLIER)
}

impl OldChunks {
    fn new(hashes: HashSet<u64>) -> Self {
        Self { hashes, rolling: HashSet::new(), prefixes: vec![false; 1 << PREFIX_BITS] }
    }

    fn add_movable(&mut self, chunk: &[u8]) {
        if chunk.len() == CHUNK {
            let hash = chunk.iter().copied().fold(0, roll);
            self.prefixes[(hash >> (64 - PREFIX_BITS)) as usize] = true;
            self.rolling.insert(hash);
        }
    }

    fn has(&self, bytes: &[u8]) -> bool {
        self.hashes.contains(&XxHash3_64::oneshot(bytes))
    }

    /// The first offset in `bytes` at which a whole chunk is known.
    fn find(&self, bytes: &[u8]) -> Option<usize> {
        if self.has(bytes.get(..CHUNK)?) {
            return Some(0);
        }
        let mut hash = bytes[..CHUNK].iter().copied().fold(0, roll);
        (1..).zip(bytes.iter().zip(&bytes[CHUNK..])).find_map(|(start, (&leaving, &coming))| {
            hash = roll(hash, coming).wrapping_sub(LEAVING.wrapping_mul(leaving.into()));
            let is_likely = self.prefixes[(hash >> (64 - PREFIX_BITS)) as usize]
                && self.rolling.contains(&hash);
            (is_likely && self.has(&bytes[start..start + CHUNK])).then_some(start)
        })
    }

    /// Counts the bytes of a file that no old chunk covers. `tail` is the size of the short last
    /// chunk of the file's old version.
    fn unknown_bytes(&self, path: &Path, size: u64, tail: u64) -> io::Result<u64> {
        let (mut file, mut buffer) = (File::open(path)?, Vec::new());
        let (mut start, mut unknown, mut last_known_end) = (0, 0, 0);
        while start + CHUNK as u64 <= size {
            buffer.clear();
            file.seek(SeekFrom::Start(start))?;
            if (&file).take(8 * CHUNK as u64).read_to_end(&mut buffer)? < CHUNK {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let mut done = 0;
            while let Some(offset) = self.find(&buffer[done..]) {
                unknown += start + (done + offset) as u64 - last_known_end;
                done += offset + CHUNK;
                last_known_end = start + done as u64;
            }
            start += done.max(buffer.len() + 1 - CHUNK) as u64;
        }
        let rest = size - last_known_end;
        buffer.clear();
        file.seek(SeekFrom::Start(size - tail.min(rest)))?;
        file.take(tail).read_to_end(&mut buffer)?;
        Ok(unknown + rest - if self.has(&buffer) { buffer.len() as u64 } else { 0 })
    }
}
