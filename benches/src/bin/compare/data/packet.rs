//! A single value of 100 bytes, which shows each format's fixed costs.
//!
//! It has 24 bytes of numbers, 44 of text and 32 in a list.

use super::{mesh::Vec3, shape::prelude::*};

records! {
    struct Packet, PacketArgs {
        tick: u64, sender: u32, position: Vec3, message: Text, targets: List<u32>,
    }
}

pub(crate) fn generate(rng: &mut Rng) -> Packet {
    Packet {
        tick: rng.bits(),
        sender: rng.bits() as u32,
        position: Vec3::random(rng, 100.0),
        message: "Hold the north gate until the archers arrive".into(),
        targets: (0..8).map(|_| rng.bits() as u32).collect(),
    }
}
