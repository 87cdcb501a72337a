use lip_stream::*;
#[test]
fn both_drivers_read() {
    for scheduler in [Scheduler::new().unwrap(), Scheduler::with_virtual_clock()] {
        let bytes: Vec<u8> = (0..3_000_000_u32).map(|it| (it % 251) as u8).collect();
        let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
        let source = Source::new(drive.place(MemoryDevice::new(bytes.clone())).unwrap());
        assert!(scheduler.read_blocking(Request::whole("all", &source)).unwrap() == bytes);
        let (sender, receiver) = std::sync::mpsc::channel();
        scheduler.read_with(Request::new("part", &source, 5..2_500_000), move |piece| {
            sender.send(piece.unwrap().to_vec()).unwrap();
        });
        scheduler.run_until_idle();
        assert!(receiver.iter().flatten().eq(bytes[5..2_500_000].iter().copied()));
    }
}
