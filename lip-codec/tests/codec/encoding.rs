//! What the encoder makes of blocks.

use crate::{
    decode,
    shapes::{PRESETS, Shape, block},
};
use lip_codec::{Content, Encoder, Hint, Preset};

#[test]
fn every_shape_and_size_comes_back() {
    let mut encoder = Encoder::default();
    for shape in Shape::ALL {
        for len in (0..70).chain([127, 128, 1023, 1024, 1037, 4099, 150_001]) {
            let (raw, hints) = block(&[shape], len);
            for &preset in PRESETS {
                let decoded = decode(&encoder.encode(&raw, &hints, preset), len);
                assert!(decoded.as_ref() == Ok(&raw), "{len} bytes of {shape:?}, {preset:?}");
            }
        }
    }
}

#[test]
fn wrong_hints_cost_only_size() {
    let (raw, _) = block(&Shape::ALL, 3000);
    let (mut rng, mut encoder) = (fastrand::Rng::with_seed(1), Encoder::default());
    for _ in 0..100 {
        let mut hint = |_| Hint {
            bytes: rng.usize(..20_000)..rng.usize(..30_000),
            content: Content::Array(rng.usize(..100)),
        };
        let stored = encoder.encode(&raw, &[0, 1, 2].map(&mut hint), Preset::Balanced);
        assert!(decode(&stored, raw.len()).as_ref() == Ok(&raw));
    }
}

#[test]
fn each_shape_shrinks_as_far_as_its_way_allows() {
    const LEN: usize = 210_000;
    let percent = |shape| {
        let (raw, hints) = block(&[shape], LEN);
        100 * Encoder::default().encode(&raw, &hints, Preset::Balanced).len() / LEN
    };
    let (found, limits) = (Shape::ALL.map(percent), [0, 100, 26, 22, 34, 34]);
    assert!(found.iter().zip(limits).all(|(&found, limit)| found <= limit), "{found:?}");
}

/// A change to the encoder may change these numbers, but no machine may give others.
#[test]
fn every_machine_and_every_encoder_writes_the_same_bytes() {
    let (raw, hints) = block(&Shape::ALL, 40_000);
    let mut used = Encoder::default();
    used.encode(&Shape::Words.bytes(300_000), &[], Preset::Balanced);
    for mut encoder in [Encoder::default(), used] {
        let checksums = [Preset::Fastest, Preset::Balanced]
            .map(|preset| crc32fast::hash(&encoder.encode(&raw, &hints, preset)));
        assert_eq!(checksums, [1_150_761_366, 3_527_219_152]);
    }
}

#[test]
fn a_large_block_is_no_larger_than_its_parts_would_be() {
    const PART: usize = 256 << 10;
    let shapes = [[Shape::Noise; 6], Shape::ALL];
    let (raw, hints) = block(&shapes.as_flattened().repeat(3), 30_000);
    let mut encoder = Encoder::default();
    let stored = encoder.encode(&raw, &hints, Preset::Balanced);
    assert!(decode(&stored, raw.len()).as_ref() == Ok(&raw));
    let parts = (0..).step_by(PART).zip(raw.chunks(PART)).map(|(start, part)| {
        let hints: Vec<_> =
            hints.iter().filter_map(|it| it.within(start..start + part.len())).collect();
        encoder.encode(part, &hints, Preset::Balanced).len()
    });
    assert!(stored.len() <= parts.sum());
}
