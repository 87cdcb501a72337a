//! Chooses the stride of an array and the planes that become deltas, and splits it.

use super::ROWS_AT_ONCE;
use alloc::{vec, vec::Vec};

/// The multiple of `element` bytes at which `raw` repeats itself most. An array of numbers often holds
/// vectors, texels or whole vertices.
pub(crate) fn best_stride(raw: &[u8], element: usize) -> usize {
    const WIDEST: usize = 64;
    const SAMPLE: usize = 4096;
    if element > size_of::<u64>() || raw.len() < 4 * WIDEST {
        return element;
    }
    let sample = &raw[(raw.len() / 2).saturating_sub(SAMPLE / 2)..][..raw.len().min(SAMPLE)];
    // The sum of the capped differences between bytes that are `stride` apart.
    let unevenness = |stride: usize| {
        let pairs = sample[WIDEST..].iter().zip(&sample[WIDEST - stride..]);
        pairs.map(|(&a, &b)| u32::from(a.abs_diff(b).min(8))).sum::<u32>()
    };
    let mut best = (element, unevenness(element));
    for stride in (2 * element..=WIDEST).step_by(element) {
        let found = unevenness(stride);
        if found < best.1 - best.1 / 16 {
            best = (stride, found);
        }
    }
    best.0
}

/// The planes of `raw`, which is whole rows of `stride` bytes.
pub(crate) fn split(raw: &[u8], stride: usize) -> Vec<u8> {
    let (rows, mut planes) = (raw.len() / stride, vec![0; raw.len()]);
    for (number, part) in raw.chunks(ROWS_AT_ONCE * stride).enumerate() {
        for (column, plane) in planes.chunks_exact_mut(rows).enumerate() {
            let bytes = plane[number * ROWS_AT_ONCE..].iter_mut().zip(part.chunks_exact(stride));
            bytes.for_each(|(byte, row)| *byte = row[column]);
        }
    }
    planes
}

/// Turns each plane into deltas if those are clearly more predictable. Returns a bit for each plane.
pub(crate) fn take_deltas(planes: &mut [u8], stride: usize) -> Vec<u8> {
    let (mut chosen, mut deltas) = (vec![0; stride.div_ceil(8)], Vec::new());
    for (column, plane) in planes.chunks_exact_mut(planes.len() / stride).enumerate() {
        if plane[1..] == plane[..plane.len() - 1] {
            continue;
        }
        deltas.clear();
        deltas.push(plane[0]);
        deltas.extend(plane[1..].iter().zip(&*plane).map(|(byte, last)| byte.wrapping_sub(*last)));
        let plain = entropy(plane);
        if entropy(&deltas) < plain - plain / 16 {
            plane.copy_from_slice(&deltas);
            chosen[column / 8] |= 1 << (column % 8);
        }
    }
    chosen
}

/// Estimates the size of `bytes` under the best code for single bytes, in 256ths of a bit. It uses
/// no floats, so that every machine makes the same choice.
fn entropy(bytes: &[u8]) -> u64 {
    // The logarithm, interpolated linearly between powers of two.
    let log2 = |n: u64| u64::from(n.ilog2() << 8) + ((n << 8 >> n.ilog2()) - 256);
    let (all, mut counts) = (log2(bytes.len() as u64), [0u32; 256]);
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let counts = counts.into_iter().filter(|&count| count > 0).map(u64::from);
    counts.map(|count| count * (all - log2(count))).sum()
}
