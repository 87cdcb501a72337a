//! Draws the README's chart: the load speed of the contenders that are safe on any bytes.
//!
//! It has no background, and only mid-tones, so that it reads on light pages and on dark ones.

use super::{Quantity, Report, distinct};
use crate::contenders::{LIP, Preset, RKYV};
use lip_benches::Unit;

const COLUMNS: [Quantity; 3] =
    [Quantity::Load, Quantity::Checksum, Quantity::Compressed(Preset::Balanced)];
const ROWS: [&str; 5] = ["logs", "scene", "players", "updates", "mesh"];
const BARS: [(&str, &str); 4] =
    [(LIP, "LIP"), (RKYV, "rkyv"), ("flatbuffers", "FlatBuffers"), ("bitcode", "bitcode")];

const INK: &str = "#778089";
const ACCENT: &str = "#2f81f7";

const LEFT: usize = 165;
const TOP: usize = 62;
const COLUMN: usize = 230;
const LONGEST_BAR: f64 = 155.0;
const LINE: usize = 17;
const ROW: usize = BARS.len() * LINE + 16;

const CAPTION: &str =
    "Longer is faster. Each group is scaled to its fastest, and labelled with times.";
const FOOTNOTE: &str = "Loads that check nothing (rkyv unchecked, epserde) are not shown.";

fn text(x: usize, y: usize, style: &str, text: &str) -> String {
    format!("<text x=\"{x}\" y=\"{y}\" {style}>{text}</text>\n")
}

/// The colour of a contender's bar, and the style of its labels.
fn look(contender: &str) -> (&'static str, String) {
    let (color, weight) = if contender == LIP { (ACCENT, "bold") } else { (INK, "normal") };
    (color, format!(r#"fill="{color}" font-weight="{weight}""#))
}

impl Report {
    /// The bars of one quantity and dataset, from the corner `x`, `y`.
    fn group(&self, quantity: Quantity, data: &str, x: usize, y: usize) -> String {
        let times = BARS.map(|(name, _)| self.find(quantity, data, name).map(|it| it.value));
        let fastest = times.into_iter().flatten().fold(f64::INFINITY, f64::min);
        let mut svg = String::new();
        for (line, ((name, _), seconds)) in BARS.into_iter().zip(times).enumerate() {
            let Some(seconds) = seconds else { continue };
            let width = ((LONGEST_BAR * fastest / seconds).round() as usize).max(1);
            let (y, (color, style)) = (y + line * LINE, look(name));
            svg +=
                &format!(r#"<rect x="{x}" y="{y}" width="{width}" height="12" fill="{color}"/>"#);
            svg += &text(x + width + 6, y + 11, &style, &Unit::Seconds.format(seconds));
        }
        svg
    }

    /// The SVG, unless the report has none of its figures.
    pub(crate) fn chart(&self) -> Option<String> {
        let has = |quantity, data| self.find(quantity, data, LIP).is_some();
        let cells = || ROWS.into_iter().flat_map(|data| COLUMNS.map(|quantity| (quantity, data)));
        let (columns, rows): (Vec<_>, Vec<_>) = cells().filter(|&(it, data)| has(it, data)).unzip();
        let (columns, rows) = (distinct(columns.into_iter()), distinct(rows.into_iter()));
        if rows.is_empty() {
            return None;
        }

        let (width, height) = (LEFT + columns.len().max(2) * COLUMN, TOP + rows.len() * ROW + 18);
        let heading = r#"font-size="14" font-weight="bold""#;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" fill=\"{INK}\" font-size=\"12\" \
             font-family=\"Helvetica, Arial, sans-serif\">\n\
             <title>Load speed of LIP, rkyv, FlatBuffers and bitcode</title>\n"
        );
        svg += &text(4, 16, "", CAPTION);
        for (column, quantity) in columns.iter().enumerate() {
            svg += &text(LEFT + column * COLUMN, TOP - 14, heading, &quantity.title());
        }
        for (row, data) in rows.into_iter().enumerate() {
            let y = TOP + row * ROW;
            svg += &text(4, y + 11, heading, data);
            for (line, (name, label)) in BARS.into_iter().enumerate() {
                let style = look(name).1 + r#" text-anchor="end""#;
                svg += &text(LEFT - 8, y + line * LINE + 11, &style, label);
            }
            for (column, &quantity) in columns.iter().enumerate() {
                svg += &self.group(quantity, data, LEFT + column * COLUMN, y);
            }
        }
        Some(svg + &text(4, height - 8, "", FOOTNOTE) + "</svg>\n")
    }
}
