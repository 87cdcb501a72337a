//! Opening and reading a file, in each system's own way.

use std::{fs::File, io, path::Path};

/// Does not wait for a writer if `path` is a pipe. That flag means nothing to a regular file.
#[cfg(unix)]
pub(super) fn open(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let flags = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
    File::options().read(true).custom_flags(flags).open(path)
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

pub(super) fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    cfg_select! {
        unix => { std::os::unix::fs::FileExt::read_at(file, buffer, offset) }
        windows => { std::os::windows::fs::FileExt::seek_read(file, buffer, offset) }
        _ => {
            use io::{Read, Seek};
            /// Keeps a seek and its read together.
            static CURSOR: std::sync::Mutex<()> = std::sync::Mutex::new(());
            let (_cursor, mut file) = (CURSOR.lock(), file);
            file.seek(io::SeekFrom::Start(offset))?;
            file.read(buffer)
        }
    }
}
