//! Files give the same bytes with and without the system's cache.

use super::{
    assert_holds_the_huge_file, assert_reads, assert_reads_at_once, noise, write_huge_file,
};
use lip_stream::device::{Device, FileDevice};
use std::{fs, num::NonZeroU32, path::Path};
use tempfile::NamedTempFile;

fn saved(content: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

fn both_ways(path: impl AsRef<Path>) -> [FileDevice; 2] {
    [FileDevice::open(&path).unwrap(), FileDevice::open_unbuffered(&path).unwrap()]
}

#[test]
fn any_offset_length_and_address_work() {
    let content = noise(1, 3 * 4096 + 100);
    let mut memory = vec![0; 6 * 4096];
    let aligned = memory.as_ptr().align_offset(4096);
    let edges = [0, 1, 512, 4095, 4096, 4097, 8192, 3 * 4096, content.len()];
    for device in both_ways(saved(&content)) {
        for (start, end) in edges.into_iter().flat_map(|a| edges.map(|b| (a.min(b), a.max(b)))) {
            for address in [aligned, aligned + 1, aligned + 512] {
                memory.fill(0);
                device.read_exact_at(start as u64, &mut memory[address..][..end - start]).unwrap();
                let (wanted, rest) = memory[address..].split_at(end - start);
                assert!(wanted == &content[start..end] && rest[..4096].iter().all(|&it| it == 0));
            }
        }
        assert_eq!(device.read_at(3 * 4096, &mut memory[aligned..][..8192]).unwrap(), 100);
        assert_eq!(device.read_at(u64::MAX, &mut memory).unwrap(), 0);
    }
}

#[test]
fn long_unaligned_reads_work_from_many_threads() {
    let content = noise(2, 2_500_000);
    for device in both_ways(saved(&content)) {
        assert_reads(&device, &content, 7..content.len());
        assert_reads_at_once(&device, &content);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn reads_are_unbuffered_exactly_where_the_file_system_allows() {
    use std::os::unix::fs::OpenOptionsExt;
    let file = saved(b"text");
    let direct = rustix::fs::OFlags::DIRECT.bits().cast_signed();
    let allowed = fs::File::options().read(true).custom_flags(direct).open(&file).is_ok();
    let hints = |it: FileDevice| (it.is_unbuffered(), it.sector_size().get());
    let unbuffered = if allowed { (true, 4096) } else { (false, 1) };
    assert_eq!(both_ways(&file).map(hints), [(false, 1), unbuffered]);
}

#[test]
fn an_empty_file_has_no_bytes() {
    for device in both_ways(saved(b"")) {
        assert_eq!((device.size(), device.read_at(0, &mut [0; 9]).unwrap()), (0, 0));
    }
}

#[test]
fn a_file_keeps_its_size_when_it_grows_and_gives_an_error_when_it_shrinks() {
    let file = saved(b"0123");
    for device in both_ways(&file) {
        fs::write(&file, b"01234567").unwrap();
        assert_eq!(device.read_at(2, &mut [0; 9]).unwrap(), 2);
        fs::write(&file, b"0").unwrap();
        let error = device.read_exact_at(2, &mut [0; 2]).unwrap_err();
        assert_eq!(error.to_string(), "the device has no byte at offset 2");
    }
}

#[test]
fn a_file_over_4_gib_is_read_to_its_end() {
    let file = saved(b"");
    write_huge_file(file.path());
    both_ways(&file).iter().for_each(assert_holds_the_huge_file);
}

#[test]
fn an_engine_sets_the_queue_depth() {
    let device = FileDevice::open(saved(b"")).unwrap();
    assert!([NonZeroU32::MIN, FileDevice::SSD_QUEUE_DEPTH].contains(&device.queue_depth()));
    assert_eq!(device.with_queue_depth(3.try_into().unwrap()).queue_depth().get(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pipe.lip");
    rustix::fs::mkfifoat(rustix::fs::CWD, &path, rustix::fs::Mode::RWXU).unwrap();
    for result in [FileDevice::open(&path), FileDevice::open_unbuffered(&path)] {
        assert!(result.unwrap_err().to_string().ends_with("pipe.lip: not a regular file"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_opens_once_another_program_has_given_up_its_lease() {
    use std::{
        io::Read,
        process::{Command, Stdio},
    };

    let (Some(perl), folder) = (lip_testing::program("perl"), tempfile::tempdir().unwrap()) else {
        return;
    };
    let path = folder.path().join("leased");
    fs::write(&path, "bytes").unwrap();
    // 1024 is `F_SETLEASE`, and 1 is `F_WRLCK`. The signal that asks for the lease ends the program.
    let script =
        r#"open(F, "+<", $ARGV[0]); fcntl(F, 1024, 1) or die $!; syswrite(STDOUT, "."); sleep 60"#;
    let mut holder =
        Command::new(perl).args(["-e", script]).arg(&path).stdout(Stdio::piped()).spawn().unwrap();
    holder.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(FileDevice::open(&path).unwrap().size(), 5);
    holder.wait().unwrap();
}
