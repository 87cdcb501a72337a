//! The block codec. An input is a byte that chooses, a number in two, and then a stored or a raw block.

use lip_codec::{Content, Decoder, Encoder, Hint, InstructionSet, Preset};

const PRESETS: [Preset; 3] = [Preset::Fastest, Preset::Balanced, Preset::Smallest];

pub fn run(input: &[u8]) -> Option<()> {
    match *input {
        [0xff, preset, stride, ref raw @ ..] => {
            // The smallest preset is so slow to write that it would take all the fuzzer's time.
            let stored = encode(raw, stride.into(), PRESETS[usize::from(preset) % 2]);
            assert_eq!(decode(&stored, raw.len()).as_deref(), Some(raw));
            Some(())
        }
        [_, a, b, ref stored @ ..] => decode(stored, u16::from_le_bytes([a, b]).into()).map(drop),
        _ => None,
    }
}

fn encode(raw: &[u8], stride: usize, preset: Preset) -> Vec<u8> {
    let hint = Hint { bytes: 0..raw.len(), content: Content::Array(stride) };
    Encoder::default().encode(raw, &[hint], preset)
}

/// Each instruction set decodes over other old bytes, and all must give the same.
fn decode(stored: &[u8], len: usize) -> Option<Vec<u8>> {
    // A copy of the exact size lets the sanitizer see a read past its end.
    let stored = Box::<[u8]>::from(stored);
    let results = InstructionSet::available().zip(1..).map(|(instructions, old_byte)| {
        let mut raw = vec![old_byte; len];
        let decoded = Decoder::using(instructions).decode(&stored, &mut raw.as_mut_slice().into());
        decoded.ok().map(|()| raw)
    });
    results.reduce(|first, other| {
        assert_eq!(first, other);
        first
    })?
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (mut rng, mut seeds) = (fastrand::Rng::with_seed(1), Vec::new());
    for stride in [1, 2, 3, 4, 7, 12, 16, 40] {
        let len = stride * (1100 / stride + 70);
        let ramps = (0..len).map(|at| (at / stride * (at % stride + 1)) as u8).collect();
        let sparse = (0..len).map(|_| if rng.u8(..4) == 0 { rng.u8(..) } else { 0 }).collect();
        let words = (0..len / 8).flat_map(|_| [rng.u8(1..6); 8]).collect();
        for raw in [ramps, sparse, words] as [Vec<u8>; 3] {
            let len = (raw.len() as u16).to_le_bytes();
            seeds.extend(PRESETS.map(|it| [&[0], &len[..], &encode(&raw, stride, it)].concat()));
            seeds.push([&[0xff, 1, stride as u8], &raw[..]].concat());
        }
    }
    seeds
}
