//! Cuts a block into segments, and finds by trial how each is best stored.

use crate::{
    Content, Hint, Preset,
    cursor::put_number,
    hint::MIN_ROWS,
    methods::{Method, MethodEncoder},
    planes,
    preset::Pass,
    streams::Compressors,
};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::ops::Range;

/// A block is planned in chunks of this many bytes. So a large block is sampled as closely as a
/// small one, and a segment's planes stay in the cache while they are joined.
const CHUNK_SIZE: usize = 256 << 10;

/// Each method is tried on a sample of about this many bytes of a chunk.
const CHUNK_SAMPLE: u64 = 64 << 10;
/// The least size of a segment's sample, unless the segment is smaller.
const MIN_SAMPLE: usize = 4 << 10;

/// After this many consecutive arrays of one element size have gained nothing from planes, the
/// chunk's other arrays of that element size are not tried.
const MAX_FAILURES: usize = 4;

/// A chunk with more segments than this is also tried as a single segment.
const FEW_SEGMENTS: usize = 4;

/// Encodes blocks, and reuses its working memory from one block to the next.
#[derive(Default)]
pub struct Encoder {
    compressors: Compressors,
}

impl Encoder {
    /// Encodes `raw`, which must be shorter than 2 GiB. `hints` must be sorted by position. The
    /// result depends on the arguments alone.
    pub fn encode(&mut self, raw: &[u8], hints: &[Hint], preset: Preset) -> Vec<u8> {
        let mut plan = Vec::new();
        for (start, raw) in (0..).step_by(CHUNK_SIZE).zip(raw.chunks(CHUNK_SIZE)) {
            let chunk = start..start + raw.len();
            let hints = hints[hints.partition_point(|hint| hint.bytes.end <= start)..].iter();
            let hints = hints.take_while(|hint| hint.bytes.start < chunk.end);
            let trials =
                MethodEncoder { compressors: &mut self.compressors, preset, pass: Pass::Trial };
            let planner = ChunkPlanner { raw, trials, segments: Vec::new() };
            for segment in planner.plan(hints.filter_map(|hint| hint.within(chunk.clone()))) {
                let bytes = start + segment.bytes.start..start + segment.bytes.end;
                Segment { bytes, ..segment }.append_to(&mut plan);
            }
        }
        let mut encoder =
            MethodEncoder { compressors: &mut self.compressors, preset, pass: Pass::Final };
        let mut stored = Vec::new();
        for Segment { bytes, method, .. } in plan {
            put_number(&mut stored, bytes.len());
            stored.extend(encoder.encode(&raw[bytes], method).bytes);
        }
        stored
    }
}

struct Segment {
    bytes: Range<usize>,
    method: Method,
    cost: u64,
}

impl Segment {
    /// Adds this segment to `segments`. It is merged into the last one if both have the same method
    /// and no planes, so that LZ can find matches across them.
    fn append_to(self, segments: &mut Vec<Self>) {
        match segments.last_mut() {
            Some(last) if last.method == self.method && self.method.planes.is_none() => {
                last.bytes.end = self.bytes.end;
                last.cost += self.cost;
            }
            _ => segments.push(self),
        }
    }
}

/// Chooses the segments of one chunk.
struct ChunkPlanner<'a> {
    raw: &'a [u8],
    trials: MethodEncoder<'a>,
    /// The segments so far. They cover the chunk from its start, without gaps.
    segments: Vec<Segment>,
}

impl ChunkPlanner<'_> {
    fn plan(mut self, hints: impl Iterator<Item = Hint>) -> Vec<Segment> {
        let (len, mut failures) = (self.raw.len(), BTreeMap::new());
        for hint in hints {
            let failures = failures.entry(hint.content).or_insert(0);
            if hint.bytes.start >= self.end() && *failures < MAX_FAILURES {
                let Hint { bytes, content } = self.with_best_stride(hint);
                self.add(self.end()..bytes.start, None);
                let method = self.add(bytes, Some(content));
                let has_failed = content != Content::Text && method.planes.is_none();
                *failures = if has_failed { *failures + 1 } else { 0 };
            }
        }
        self.add(self.end()..len, None);
        if self.segments.len() > FEW_SEGMENTS {
            // A match cannot reach into another segment, and each segment takes time to start.
            let (method, cost) = self.trials.cheapest(self.raw, None);
            if cost <= self.segments.iter().map(|segment| segment.cost).sum() {
                return vec![Segment { bytes: 0..len, method, cost }];
            }
        }
        self.segments
    }

    fn end(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.bytes.end)
    }

    fn with_best_stride(&self, hint: Hint) -> Hint {
        let Content::Array(element) = hint.content else { return hint };
        let content = Content::Array(planes::best_stride(&self.raw[hint.bytes.clone()], element));
        Hint { content, ..hint.clone() }.within(0..self.raw.len()).unwrap_or(hint)
    }

    /// Adds a segment for `bytes`. Returns its method, which is chosen by a sample from their
    /// middle.
    fn add(&mut self, bytes: Range<usize>, content: Option<Content>) -> Method {
        if bytes.is_empty() {
            return Method::PLAIN;
        }
        let stride = content.map_or(1, Content::stride);
        let share = (CHUNK_SAMPLE * bytes.len() as u64 / self.raw.len() as u64) as usize;
        let rows = bytes.len() / stride;
        let sampled_rows = (share.max(MIN_SAMPLE) / stride).max(4 * MIN_ROWS).min(rows);
        let sample =
            &self.raw[bytes.start + (rows - sampled_rows) / 2 * stride..][..sampled_rows * stride];
        let planes = content.filter(|&it| it != Content::Text).map(Content::stride);
        let (method, cost) = self.trials.cheapest(sample, planes);
        let cost = (u128::from(cost) * rows as u128 / sampled_rows as u128) as u64;
        Segment { bytes, method, cost }.append_to(&mut self.segments);
        method
    }
}
