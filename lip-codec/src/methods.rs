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
pub(crate) struct Method {
    /// The stride, if the segment is split into planes.
    pub(crate) planes: Option<usize>,
    pub(crate) has_deltas: bool,
    pub(crate) is_masked: bool,
}

impl Method {
    pub(crate) const PLAIN: Self = Self { planes: None, has_deltas: false, is_masked: false };
}

pub(crate) struct MethodEncoder<'a> {
    pub(crate) compressors: &'a mut Compressors,
    pub(crate) preset: Preset,
    pub(crate) pass: Pass,
}

impl MethodEncoder<'_> {
    /// The cheapest method for `raw`, and its cost. Planes are tried only if there is a `stride`.
    pub(crate) fn cheapest(&mut self, raw: &[u8], stride: Option<usize>) -> (Method, u64) {
        let mut best = (Method::PLAIN, u64::MAX);
        let mut try_bodies = |method: Method, header: Encoded, bytes: &[u8]| {
            let zeros = bytes.iter().map(|&byte| u32::from(byte == 0)).sum::<u32>() as usize;
            let masked = (zeros > bytes.len() / ZEROS_FOR_A_MASK)
                .then_some(Method { is_masked: true, ..method });
            for method in [method].into_iter().chain(masked) {
                let cost = header.cost(self.preset) + self.body(bytes, method).cost(self.preset);
                if cost < best.1 {
                    best = (method, cost);
                }
            }
        };
        try_bodies(Method::PLAIN, Encoded::default(), raw);
        if let Some(stride) = stride {
            let (method, mut planes) =
                (Method { planes: Some(stride), ..Method::PLAIN }, planes::split(raw, stride));
            if stride > 1 {
                try_bodies(method, planes_header(raw.len(), stride, &no_deltas(stride)), &planes);
            }
            let deltas = planes::take_deltas(&mut planes, stride);
            if deltas != no_deltas(stride) {
                try_bodies(
                    Method { has_deltas: true, ..method },
                    planes_header(raw.len(), stride, &deltas),
                    &planes,
                );
            }
        }
        best
    }

    pub(crate) fn encode(&mut self, raw: &[u8], method: Method) -> Encoded {
        let Some(stride) = method.planes else { return self.body(raw, method) };
        let mut planes = planes::split(raw, stride);
        let deltas = if method.has_deltas {
            planes::take_deltas(&mut planes, stride)
        } else {
            no_deltas(stride)
        };
        let mut encoded = planes_header(raw.len(), stride, &deltas);
        encoded.append(&self.body(&planes, method));
        encoded
    }

    /// Stores `bytes`, which are the segment or its planes.
    fn body(&mut self, bytes: &[u8], method: Method) -> Encoded {
        let mut compress = |stream| self.compressors.encode(stream, self.preset, self.pass);
        if !method.is_masked {
            return compress(Stream {
                bytes,
                planes: method.planes.unwrap_or(1),
                is_borrowed: false,
            });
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
