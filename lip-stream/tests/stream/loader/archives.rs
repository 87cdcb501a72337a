//! Archives as they are read: segments, copies, great sizes and damage.

use super::game::*;
use lip::ErrorKind;
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive, Mount, Priority,
    archive::{ArchiveHeader, Contents, Run},
    device::{Device, Fault, FaultyDevice, MemoryDevice},
    limits::MAX_CONTENTS_SIZE,
};
use std::{
    fs, io,
    sync::{Arc, mpsc},
    time::Duration,
};

fn segmented(game: &Game, segment_size: u64) -> ArchiveWriter {
    let mut options = ArchiveOptions::default();
    options.segment_size = segment_size;
    ArchiveWriter::create(game.path("game.lipa"), options).unwrap()
}

#[test]
fn an_archive_over_4_gib_works_in_one_file_and_in_segments() {
    for (segment_size, segments) in [(8 << 30, 1), (2 << 30, 3)] {
        let mut game = Game::new();
        let mut archive = segmented(&game, segment_size);
        archive.skip_to((4 << 30) - 100_000).unwrap();
        add(&mut archive, "across.lip", &unit([heavy("across", 300_000)]));
        add(&mut archive, "past.lip", &unit([prop("past", &["across"])]));
        assert_eq!(archive.finish().unwrap().0.segments().count(), segments);
        game.mount(Mount::open(game.path("game.lipa")).unwrap());
        let _past = game.loader.load::<Prop>("past");
        assert_eq!(game.labels(), ["across", "past"]);
    }
}

#[test]
fn opening_takes_one_read_for_the_header_and_one_for_the_contents() {
    let game = Game::new();
    game.pack("game.lipa", |archive| _ = add(archive, "tree", &unit([prop("tree", &[])])));
    let bytes = MemoryDevice::new(fs::read(game.path("game.lipa")).unwrap());
    let device = Arc::new(FaultyDevice::new(bytes, [Fault::stall(Duration::ZERO)]));
    Archive::from_device("game.lipa", device.clone()).unwrap();
    assert_eq!(device.strikes(), 2);
}

#[test]
fn the_nearest_copy_of_an_entry_is_read() {
    let mut game = Game::new();
    let archive = game.pack("game.lipa", |archive| {
        for place in ["west", "east"] {
            add(archive, place, &unit([prop(place, &["tree"])]));
            add(archive, "tree", &unit([prop("tree", &[])]));
            archive.skip_to(archive.position() + (100 << 20)).unwrap();
        }
    });
    assert_eq!(archive.contents().units[1].copies, [4096, (100 << 20) + 8192]);
    game.mount(archive);
    for place in ["east", "west"] {
        let load = game.loader.load::<Prop>(place);
        game.play(&load);
        assert_eq!(game.drive.take_stats().seeks, 1);
        drop(load);
        game.assert_empties();
    }
}

#[test]
fn a_segment_that_is_missing_or_short_is_named_and_a_smaller_archive_leaves_none_over() {
    let game = Game::new();
    let write = |size| {
        let mut archive = segmented(&game, 4096);
        add(&mut archive, "map.lip", &unit([heavy("map", size)]));
        archive.finish().unwrap().0.segments().count()
    };
    assert!(write(30_000) > 8);
    assert_eq!(write(5000), fs::read_dir(game.folder.path()).unwrap().count());
    let open = || Archive::open(game.path("game.lipa")).unwrap_err();
    fs::write(game.path("game.lipa.1"), b"short").unwrap();
    assert!(matches!(open().kind(), ErrorKind::Truncated { expected: 4096, found: 5 }));
    fs::remove_file(game.path("game.lipa.1")).unwrap();
    assert!(open().file().unwrap().ends_with("game.lipa.1"));
}

fn small(game: &Game) -> (Archive, Vec<u8>) {
    let archive = game.pack("game.lipa", |archive| {
        let unit = add(archive, "a.lip", &unit([prop("a", &[])]));
        add_list(archive, "a", &["a"], &[unit]);
        archive.add_file("raw", &b"raw"[..]).unwrap();
    });
    (archive, fs::read(game.path("game.lipa")).unwrap())
}

fn open(bytes: Vec<u8>) -> Result<Archive, lip::Error> {
    Archive::from_device("memory", MemoryDevice::new(bytes))
}

#[test]
fn any_damage_to_the_header_or_the_contents_is_refused() {
    let (archive, bytes) = small(&Game::new());
    assert_eq!(open(bytes.clone()).unwrap().contents().lists, archive.contents().lists);
    let contents = archive.header().contents().start as usize..bytes.len();
    for index in (0..ArchiveHeader::SIZE).chain(contents) {
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x10;
        assert_eq!(open(damaged).unwrap_err().file(), Some("memory"), "byte {index}");
        assert!(open(bytes[..index].into()).is_err());
    }
    assert!(matches!(open(unit([])).unwrap_err().kind(), ErrorKind::NotAnArchive));
}

#[test]
fn contents_that_contradict_themselves_are_refused() {
    let (archive, bytes) = small(&Game::new());
    let forgeries: [fn(&mut Contents); 7] = [
        |it| it.units[0].copies.clear(),
        |it| it.units[0].copies.push(2048),
        |it| it.files[0].copies[0] = u64::MAX - 1,
        |it| it.files[0].size = 1 << 40,
        |it| it.lists[0].runs[0].unit = 1,
        |it| it.lists[0].runs[0].items.end = u32::MAX,
        |it| it.lists[0].runs.push(Run { unit: 0, items: 0..1 }),
    ];
    for forge in forgeries {
        let (mut contents, start) = (archive.contents().clone(), archive.header().contents().start);
        forge(&mut contents);
        let mut forged = [&bytes[..start as usize], &contents.to_bytes().unwrap()].concat();
        let header = ArchiveHeader::new(2048, 1 << 20, start..forged.len() as u64).unwrap();
        forged[..ArchiveHeader::SIZE].copy_from_slice(&header.to_bytes());
        assert!(matches!(open(forged).unwrap_err().kind(), ErrorKind::MalformedContents { .. }));
    }
}

#[test]
fn an_archive_of_a_later_version_asks_for_a_newer_release() {
    let (_, mut bytes) = small(&Game::new());
    bytes[8] = 3;
    let error = open(bytes).unwrap_err().to_string();
    assert!(error.contains("version 3") && error.contains("newer release"), "{error}");
}

#[test]
fn huge_contents_are_refused_before_they_are_read() {
    /// A header, and then zeros, of which only a few may be read.
    struct Hollow(ArchiveHeader);
    impl Device for Hollow {
        fn size(&self) -> u64 {
            self.0.size()
        }

        fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
            assert!(buffer.len() < 100);
            let start = if offset == 0 { &self.0.to_bytes()[..] } else { &[0; 100] };
            io::Read::read(&mut { start }, buffer)
        }
    }
    for (size, cause) in [(MAX_CONTENTS_SIZE, "not a LIP"), (MAX_CONTENTS_SIZE + 1, "1 GiB")] {
        let header = ArchiveHeader::new(2048, 4 << 30, 2048..2048 + size).unwrap();
        let error = Archive::from_device("hollow", Hollow(header)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_unit_whose_head_is_not_padded_loads() {
    let unpadded = |name| {
        let padded = unit_with(writer().strip(), [prop(name, &[])]);
        let head = lip::UnitHead::parse(&padded, padded.len() as u64).unwrap().as_bytes().len();
        let mut bytes = [&padded[..head - 1], &padded[head..]].concat();
        let size = bytes.len() as u64;
        bytes[12..16].copy_from_slice(&(head as u32 - 1).to_le_bytes());
        bytes[16..24].copy_from_slice(&size.to_le_bytes());
        let checksum = crc32fast::hash(&bytes[8..head - 1]);
        bytes[4..8].copy_from_slice(&checksum.to_le_bytes());
        bytes
    };
    let mut game = Game::new();
    game.save("a.lip", &unpadded("a"));
    game.mount_folder();
    game.mount_units(&[unpadded("b")]);
    let _both = ["a", "b"].map(|name| game.loader.load::<Prop>(name));
    assert_eq!(game.labels(), ["a", "b"]);
}

#[test]
fn a_raw_file_that_is_read_whole_comes_from_an_intact_copy_or_not_at_all() {
    let mut game = Game::new();
    let film = heavy("", 1_500_000).data;
    let archive = game.pack("game.lipa", |archive| {
        (0..2).for_each(|_| archive.add_file("film", &film[..]).unwrap());
        archive.add_file("empty", io::empty()).unwrap();
    });
    let copies = archive.contents().files[0].copies.clone();
    for scratched in [&copies[..1], &copies[1..], &copies] {
        let faults = scratched.iter().map(|copy| Fault::corruption().at(copy + 9..copy + 10));
        game.mount(Mount::from(archive.clone()).through(|disc| FaultyDevice::new(disc, faults)));
        let (file, (sender, read)) = (game.loader.file("film").unwrap(), mpsc::channel());
        file.read_with(Priority::Low, move |bytes| sender.send(bytes).unwrap());
        game.loader.scheduler().run_until_idle();
        for bytes in [read.try_recv().unwrap(), file.read_blocking()] {
            match bytes {
                Ok(bytes) => assert!(scratched.len() == 1 && bytes == film[..]),
                Err(error) => {
                    assert!(scratched.len() == 2 && error.to_string().contains("checksum"))
                }
            }
        }
    }
    assert_eq!(game.loader.file("empty").unwrap().read_blocking().unwrap(), b"");
    game.save("film", b"loose");
    game.mount_folder();
    assert_eq!(game.loader.file("film").unwrap().read_blocking().unwrap(), b"loose");
}

#[test]
fn an_archive_mounts_from_within_another_file() {
    use lip_stream::device::{DeviceRange, FileDevice};

    for open in [FileDevice::open, FileDevice::open_unbuffered] {
        let mut game = Game::with_threads();
        let mut archive = segmented(&game, 200 << 10);
        add(&mut archive, "map.lip", &unit([heavy("map", 300_000)]));
        archive.finish().unwrap();
        let segments =
            ["game.lipa", "game.lipa.1"].map(|it| fs::read(game.path(it)).unwrap()).concat();
        game.save("game.exe", &[b"program", &segments[..], b"signature"].concat());

        let inside =
            DeviceRange::new(open(game.path("game.exe")).unwrap(), 7..7 + segments.len() as u64);
        game.loader.mount(Archive::from_device("game.exe", inside.unwrap()).unwrap());
        let map = game.loader.load::<Prop>("map");
        game.loader.wait(&map).unwrap();
        assert_eq!(game.loader.get(&map), Some(&heavy("map", 300_000)));
    }
}

#[test]
fn an_archive_can_be_packed_again_while_a_game_has_it_open() {
    let mut game = Game::new();
    let pack = |game: &Game, label: &str| {
        let mut archive = segmented(game, 64 << 10);
        add(&mut archive, "map.lip", &unit([heavy(label, 200_000)]));
        archive.finish().unwrap();
    };
    pack(&game, "map old");
    game.loader.mount(Mount::open(game.path("game.lipa")).unwrap());
    pack(&game, "map new");
    pack(&game, "map newer");
    let _map = game.loader.load::<Prop>("map");
    assert_eq!(game.labels(), ["map old"]);
    game.loader.mount(Mount::open(game.path("game.lipa")).unwrap());
    assert_eq!(game.labels(), ["map newer"]);
}
