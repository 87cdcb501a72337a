//! Raw files: as they change in a loose folder, and under a real decoder.

use super::game::*;
use lewton::inside_ogg::OggStreamReader;
use lip_stream::{Mount, device::Fault, device::FaultyDevice, scheduler::MusicOptions};
use std::io::{Cursor, Read, Seek, SeekFrom};

fn read(game: &Game, name: &str) -> Option<Vec<u8>> {
    Some(game.loader.file(name)?.read_blocking().unwrap())
}

#[test]
fn a_refreshed_raw_file_is_found_as_it_is_now() {
    let mut game = Game::new();
    game.save("a.txt", b"the first text");
    let mount = game.mount_folder();
    for (name, text) in
        [("a.txt", &b"short"[..]), ("a.txt", b"a text that has grown"), ("b.txt", b"new")]
    {
        game.save(name, text);
        game.loader.refresh(mount, name);
        game.loader.finish();
        assert_eq!(read(&game, name).unwrap(), text);
    }
    std::fs::remove_file(game.path("b.txt")).unwrap();
    game.loader.refresh(mount, "b.txt");
    game.loader.finish();
    assert_eq!((read(&game, "b.txt"), game.loader.take_errors().len()), (None, 0));

    game.save("a.txt", b"shrunk");
    assert_eq!(read(&game, "a.txt").unwrap(), b"shrunk");
}

#[test]
fn a_reader_seeks_as_a_file_does_and_notices_damage() {
    let (mut game, bytes) = (Game::new(), heavy("", 700_000).data.to_vec());
    let archive = game.pack("a.lipa", |archive| archive.add_file("film", &bytes[..]).unwrap());
    game.mount(archive.clone());
    let (mut reader, mut file) = (game.loader.file("film").unwrap().reader(), Cursor::new(&bytes));
    use SeekFrom::{Current, End, Start};
    for to in [Start(262_100), Current(-5000), End(-10), End(10), Current(-800_000), Start(0)] {
        assert_eq!(reader.seek(to).ok(), file.seek(to).ok());
        let [mut ours, mut theirs] = [vec![], vec![]];
        (&mut reader).take(100).read_to_end(&mut ours).unwrap();
        (&mut file).take(100).read_to_end(&mut theirs).unwrap();
        assert_eq!(ours, theirs);
    }

    game.mount(Mount::from(archive).through(|it| FaultyDevice::new(it, [Fault::corruption()])));
    let error = game.loader.file("film").unwrap().reader().read_to_end(&mut vec![]).unwrap_err();
    assert!(
        error.to_string().contains("film") && error.to_string().contains("checksum"),
        "{error}"
    );
}

/// All samples, and then those from a seek into the middle on.
fn decode(source: impl Read + Seek) -> [Vec<i16>; 2] {
    let mut decoder = OggStreamReader::new(source).unwrap();
    let rest = |decoder: &mut OggStreamReader<_>| -> Vec<i16> {
        std::iter::from_fn(|| decoder.read_dec_packet_itl().unwrap()).flatten().collect()
    };
    let all = rest(&mut decoder);
    decoder.seek_absgp_pg(all.len() as u64 / 4).unwrap();
    [all, rest(&mut decoder)]
}

#[test]
fn a_vorbis_decoder_plays_and_seeks_in_music_and_in_a_raw_file() {
    let sound = "/usr/share/sounds/freedesktop/stereo/alarm-clock-elapsed.oga";
    let Some(sound) = lip_testing::system_file(sound) else { return };
    let bytes = std::fs::read(sound).unwrap();
    let expected = decode(Cursor::new(&bytes));
    assert!(expected[1].len() > 10_000 && expected[1].len() < expected[0].len());
    for mut game in [Game::new(), Game::with_threads()] {
        let archive = game.pack("a.lipa", |it| it.add_file("alarm.ogg", &bytes[..]).unwrap());
        game.loader.mount(archive);
        let file = game.loader.file("alarm.ogg").unwrap();
        assert!(decode(file.reader()) == expected);
        let music =
            game.loader.scheduler().music(file.request(), &MusicOptions::new(8000)).unwrap();
        assert!(decode(music) == expected);
    }
}
