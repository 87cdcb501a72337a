//! Puts pieces on the disc: frequent data outside, music in the middle, single-use data inside, and
//! streamed data on one layer.

use super::piece::{Piece, bytes_of};
use crate::Usage;
use lip_stream::drive::DriveModel;

/// The most boundaries between pieces that are tried as cuts, besides those that cost no seek. It
/// bounds a quadratic search.
const MAX_CUTS: usize = 2000;

pub(super) struct Placer<'a> {
    pub(super) drive: &'a DriveModel,
    pub(super) weights: Vec<f64>,
    /// The seconds of a typical seek.
    pub(super) seek: f64,
    /// The offset of the first piece.
    pub(super) start: u64,
}

impl Placer<'_> {
    /// Puts `pieces` in disc order. Pieces of one usage must be given in the order that the search
    /// chose.
    pub(super) fn place(&self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        let total = bytes_of(&pieces);
        let mut take = |usage| pieces.extract_if(.., |it| it.usage == usage).collect::<Vec<_>>();
        let (music, once, loaded) = (take(Usage::Music), take(Usage::Once), take(Usage::Loaded));
        let streamed = self.hottest_first(take(Usage::Streamed), total);
        let (has_streamed, music_bytes) = (!streamed.is_empty(), bytes_of(&music));

        // Both layers are filled from the outer edge, where the first layer ends and the second
        // starts.
        let room = self.first_layer().min(total);
        let mut first: Vec<_> = streamed.into_iter().flatten().collect();
        let (streamed_count, mut second) = (first.len(), Vec::new());
        let (mut on_first, mut on_second) = (bytes_of(&first) + music_bytes, 0);
        let runs = self.hottest_first(loaded, total);
        for run in runs.into_iter().chain(once.into_iter().map(|piece| vec![piece])) {
            let bytes = bytes_of(&run);
            let second_is_further_out =
                on_second < on_first && on_second + bytes / 2 < total - room;
            if on_first + bytes > room || second_is_further_out {
                on_second += bytes;
                second.extend(run);
            } else {
                on_first += bytes;
                first.extend(run);
            }
        }
        let mut pieces: Vec<_> = first.into_iter().rev().collect();
        let streamed = pieces.len() - streamed_count..pieces.len();
        pieces.extend(second);

        // Music goes in the middle of the data that is read while it plays.
        let inside = pieces.iter().take_while(|piece| piece.usage == Usage::Once).count();
        let amid = if has_streamed {
            streamed
        } else {
            inside..self.on_first_layer(&pieces, music_bytes).max(inside)
        };
        let middle = amid.start + self.middle(&pieces[amid]);
        pieces.splice(middle..middle, music);
        pieces
    }

    /// The bytes that the first layer has for pieces. A disc of one layer has no such limit.
    pub(super) fn first_layer(&self) -> u64 {
        let layered = self.drive.disc.filter(|disc| disc.layers > 1);
        layered.map_or(u64::MAX, |disc| disc.layer_size.saturating_sub(self.start))
    }

    fn on_first_layer(&self, pieces: &[Piece], mut used: u64) -> usize {
        let fits = |piece: &&Piece| {
            used += piece.bytes;
            used <= self.first_layer()
        };
        pieces.iter().take_while(fits).count()
    }

    /// The boundary in the middle fifth of `pieces` where a cut adds the fewest seeks. If that
    /// fifth has no boundary, the nearest one.
    fn middle(&self, pieces: &[Piece]) -> usize {
        let (total, mut before) = (bytes_of(pieces), 0u64);
        let boundaries = (0..=pieces.len()).map(|at| {
            let off_centre = (2 * before).abs_diff(total);
            before += pieces.get(at).map_or(0, |piece| piece.bytes);
            (
                off_centre.saturating_sub(total / 5),
                self.cut_seeks(pieces, at).to_bits(),
                off_centre,
                at,
            )
        });
        boundaries.min().map_or(0, |(.., at)| at)
    }

    /// The seeks that a cut before `pieces[at]` adds.
    fn cut_seeks(&self, pieces: &[Piece], at: usize) -> f64 {
        let Some([a, b]) = pieces.get(at.wrapping_sub(1)..at + 1) else { return 0.0 };
        self.weight(a.readers.iter().filter(|region| b.readers.binary_search(region).is_ok()))
    }

    fn weight<'r>(&self, regions: impl IntoIterator<Item = &'r u32>) -> f64 {
        regions.into_iter().fold(0.0, |sum, &region| sum + self.weights[region as usize])
    }

    /// The *heat* of these pieces: how often one of their bytes is read, on average.
    fn heat(&self, pieces: &[Piece]) -> f64 {
        let reads = pieces.iter().map(|piece| piece.bytes as f64 * self.weight(&piece.readers));
        reads.sum::<f64>() / bytes_of(pieces).max(1) as f64
    }

    /// Cuts a sequence of pieces into runs, and sorts them hottest first. Each run starts with its
    /// hotter end.
    fn hottest_first(&self, mut pieces: Vec<Piece>, disc_size: u64) -> Vec<Vec<Piece>> {
        let mut runs = Vec::new();
        for at in self.cuts(&pieces, disc_size) {
            let mut run = pieces.split_off(at);
            let (front, back) = run.split_at(run.len() / 2);
            if self.heat(front) < self.heat(back) {
                run.reverse();
            }
            runs.push((self.heat(&run), run));
        }
        runs.sort_by(|a, b| b.0.total_cmp(&a.0));
        runs.into_iter().map(|(_, run)| run).collect()
    }

    /// The index at which each run starts, last run first. A cut is made wherever faster reads
    /// repay the seeks that it adds.
    fn cuts(&self, pieces: &[Piece], disc_size: u64) -> Vec<usize> {
        let mut boundaries: Vec<_> =
            (0..pieces.len()).map(|at| (at, self.cut_seeks(pieces, at))).collect();
        boundaries.sort_by(|a, b| a.1.total_cmp(&b.1));
        let free = boundaries.partition_point(|(_, seeks)| *seeks == 0.0);
        boundaries.truncate(free + MAX_CUTS);
        boundaries.sort_by_key(|(at, _)| *at);
        boundaries.push((pieces.len(), 0.0));

        let mut sums = vec![(0.0, 0.0)];
        for (piece, index) in pieces.iter().zip(0..) {
            let ((bytes, reads), size) = (sums[index], piece.bytes as f64);
            sums.push((bytes + size, reads + size * self.weight(&piece.readers)));
        }
        let curve = self.cost_curve(pieces, disc_size);
        let run_cost = |from: usize, to: usize| {
            let (bytes, reads) = (sums[to].0 - sums[from].0, sums[to].1 - sums[from].1);
            let line = &curve[curve.partition_point(|it| it.heat * bytes <= reads).max(1) - 1];
            bytes * line.cost + (reads - line.heat * bytes) * line.slope
        };
        // Dynamic programming: the least cost up to each boundary, and the boundary at which its
        // last run starts.
        let (mut best, mut last_free) = (vec![(0.0, 0)], 0);
        for (index, &(at, seeks)) in boundaries.iter().enumerate().skip(1) {
            let ways =
                (last_free..index).map(|it| (best[it].0 + run_cost(boundaries[it].0, at), it));
            let (cost, from) = ways.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a joint precedes");
            best.push((cost + seeks * self.seek, from));
            if seeks == 0.0 {
                last_free = index;
            }
        }
        let starts =
            std::iter::successors(Some(best.len() - 1), |&it| (it > 0).then(|| best[it].1));
        starts.skip(1).map(|index| boundaries[index].0).collect()
    }

    /// The cost of a byte as a function of its heat, if all pieces were sorted by heat. That is the
    /// time of its own reads, plus the delay to the bytes that it pushes inward. The curve is
    /// concave, so a run that mixes heats costs more.
    fn cost_curve(&self, pieces: &[Piece], disc_size: u64) -> Vec<CurveSegment> {
        let mut heats: Vec<_> =
            pieces.iter().map(|it| (self.weight(&it.readers), it.bytes)).collect();
        heats.sort_by(|a, b| a.0.total_cmp(&b.0));
        let edge = self.first_layer().min(disc_size);
        let mut hotter = bytes_of(pieces);
        let (mut curve, mut heat, mut cost) = (Vec::new(), 0.0, 0.0);
        for (index, &(own_heat, bytes)) in heats.iter().enumerate() {
            hotter -= bytes;
            let depth = hotter + bytes / 2;
            let on_second = (depth / 2).min(disc_size - edge);
            let slope = 1.0 / self.drive.rate(self.start + edge.saturating_sub(depth - on_second));
            curve.push(CurveSegment { heat, cost, slope });
            let until = heats.get(index + 1).map_or(own_heat, |next| (own_heat + next.0) / 2.0);
            cost += (until - heat) * slope;
            heat = until;
        }
        curve
    }
}

/// A straight part of the cost curve, from `heat` on.
struct CurveSegment {
    heat: f64,
    cost: f64,
    slope: f64,
}

/// Puts pieces in the order of the previous layout. A new piece stays after the piece that precedes
/// it, if that has the same usage. If the previous layout has no piece of its usage, it goes last.
pub(super) fn keep_previous_order(pieces: Vec<Piece>) -> Vec<Piece> {
    let first_site = |usage| pieces.iter().filter(|it| it.usage == usage).find_map(|it| it.site);
    let mut keys = Vec::new();
    for run in pieces.chunk_by(|a, b| a.usage == b.usage) {
        let mut site = first_site(run[0].usage).unwrap_or(u32::MAX);
        for piece in run {
            site = piece.site.unwrap_or(site);
            keys.push(site);
        }
    }
    let mut keyed: Vec<_> = keys.into_iter().zip(pieces).collect();
    keyed.sort_by_key(|(site, _)| *site);
    keyed.into_iter().map(|(_, piece)| piece).collect()
}
