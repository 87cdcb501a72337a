//! Text and quantities as a page shows them.

use std::{
    fmt::{self, Write},
    time::Duration,
};

/// Text that displays with HTML and SVG markup escaped.
pub(super) struct Escaped<'a>(pub(super) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            // XML has no way to write most of these.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => f.write_char('\u{fffd}'),
            _ => f.write_char(c),
        })
    }
}

/// Shortens `text` to `most` characters. It keeps the end, which tells paths apart better than the
/// start.
pub(super) fn shortened(text: &str, most: usize) -> String {
    match text.chars().count() {
        count if count <= most => text.into(),
        count => "…".chars().chain(text.chars().skip(count + 1 - most.max(1))).collect(),
    }
}

/// The size and symbol of the largest unit that is not more than `bytes`.
pub(super) fn byte_unit(bytes: f64) -> (f64, &'static str) {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    units.into_iter().find(|(size, _)| bytes >= *size).unwrap_or((1.0, "B"))
}

pub(super) fn bytes(bytes: u64) -> String {
    let (size, unit) = byte_unit(bytes as f64);
    if size == 1.0 { format!("{bytes} B") } else { three_digits(bytes as f64 / size, unit) }
}

pub(super) fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => three_digits(seconds * 1e3, "ms"),
    }
}

fn three_digits(value: f64, unit: &str) -> String {
    let decimals = match value {
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {unit}")
}
