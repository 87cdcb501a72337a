//! The storage over the time of a flight.

use crate::flight::{FRAME, Record, World, record::FRAMES_PER_MAP};
use lip::storage::{MapSpan, SpanState};
use lip_pack::__private::{Axis, Chart, Ink, Section};
use std::{
    collections::{BTreeMap, HashMap},
    mem,
};

const SIZE: [u32; 2] = [Chart::FULL_WIDTH, 560];

/// Items that arrive within this many maps have one colour.
const MAPS_PER_INK: usize = 8;
const INKS: [Ink; 5] = [Ink::Blue, Ink::Orange, Ink::Navy, Ink::Green, Ink::PaleBlue];
const RESERVED: Ink = Ink::Grey;

/// Neighbouring bytes of one colour: their start, their end, and their index in `INKS`.
type Band = (usize, usize, Option<usize>);

pub(super) fn section(world: &World, record: &Record) -> Section {
    let seconds = |map: usize| (map * FRAMES_PER_MAP) as f64 * FRAME.as_secs_f64();
    let time = Axis::numbers("Time", 0.0..record.time().as_secs_f64(), "s");
    let mut chart = Chart::new(time, Axis::bytes("Address", 0.0..world.memory() as f64), SIZE);
    chart.legend(RESERVED, "Reserved for reads");
    chart.legend(INKS[0], "Loaded, in a colour for the time of arrival");

    // A band is drawn when it ends, from the map in which it began.
    let mut open = BTreeMap::new();
    for (now, bands) in bands(record).chain([Vec::new()]).enumerate() {
        let mut ended = mem::take(&mut open);
        open.extend(bands.into_iter().map(|band| (band, ended.remove(&band).unwrap_or(now))));
        for ((start, end, ink), began) in ended {
            let ink = ink.map_or(RESERVED, |ink| INKS[ink]);
            chart.rect(seconds(began)..seconds(now), start as f64..end as f64, ink, "");
        }
    }
    let text = "Items keep their colour, so a band that steps down has been moved to close a hole.";
    Section::new("The memory map as it defragments").text(text).chart(&chart)
}

/// The bands of each memory map.
fn bands(record: &Record) -> impl Iterator<Item = Vec<Band>> {
    let mut inks = HashMap::new();
    record.maps.iter().enumerate().map(move |(now, spans)| {
        let (before, newest) = (mem::take(&mut inks), now / MAPS_PER_INK % INKS.len());
        let band = |span: &MapSpan| {
            let ink = match span.state {
                SpanState::Loaded(item) => {
                    Some(*inks.entry(item).or_insert(*before.get(&item).unwrap_or(&newest)))
                }
                _ => None,
            };
            (span.offset, span.offset + span.size, ink)
        };
        let spans: Vec<Band> = spans.iter().map(band).collect();
        let runs = spans.chunk_by(|below, above| (below.1, below.2) == (above.0, above.2));
        runs.map(|run| (run[0].0, run[run.len() - 1].1, run[0].2)).collect()
    })
}
