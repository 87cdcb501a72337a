//! Blocks that are written out as `docs/codec.md` specifies them.

use crate::{decode, shapes::Shape};
use lip_codec::Error;

const RAW: u8 = 0;
const LZ: u8 = 1;
const MASKED: u8 = 3;
const PLANES: u8 = 4;

fn number(number: usize) -> Vec<u8> {
    match number {
        ..0x80 => vec![number as u8],
        _ => [vec![number as u8 | 0x80], self::number(number >> 7)].concat(),
    }
}

/// A segment of `len` bytes that is one LZ stream.
fn lz(len: usize, literals: &[u8], distances: &[u8], numbers: &[u8], tokens: &[u8]) -> Vec<u8> {
    let lengths = [literals, distances, numbers].map(|part| number(part.len())).concat();
    let stream = [&lengths, literals, distances, numbers, tokens].concat();
    [number(len), vec![LZ], number(stream.len()), stream].concat()
}

#[test]
fn segments_follow_each_other() {
    let stored = [2, RAW, 7, 8, 10, MASKED, 3, RAW, 0b1000_0010, 0b10, RAW, 1, 2, 3];
    assert_eq!(decode(&stored, 12).unwrap(), [7, 8, 0, 1, 0, 0, 0, 0, 0, 2, 0, 3]);
}

#[test]
fn each_kind_of_token_copies_what_it_says() {
    let text = b"0123456789abcdefghijklmnopqrstuvXY-end";
    // 32 literals. Then 2, and 3 bytes from 33 back. Then 1, and 40 bytes from 32 back.
    let stored = lz(81, text, &[1, 0], &[1, 40, 0], &[7, 2 << 3 | 2, 8]);
    let expected =
        "0123456789abcdefghijklmnopqrstuvXY123-6789abcdefghijklmnopqrstuvXY123-6789abcdend";
    assert_eq!(decode(&stored, 81).unwrap(), expected.as_bytes());
}

#[test]
fn planes_of_any_stride_and_length_are_joined() {
    for stride in (1..=35).chain([48, 100]) {
        for rows in [1, 15, 16, 17, 32, 33, 47, 64, 65, 131] {
            let raw = Shape::Noise.bytes(stride * rows);
            let deltas = Shape::Noise.bytes(stride.div_ceil(8));
            let mut stored =
                [number(raw.len()), vec![PLANES], number(stride), deltas.clone(), vec![RAW]]
                    .concat();
            for column in 0..stride {
                let (is_deltas, mut last) = (deltas[column / 8] >> (column % 8) & 1 == 1, 0);
                for &byte in raw[column..].iter().step_by(stride) {
                    stored.push(if is_deltas { byte.wrapping_sub(last) } else { byte });
                    last = byte;
                }
            }
            assert!(decode(&stored, raw.len()) == Ok(raw), "{rows} rows of {stride}");
        }
    }
}

#[test]
fn masks_of_any_length_and_density_are_expanded() {
    for len in 1..=260 {
        for threshold in [0, 100, 240] {
            let mut raw = Shape::Noise.bytes(len);
            raw.iter_mut().filter(|byte| **byte < threshold).for_each(|byte| *byte = 0);
            let bits =
                |bytes: &[u8]| bytes.iter().rfold(0, |bits, &it| bits << 1 | u8::from(it != 0));
            let mask = raw.chunks(8).map(bits).collect();
            let values: Vec<_> = raw.iter().copied().filter(|&byte| byte != 0).collect();
            let parts = [
                number(len),
                vec![MASKED],
                number(values.len()),
                vec![RAW],
                mask,
                vec![RAW],
                values,
            ];
            assert_eq!(decode(&parts.concat(), len), Ok(raw));
        }
    }
}

#[test]
fn a_block_that_breaks_a_rule_is_refused() {
    let literals = [9; 32];
    let cases: [(&str, &[u8], usize); _] = [
        ("too few bytes", &[1, RAW, 5], 2),
        ("too many bytes", &[2, RAW, 5, 5], 1),
        ("bytes after the end", &[1, RAW, 5, 5], 1),
        ("an empty segment", &[0, RAW, 1, RAW, 5], 1),
        ("an unknown kind", &[1, 5, 5], 1),
        ("a number of 2^31", &[0x80, 0x80, 0x80, 0x80, 8, RAW], 1),
        ("a value too few", &[2, MASKED, 1, RAW, 0b11, RAW, 5], 2),
        ("a value too many", &[2, MASKED, 2, RAW, 0b01, RAW, 5, 5], 2),
        ("a bit past the end", &[2, MASKED, 1, RAW, 0b100, RAW, 5], 2),
        ("a masked mask", &[1, MASKED, 0, MASKED, 0, RAW, 0, RAW, RAW], 1),
        ("a stride of 0", &[1, PLANES, 0, RAW, 5], 1),
        ("a part of a row", &[3, PLANES, 2, 0, RAW, 5, 5, 5], 3),
        ("planes of planes", &[1, PLANES, 1, 0, PLANES, 1, 0, RAW, 5], 1),
        ("a match before the start", &lz(35, &literals, &[1, 0], &[], &[7, 2 << 3]), 35),
        ("a match past the end", &lz(34, &literals, &[0, 0], &[], &[7, 2 << 3]), 34),
        ("a reserved token", &lz(32, &literals, &[], &[0, 0, 0], &[9]), 32),
        ("a literal too few", &lz(33, &literals, &[], &[], &[7]), 33),
        ("a distance too many", &lz(32, &literals, &[0, 0], &[], &[7]), 32),
    ];
    for (name, stored, len) in cases {
        assert_eq!(decode(stored, len), Err(Error::Damaged), "{name}");
    }
}

#[test]
#[cfg(not(feature = "zstd"))]
fn a_zstd_stream_names_the_feature() {
    assert_eq!(decode(&[1, 2, 1, 0], 1), Err(Error::NeedsZstd));
}

/// Sixteen such rows have more bytes than a 32-bit number can count.
#[test]
#[cfg(target_arch = "wasm32")]
fn one_enormous_row_stays_within_its_output() {
    use lip_codec::Decoder;
    const LEN: usize = (1 << 28) + 1;
    let numbers = [number(32), number(LEN - 32), number(0)].concat();
    let body = lz(0, &[7; 32], &[], &numbers, &[8]).split_off(1);
    let stored = [number(LEN), vec![PLANES], number(LEN), vec![0; LEN.div_ceil(8)], body].concat();
    let mut raw = vec![0; LEN];
    Decoder::default().decode(&stored, &mut raw.as_mut_slice().into()).unwrap();
    assert!(raw.iter().all(|&byte| byte == 7));
}
