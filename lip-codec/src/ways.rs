//! The methods of storing one segment: as it is or as planes, each with or without a mask.

use crate::{
    Preset,
    cursor::put_number,
    layout, mask, planes,
    preset::{self, Pass},
    streams::{Compressors, Encoded, Stream},
};
use alloc::{vec, vec::Vec};

/// A mask costs an eighth of the bytes, so it is tried only if more than one in this many is zero.
const ZEROS_FOR_A_MASK: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Way {
    /// The stride, if the segment is split into planes.
    pub(crate) planes: Option<usize>,
    pub(crate) has_deltas: bool,
    pub(crate) is_masked: bool,
}

impl Way {
    pub(crate) const PLAIN: Self = Self { planes: None, has_deltas: false, is_masked: false };
}

pub(crate) struct WayEncoder<'a> {
    pub(crate) compressors: &'a mut Compressors,
    pub(crate) preset: Preset,
    pub(crate) pass: Pass,
}

impl WayEncoder<'_> {
    /// The cheapest method for `raw`, and its cost. Planes are tried only if there is a `stride`.
    pub(crate) fn cheapest(&mut self, raw: &[u8], stride: Option<usize>) -> (Way, u64) {
        let mut best = (Way::PLAIN, u64::MAX);
        let mut try_bodies = |way: Way, header: Encoded, bytes: &[u8]| {
            let zeros = bytes.iter().map(|&byte| u32::from(byte == 0)).sum::<u32>() as usize;
            let masked =
                (zeros > bytes.len() / ZEROS_FOR_A_MASK).then_some(Way { is_masked: true, ..way });
            for way in [way].into_iter().chain(masked) {
                let cost = header.cost(self.preset) + self.body(bytes, way).cost(self.preset);
                if cost < best.1 {
                    best = (way, cost);
                }
            }
        };
        try_bodies(Way::PLAIN, Encoded::default(), raw);
        if let Some(stride) = stride {
            let (way, mut planes) =
                (Way { planes: Some(stride), ..Way::PLAIN }, planes::split(raw, stride));
            if stride > 1 {
                try_bodies(way, planes_header(raw.len(), stride, &no_deltas(stride)), &planes);
            }
            let deltas = planes::take_deltas(&mut planes, stride);
            if deltas != no_deltas(stride) {
                try_bodies(
                    Way { has_deltas: true, ..way },
                    planes_header(raw.len(), stride, &deltas),
                    &planes,
                );
            }
        }
        best
    }

    pub(crate) fn encode(&mut self, raw: &[u8], way: Way) -> Encoded {
        let Some(stride) = way.planes else { return self.body(raw, way) };
        let mut planes = planes::split(raw, stride);
        let deltas = if way.has_deltas {
            planes::take_deltas(&mut planes, stride)
        } else {
            no_deltas(stride)
        };
        let mut encoded = planes_header(raw.len(), stride, &deltas);
        encoded.append(&self.body(&planes, way));
        encoded
    }

    /// Stores `bytes`, which are the segment or its planes.
    fn body(&mut self, bytes: &[u8], way: Way) -> Encoded {
        let mut compress = |stream| self.compressors.encode(stream, self.preset, self.pass);
        if !way.is_masked {
            return compress(Stream { bytes, planes: way.planes.unwrap_or(1), is_borrowed: false });
        }
        let (mask, values) = mask::split(bytes);
        let time = bytes.len() as u64 * preset::EXPANDED_BYTE;
        let mut encoded = Encoded { bytes: vec![layout::MASKED], time };
        put_number(&mut encoded.bytes, values.len());
        for bytes in [&mask, &values] {
            encoded.append(&compress(Stream { bytes, planes: 1, is_borrowed: true }));
        }
        encoded
    }
}

fn no_deltas(stride: usize) -> Vec<u8> {
    vec![0; stride.div_ceil(8)]
}

/// The header that precedes `len` bytes of planes, with the estimated time to join them.
fn planes_header(len: usize, stride: usize, deltas: &[u8]) -> Encoded {
    let summed =
        deltas.iter().map(|bits| bits.count_ones() as usize).sum::<usize>() * (len / stride);
    let time =
        preset::START + len as u64 * preset::JOINED_BYTE + summed as u64 * preset::SUMMED_BYTE;
    let mut bytes = vec![layout::PLANES];
    put_number(&mut bytes, stride);
    bytes.extend(deltas);
    Encoded { bytes, time }
}
