//! Fetches the groups of a unit that is read piece by piece.

use super::{BlockReader, BlockSource, Head, Method, StoredBlock};
use crate::{Checksums, Error, ErrorKind};
use alloc::{borrow::Cow, vec::Vec};
use core::ops::Range;
use lip_codec::Output;

#[cfg(feature = "std")]
pub(crate) trait Stream: std::io::Read + std::io::Seek + Send {}
#[cfg(feature = "std")]
impl<T: std::io::Read + std::io::Seek + Send> Stream for T {}

/// A whole unit as it is stored.
pub(crate) enum StoredUnit<'a> {
    Bytes(Cow<'a, [u8]>),
    #[cfg(feature = "std")]
    Stream(alloc::boxed::Box<dyn Stream + 'a>),
}

/// The stored blocks of one group, kept so that copying its items need not compress them again.
pub(crate) struct StoredGroup {
    pub(super) method: Method,
    pub(super) blocks: Vec<StoredBlock>,
}

impl StoredUnit<'_> {
    /// Reads and decodes `blocks`, which form one group and begin at the offset `start` in the
    /// unit.
    ///
    /// Returns the raw bytes. The stored blocks are returned too if a copy can reuse them:
    /// checksums are verified, and the unit uses one method that compresses.
    pub(crate) fn unpack(
        &mut self,
        head: &Head<'_>,
        blocks: Range<usize>,
        mut start: u64,
        reader: &mut BlockReader,
    ) -> Result<(Vec<u8>, Option<StoredGroup>), Error> {
        let size = head.blocks()[blocks.clone()].iter().map(|block| block.raw_size()).sum();
        let mut raw = Vec::new();
        raw.try_reserve_exact(size).or(Err(ErrorKind::OutOfMemory { size }))?;
        let method = head.settings().filter(|_| !head.mixes_methods()).map(|it| it.method);
        let method = method.filter(|it| !it.is_raw() && reader.checksums == Checksums::Verify);
        let mut group = method.map(|method| StoredGroup { method, blocks: Vec::new() });
        for index in blocks {
            let record = &head.blocks()[index];
            let source = match self {
                Self::Bytes(all) => {
                    BlockSource::Bytes(&all[start as usize..][..record.stored_size()])
                }
                #[cfg(feature = "std")]
                Self::Stream(stream) => {
                    stream.seek(std::io::SeekFrom::Start(start))?;
                    BlockSource::Read(&mut |bytes| stream.read_exact(bytes))
                }
            };
            Output::append(&mut raw, record.raw_size(), |output| {
                let stored = reader.read(record, index, source, Some(output))?;
                if let Some(group) = &mut group {
                    group.blocks.push((*record, (!record.is_raw()).then(|| stored.into())));
                }
                Ok::<_, Error>(())
            })?;
            start += record.stored_size() as u64;
        }
        Ok((raw, group))
    }
}
