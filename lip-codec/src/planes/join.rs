//! Adds up the deltas of planes, and interleaves them into rows.

use super::ROWS_AT_ONCE;
use crate::{
    Destination,
    vector::{Kernel, NO_BYTE, PREFETCH_DISTANCE, Simd},
};
use core::array;

/// Interleaves planes into rows.
///
/// It follows the output rule of [`crate::decoder`]. A fast routine writes some number of whole
/// rows from the start, and `join_from` writes all the others.
pub(crate) struct Join<'a> {
    /// The planes, one after another. As long as `destination`, which is a multiple of `stride` and
    /// not 0.
    pub(crate) planes: &'a mut [u8],
    pub(crate) stride: usize,
    /// A bit for each plane, which is set if the plane holds deltas.
    pub(crate) deltas: &'a [u8],
    pub(crate) destination: &'a mut Destination,
}

impl Kernel for Join<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        for plane in self.planes_of_deltas() {
            add_up(simd, plane);
        }
        let (planes, stride, destination) = (&*self.planes, self.stride, &mut *self.destination);
        let rows_done = match stride {
            1 => join_narrow::<S, 1>(simd, planes, stride, destination),
            2 => join_narrow::<S, 2>(simd, planes, stride, destination),
            3..=4 => join_narrow::<S, 4>(simd, planes, stride, destination),
            5..=8 => join_narrow::<S, 8>(simd, planes, stride, destination),
            9..=15 => join_narrow::<S, 16>(simd, planes, stride, destination),
            _ => join_wide(simd, planes, stride, destination),
        };
        self.join_from(rows_done);
    }

    fn run_portably(mut self) {
        self.planes_of_deltas().for_each(|plane| add_up_from(0, plane));
        let rows_done = if self.stride < 4 {
            0
        } else {
            join_in_words(self.planes, self.stride, self.destination)
        };
        self.join_from(rows_done);
    }
}

impl Join<'_> {
    #[inline(always)]
    fn planes_of_deltas(&mut self) -> impl Iterator<Item = &mut [u8]> {
        let planes = self.planes.chunks_exact_mut(self.destination.len() / self.stride).enumerate();
        planes.filter(|(column, _)| self.deltas[column / 8] >> (column % 8) & 1 == 1).map(|it| it.1)
    }

    /// Joins the rows from `first` on, byte by byte.
    fn join_from(self, first: usize) {
        let rows = self.planes.len() / self.stride;
        assert!(rows * self.stride == self.destination.len(), "the planes fill the destination");
        let tiles = self.destination[first * self.stride..]
            .chunks_mut(ROWS_AT_ONCE.min(rows) * self.stride);
        for (tile, row) in tiles.zip((first..).step_by(ROWS_AT_ONCE)) {
            for (column, plane) in self.planes.chunks_exact(rows).enumerate() {
                for (bytes, &value) in tile.chunks_exact_mut(self.stride).zip(&plane[row..]) {
                    bytes[column].write(value);
                }
            }
        }
    }
}

/// Replaces each byte by the wrapping sum of all bytes up to and including it.
#[inline(always)]
fn add_up<S: Simd>(simd: S, plane: &mut [u8]) {
    const fn shift_by(places: usize) -> [u8; 16] {
        let (mut indices, mut i) = ([NO_BYTE; 16], places);
        while i < 16 {
            indices[i] = (i - places) as u8;
            i += 1;
        }
        indices
    }
    let (chunks, rest) = plane.as_chunks_mut();
    let mut total = simd.load(&[0; 16]);
    for chunk in &mut *chunks {
        let mut sums = simd.load(chunk);
        for shift in const { &[shift_by(1), shift_by(2), shift_by(4), shift_by(8)] } {
            sums = simd.add(sums, simd.shuffle(sums, simd.load(shift)));
        }
        simd.overwrite(simd.add(sums, total), chunk);
        total = simd.add(total, simd.shuffle(sums, simd.load(&[15; 16])));
    }
    add_up_from(chunks.last().map_or(0, |chunk| chunk[15]), rest);
}

fn add_up_from(mut total: u8, deltas: &mut [u8]) {
    for byte in deltas {
        total = total.wrapping_add(*byte);
        *byte = total;
    }
}

/// Joins 8 rows of 8 planes at a time, in ordinary registers. Returns the number of rows written.
fn join_in_words(planes: &[u8], stride: usize, destination: &mut Destination) -> usize {
    let rows = planes.len() / stride;
    // Writing a row of fewer than 8 bytes spills into the next, so the last rows are left out.
    let rows_done = rows.saturating_sub(8) / 8 * 8;
    for start in (0..rows_done).step_by(ROWS_AT_ONCE) {
        let len = ROWS_AT_ONCE.min(rows_done - start);
        for first in (0..stride).step_by(8).map(|first| first.min(stride.saturating_sub(8))) {
            let columns: [&[[u8; 8]]; 8] = array::from_fn(|column| {
                planes[(first + column).min(stride - 1) * rows + start..][..len].as_chunks().0
            });
            #[expect(clippy::needless_range_loop, reason = "it counts within each column")]
            for tile in 0..len / 8 {
                let words = transpose(array::from_fn(|at| u64::from_le_bytes(columns[at][tile])));
                for (row, word) in (start + 8 * tile..).zip(words) {
                    destination[row * stride + first..][..8]
                        .write_copy_of_slice(&word.to_le_bytes());
                }
            }
        }
    }
    rows_done
}

/// Byte `i` of word `j` becomes byte `j` of word `i`.
#[inline(always)]
fn transpose(mut words: [u64; 8]) -> [u64; 8] {
    for (step, mask) in [(4, 0xffff_ffff), (2, 0xffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for pair in 0..4 {
            let low = pair / step * 2 * step + pair % step;
            let swapped = (words[low] >> (8 * step) ^ words[low + step]) & mask;
            words[low] ^= swapped << (8 * step);
            words[low + step] ^= swapped;
        }
    }
    words
}

/// Joins rows of at most `N` bytes, 16 rows for each lane at a time. `N` must be a power of two.
/// Returns the number of rows written.
#[inline(always)]
fn join_narrow<S: Simd, const N: usize>(
    simd: S,
    planes: &[u8],
    stride: usize,
    destination: &mut Destination,
) -> usize {
    assert!(stride <= N && N <= 16 && planes.len() == destination.len());
    // Rows are first padded to `N` bytes with copies of the last plane. `squeeze` drops the
    // padding.
    let squeeze = array::from_fn(|i| (i / stride * N + i % stride) as u8 & 15);
    let (rows, squeeze, step) = (planes.len() / stride, simd.load(&squeeze), 16 / N * stride);
    // The last store of a tile writes past its rows, by fewer than 16 bytes.
    let (height, mut out) = (16 * S::LANES, destination.as_mut_ptr());
    let rows_done = destination.len().saturating_sub(16) / (height * stride) * height;
    for row in (0..rows_done).step_by(height) {
        // SAFETY: `stride` is not 0, or the division above would have panicked. `planes` holds
        // `stride` planes of `rows` bytes. `rows_done` is a multiple of `height` and at most
        // `rows`, as the two slices are equally long. So each plane has `height` bytes from `row`
        // on.
        let vectors = unsafe { interleave::<S, N>(simd, planes.as_ptr().add(row), rows, stride) };
        for line in 0..(N * S::LANES).div_ceil(4) {
            simd.prefetch(out.wrapping_add(PREFETCH_DISTANCE + 64 * line).cast());
        }
        for lane in 0..S::LANES {
            for wide in &vectors {
                // SAFETY: a tile takes `LANES * N` steps of at most `16 / N` rows, so at most
                // `height` rows. Before and after this step, `out` is therefore at most
                // `rows_done * stride` bytes into `destination`, which by the choice of `rows_done`
                // has 16 more. The array needs no alignment, and no other reference to it is in
                // use.
                unsafe {
                    simd.store(simd.shuffle(simd.lane(wide, lane), squeeze), &mut *out.cast());
                    out = out.add(step);
                }
            }
        }
    }
    rows_done
}

/// Joins rows of at least 16 bytes, 16 planes at a time. Returns the number of rows written.
#[inline(always)]
fn join_wide<S: Simd>(
    simd: S,
    planes: &[u8],
    stride: usize,
    destination: &mut Destination,
) -> usize {
    assert!(stride >= 16 && planes.len() == destination.len());
    let (rows, mut row, height) = (planes.len() / stride, 0, 16 * S::LANES);
    if rows < height {
        // The size of a tile might not even fit a `usize`.
        return 0;
    }
    for tile in destination.chunks_exact_mut(height * stride) {
        let ahead = tile.as_ptr().wrapping_add(PREFETCH_DISTANCE.max(tile.len()));
        for first in (0..stride).step_by(16) {
            for line in 0..height / 4 {
                simd.prefetch(ahead.wrapping_add(first * height + 64 * line).cast());
            }
            // The last 16 planes overlap those before.
            let first = first.min(stride - 16);
            // SAFETY: `first + 16 <= stride`, so 16 planes of `rows` bytes exist from `first` on.
            // The two slices are equally long and this tile is complete, so `row + height <= rows`.
            let vectors = unsafe {
                interleave::<S, 16>(simd, planes.as_ptr().add(first * rows + row), rows, 16)
            };
            let mut out = tile.as_mut_ptr().wrapping_add(first);
            for lane in 0..S::LANES {
                for wide in &vectors {
                    // SAFETY: the two loops run `LANES * 16 == height` times, so `out` is `first`
                    // bytes into one of the tile's rows, and `first + 16 <= stride`. The array
                    // needs no alignment, and no other reference to it is in use.
                    simd.store(simd.lane(wide, lane), unsafe { &mut *out.cast() });
                    out = out.wrapping_add(stride);
                }
            }
        }
        row += height;
    }
    row
}

/// Loads `N` wide vectors and transposes them. `N` must be a power of two.
///
/// One vector comes from each of `count` planes, and the last plane is repeated for the rest. Read
/// across the result, each lane has the first byte of that lane of every vector, then every second
/// byte, and so on.
///
/// # Safety
/// `count` must be at least 1. For each `i` below `count`, `first + i * distance` must point to
/// `16 * S::LANES` initialised bytes of the allocation that `first` points into.
#[inline(always)]
unsafe fn interleave<S: Simd, const N: usize>(
    simd: S,
    mut first: *const u8,
    distance: usize,
    count: usize,
) -> [S::Wide; N] {
    // SAFETY: the caller guarantees this for plane 0, as `count` is at least 1.
    let mut vectors = [unsafe { simd.load_wide(first) }; N];
    for (column, vector) in vectors.iter_mut().enumerate() {
        // There are more planes than the processor's own prefetcher can follow.
        simd.prefetch(first.wrapping_add(64));
        // SAFETY: `first` has advanced by `distance` at most `count - 1` times, so it points to one
        // of the planes that the caller guarantees.
        *vector = unsafe { simd.load_wide(first) };
        first = first.wrapping_add(if column + 1 < count { distance } else { 0 });
    }
    for _ in 0..N.ilog2() {
        let before = vectors;
        for i in 0..N / 2 {
            [vectors[2 * i], vectors[2 * i + 1]] = simd.zip(before[i], before[i + N / 2]);
        }
    }
    vectors
}
