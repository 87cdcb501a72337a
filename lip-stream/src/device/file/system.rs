//! Opening, reading and writing a file, in each system's own way.

use std::{fs::File, io, path::Path};

/// Keeps a seek together with its read or write.
#[cfg(not(any(unix, windows)))]
static CURSOR: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// Opens a file without waiting for a writer if `path` is a pipe.
#[cfg(unix)]
pub(super) fn open(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let flags = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
    match File::options().read(true).custom_flags(flags).open(path) {
        // Another program, such as Samba, has a lease on this regular file. A lease ends soon.
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => File::open(path),
        opened => opened,
    }
}

#[cfg(not(unix))]
pub(super) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(super) fn open_unbuffered(path: &Path) -> io::Result<File> {
    cfg_select! {
        any(target_os = "linux", target_os = "android", target_os = "freebsd") => {
            let file = open(path)?;
            rustix::fs::fcntl_setfl(&file, rustix::fs::OFlags::DIRECT)?;
            Ok(file)
        }
        target_vendor = "apple" => {
            let file = open(path)?;
            rustix::fs::fcntl_nocache(&file, true)?;
            Ok(file)
        }
        windows => {
            use std::os::windows::fs::OpenOptionsExt;
            const FILE_FLAG_NO_BUFFERING: u32 = 0x2000_0000;
            File::options().read(true).custom_flags(FILE_FLAG_NO_BUFFERING).open(path)
        }
        _ => {
            _ = path;
            Err(io::ErrorKind::Unsupported.into())
        }
    }
}

pub(in crate::device) fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    cfg_select! {
        unix => { std::os::unix::fs::FileExt::read_at(file, buffer, offset) }
        windows => { std::os::windows::fs::FileExt::seek_read(file, buffer, offset) }
        _ => {
            use io::{Read, Seek};
            let (_cursor, mut file) = (CURSOR.lock(), file);
            file.seek(io::SeekFrom::Start(offset))?;
            file.read(buffer)
        }
    }
}

/// Fills `buffer` if the system's cache has the bytes. Only Linux can read without waiting.
pub(super) fn read_cached(file: &File, offset: u64, buffer: &mut [u8]) -> bool {
    cfg_select! {
        target_os = "linux" => {
            let (wanted, flags) = (buffer.len(), rustix::io::ReadWriteFlags::NOWAIT);
            rustix::io::preadv2(file, &mut [io::IoSliceMut::new(buffer)], offset, flags) == Ok(wanted)
        }
        _ => {
            _ = (file, offset, buffer);
            false
        }
    }
}

#[cfg(feature = "http")]
pub(in crate::device) fn write_all_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    cfg_select! {
        unix => { std::os::unix::fs::FileExt::write_all_at(file, bytes, offset) }
        windows => {
            // A write to a file on a disk is complete, unless it fails.
            let count = std::os::windows::fs::FileExt::seek_write(file, bytes, offset)?;
            if count == bytes.len() { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
        }
        _ => {
            use io::{Seek, Write};
            let (_cursor, mut file) = (CURSOR.lock(), file);
            file.seek(io::SeekFrom::Start(offset))?;
            file.write_all(bytes)
        }
    }
}
