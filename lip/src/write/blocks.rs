//! Keeps finished blocks until the head that goes before them is known.

use crate::{
    Error,
    format::{BlockRecord, StoredBlock},
};
use alloc::{boxed::Box, vec::Vec};
#[cfg(feature = "std")]
use {
    super::staged::TemporaryPath,
    std::io::{self, BufWriter, Seek, Write},
};

#[derive(Default)]
pub(super) struct FinishedBlocks {
    records: Vec<BlockRecord>,
    in_memory: Vec<Box<[u8]>>,
    /// If set, the temporary file holds all blocks after those in `in_memory`.
    #[cfg(feature = "std")]
    spool: Option<Spool>,
}

#[cfg(feature = "std")]
struct Spool {
    file: BufWriter<std::fs::File>,
    _name: TemporaryPath,
    /// The first write error. It is reported when the blocks are copied out.
    failure: Option<io::Error>,
}

impl FinishedBlocks {
    pub(super) fn records(&self) -> &[BlockRecord] {
        &self.records
    }

    pub(super) fn push(&mut self, (record, compressed): StoredBlock, raw: &[u8]) {
        self.records.push(record);
        let block = compressed.as_deref().unwrap_or(raw);
        #[cfg(feature = "std")]
        if let Some(spool) = &mut self.spool {
            if spool.failure.is_none() {
                spool.failure = spool.file.write_all(block).err();
            }
            return;
        }
        self.in_memory.push(block.into());
    }

    /// Writes all further blocks to a temporary file in the folder of `path`.
    #[cfg(feature = "std")]
    pub(super) fn spool_beside(&mut self, path: &std::path::Path) -> io::Result<()> {
        if self.spool.is_none() {
            let (file, name) = TemporaryPath::beside(path)?;
            self.spool = Some(Spool { file: BufWriter::new(file), _name: name, failure: None });
        }
        Ok(())
    }

    #[cfg(feature = "std")]
    pub(super) fn write_to(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.in_memory.iter().try_for_each(|block| out.write_all(block))?;
        self.spool.as_mut().map_or(Ok(()), |spool| spool.write_to(out))
    }

    /// Appends all blocks to `out`, and frees each as soon as it is copied.
    pub(super) fn append_to(self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.reserve_exact(self.in_memory.iter().map(|block| block.len()).sum());
        self.in_memory.into_iter().for_each(|block| out.extend_from_slice(&block));
        #[cfg(feature = "std")]
        if let Some(mut spool) = self.spool {
            spool.write_to(out)?;
        }
        Ok(())
    }
}

#[cfg(feature = "std")]
impl Spool {
    fn write_to(&mut self, out: &mut impl Write) -> io::Result<()> {
        if let Some(failure) = &self.failure {
            return Err(io::Error::new(
                failure.kind(),
                alloc::string::ToString::to_string(failure),
            ));
        }
        self.file.rewind()?;
        let copied = io::copy(&mut io::BufReader::with_capacity(1 << 20, self.file.get_ref()), out);
        self.file.seek(io::SeekFrom::End(0)).and(copied).map(drop)
    }
}
