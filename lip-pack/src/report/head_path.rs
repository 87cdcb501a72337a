//! The path of a drive's head, from a read log.

use super::{Axis, Chart, Ink, Report, Section, text};
use lip_stream::log::{Recording, Stage};
use std::{ops::Range, sync::Arc, time::Duration};

/// Consecutive reads are joined into one move, until that lasts the whole time divided by this.
const MOVES_PER_LOG: u32 = 16;

/// A seek, or reads that follow on from each other.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HeadMove {
    is_seek: bool,
    time: Range<Duration>,
    from: u64,
    to: u64,
    /// The name of the first asset that is read.
    name: Arc<str>,
}

pub(crate) fn head_moves(log: &Recording) -> Vec<HeadMove> {
    let moves = log.events.iter().filter_map(|event| Some((event, event.head?)));
    let span = moves.clone().map(|(event, _)| event.duration()).sum::<Duration>() / MOVES_PER_LOG;
    let mut head_moves = Vec::<HeadMove>::new();
    for (event, head) in moves {
        let (is_seek, time) = (event.stage == Stage::Seek, event.time.clone());
        // The fixed cost of each request is logged as a seek of no distance.
        let stays = !is_seek || head.from == head.to;
        match head_moves.last_mut() {
            Some(last)
                if stays
                    && !last.is_seek
                    && (last.to, last.time.end) == (head.from, time.start)
                    && last.time.end - last.time.start < span =>
            {
                last.to = head.to;
                last.time.end = time.end;
            }
            _ => head_moves.push(HeadMove {
                is_seek: !stays,
                time,
                from: head.from,
                to: head.to,
                name: event.name.clone(),
            }),
        }
    }
    head_moves
}

impl Report {
    /// Adds the head's position over time, from the read log of one drive with a disc of `disc_size`.
    pub fn add_head_path(&mut self, title: &str, log: &Recording, disc_size: u64) {
        let head_moves = head_moves(log);
        let [start, end] =
            [head_moves.first().map(|it| it.time.start), head_moves.last().map(|it| it.time.end)]
                .map(|time| time.unwrap_or_default().as_secs_f64());
        let mut chart = Chart::for_head(start..end, disc_size as f64);
        chart.add_head_moves(&head_moves, 0.0);
        Section::new(title).chart(&chart).add_to(self);
    }
}

impl Chart {
    pub(super) fn for_head(seconds: Range<f64>, top: f64) -> Self {
        let position = Axis::bytes("Position on the disc", 0.0..top);
        let mut chart =
            Self::new(Axis::numbers("Time", seconds, "s"), position, [Self::FULL_WIDTH, 400]);
        chart.legend(Ink::Blue, "Reading");
        chart.legend(Ink::Orange, "Seeking");
        chart
    }

    /// Draws `head_moves`, shifted later by `delay` seconds.
    pub(super) fn add_head_moves(&mut self, head_moves: &[HeadMove], delay: f64) {
        let (seeks, reads): (Vec<_>, Vec<_>) =
            head_moves.iter().partition(|head_move| head_move.is_seek);
        for HeadMove { is_seek, time, from, to, name } in seeks.into_iter().chain(reads) {
            let points = [(time.start, from), (time.end, to)];
            let points =
                points.map(|(time, &position)| [delay + time.as_secs_f64(), position as f64]);
            let (width, ink, tip) = match is_seek {
                true => {
                    (1.2, Ink::Orange, format!("{} to {name}", text::time(time.end - time.start)))
                }
                false => {
                    (3.0, Ink::Blue, format!("{} from {name}", text::bytes(to.abs_diff(*from))))
                }
            };
            self.line(points, width, ink, &tip);
        }
    }
}
