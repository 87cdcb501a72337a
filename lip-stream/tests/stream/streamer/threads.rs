//! What runs at the same time, shown by threads that can go on only if they meet.

use super::fixtures::{assert_holds, in_memory, storage, tapped, unit};
use lip::{
    Array, Compression, ErrorKind, Lip, MemoryClass, Target, UnitHead, UnitWriter,
    storage::LoadOptions,
};
use lip_stream::Streamer;
use std::{
    cell::RefCell,
    sync::{
        Mutex,
        mpsc::{Receiver, SyncSender, channel, sync_channel},
    },
    thread,
};

thread_local! {
    /// Where the filling thread says which block it is in the middle of.
    static MEETING: RefCell<Option<SyncSender<usize>>> = const { RefCell::new(None) };
}

#[derive(Lip)]
#[lip(item, validate = meet_the_device)]
#[repr(C)]
struct Waypoint {
    block: u32,
    is_last: bool,
    ballast: Array<u8>,
}

/// Runs inside `Reservation::fill`, and returns only once the device has received the message.
fn meet_the_device(waypoint: &Waypoint) -> Result<(), &'static str> {
    MEETING.with_borrow(|meeting| match meeting {
        Some(device) if !waypoint.is_last => {
            device.send(waypoint.block as usize).map_err(|_| "the device has gone")
        }
        _ => Ok(()),
    })
}

#[test]
fn each_block_is_being_read_while_the_one_before_is_being_filled() {
    let mut writer =
        UnitWriter::new(Target::HOST).compression(Compression::None).block_size(50_000);
    for block in 0..6 {
        let waypoint = Waypoint { block, is_last: block == 5, ballast: vec![7; 40_000].into() };
        writer.add(&format!("waypoints/{block}"), &waypoint).unwrap();
    }
    let bytes = writer.into_bytes().unwrap();
    let head = UnitHead::parse(&bytes, bytes.len() as u64).unwrap();

    // A channel without room passes a message only while both ends are inside their calls.
    let (meeting, filling) = sync_channel(0);
    let (filling, (met, meetings)) = (Mutex::new(filling), channel());
    let source = tapped(bytes, move |read| {
        if let Some(block) = head.blocks().skip(1).find(|block| read.contains(&block.offset)) {
            met.send((filling.lock().unwrap().recv().unwrap(), block.index)).unwrap();
        }
        Ok(usize::MAX)
    });
    MEETING.set(Some(meeting));
    // The buffers are too small for any read to hold the end of one block and all of the next.
    let mut storage = storage();
    Streamer::with_buffer_size(45_000).unwrap().load(&mut storage, &source).unwrap();
    assert_eq!(meetings.try_iter().collect::<Vec<_>>(), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]);
    assert_eq!(storage.len(), 6);
}

/// The ends of a device that is stuck in the read of its second block.
struct Stuck {
    /// Gives a message for each read past the first block, and closes when the device is dropped.
    reads: Receiver<()>,
    gate: SyncSender<()>,
}

/// Has a load fail in its first block, and returns once the read of the second is under way.
fn fail_in_mid_read(streamer: &mut Streamer) -> Stuck {
    let mut bytes = unit(0..5);
    bytes[10_000] ^= 1;
    let ((started, reads), (gate, opened)) = (channel(), sync_channel(1));
    let opened = Mutex::new(opened);
    let source = tapped(bytes, move |read| {
        if read.end > 50_000 {
            started.send(()).unwrap();
            _ = opened.lock().unwrap().recv();
        }
        Ok(usize::MAX)
    });
    let mut storage = storage();
    let error = streamer.load(&mut storage, &source).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Checksum { block: Some(0) }));
    assert_eq!(storage.usage(MemoryClass::Main).used, 0);
    reads.recv().unwrap();
    Stuck { reads, gate }
}

#[test]
fn a_streamer_dropped_in_mid_read_does_not_wait_and_lets_go_of_the_device() {
    let mut streamer = Streamer::with_buffer_size(45_000).unwrap();
    let Stuck { reads, gate } = fail_in_mid_read(&mut streamer);
    drop(streamer);
    drop(gate);
    assert_eq!(reads.iter().count(), 0);
}

#[test]
fn a_read_left_over_from_a_failed_load_does_not_reach_the_next() {
    let (mut streamer, mut storage) = (Streamer::with_buffer_size(45_000).unwrap(), storage());
    let Stuck { reads, gate } = fail_in_mid_read(&mut streamer);
    drop(gate);
    streamer.load(&mut storage, &in_memory(unit(7..10))).unwrap();
    assert_holds(&storage, 7..10);
    assert_eq!(reads.iter().count(), 0);
}

#[test]
fn a_loading_thread_fills_while_the_owner_only_reserves_and_commits() {
    let ((to_owner, heads), (to_loader, reservations)) = (channel(), channel());
    let (mut streamer, source) = (Streamer::new().unwrap(), in_memory(unit(0..3)));
    let loader = thread::spawn(move || {
        let incoming = streamer.open(&source).unwrap();
        to_owner.send(incoming.head().clone()).unwrap();
        let reservation = reservations.recv().unwrap();
        incoming.fill(&reservation).unwrap();
        reservation
    });
    let mut storage = storage();
    to_loader.send(storage.reserve(&heads.recv().unwrap(), &LoadOptions::new()).unwrap()).unwrap();
    storage.commit(loader.join().unwrap()).unwrap();
    assert_holds(&storage, 0..3);
}
