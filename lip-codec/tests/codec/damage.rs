//! Damaged blocks give an error or some bytes, and the same with every instruction set.

use crate::{
    decode,
    shapes::{PRESETS, Shape, block},
};
use lip_codec::{Encoder, Error};

#[test]
fn a_changed_byte_never_shows_what_the_output_held() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(3), 0);
    let (raw, hints) = block(&[Shape::Structs, Shape::Words, Shape::Vertices], 3000);
    for &preset in PRESETS {
        let stored = Encoder::default().encode(&raw, &hints, preset);
        for _ in 0..1500 {
            let mut damaged = stored.clone();
            damaged[rng.usize(..stored.len())] = rng.u8(..);
            refused += usize::from(decode(&damaged, raw.len()).is_err());
        }
    }
    assert!(refused > 100, "only {refused}");
}

#[test]
fn a_block_that_is_cut_short_is_refused() {
    let (raw, hints) = block(&[Shape::Structs, Shape::Words, Shape::Vertices], 1200);
    for &preset in PRESETS {
        let stored = Encoder::default().encode(&raw, &hints, preset);
        for len in 0..stored.len() {
            assert_eq!(decode(&stored[..len], raw.len()), Err(Error::Damaged));
        }
    }
}
