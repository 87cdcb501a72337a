//! Prints figures as aligned Markdown tables.

use std::fmt;

/// What a figure counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Time.
    Seconds,
    /// Memory or storage.
    Bytes,
    /// Events.
    Count,
}

impl Unit {
    /// Its name in JSON.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Seconds => "seconds",
            Self::Bytes => "bytes",
            Self::Count => "count",
        }
    }

    /// `value` for people: a count in full, and others to three digits, such as `28.1 µs`.
    #[must_use]
    pub fn format(self, value: f64) -> String {
        let (mut value, names) = match self {
            Self::Seconds => (value * 1e9, ["ns", "µs", "ms", "s"]),
            Self::Bytes if value < 1000.0 => return format!("{value:.0} B"),
            Self::Bytes => (value, ["B", "kB", "MB", "GB"]),
            Self::Count => return format!("{value:.0}"),
        };
        let mut step = 0;
        while value >= 999.5 && step + 1 < names.len() {
            (value, step) = (value / 1000.0, step + 1);
        }
        let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
        format!("{value:.decimals$} {}", names[step])
    }
}

/// A table whose first column is aligned left, and whose others are aligned right.
#[derive(Clone, Debug)]
pub struct Table {
    /// Invariant: the heading comes first, and all are equally long.
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with this heading and no rows.
    pub fn new(heading: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { rows: vec![heading.into_iter().map(Into::into).collect()] }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// If it is not as long as the heading.
    pub fn row(&mut self, cells: impl IntoIterator<Item: Into<String>>) {
        let cells: Vec<_> = cells.into_iter().map(Into::into).collect();
        assert_eq!(cells.len(), self.rows[0].len(), "a row has one cell for each column");
        self.rows.push(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max)
        };
        let widths: Vec<_> = (0..self.rows[0].len()).map(width).collect();
        let rule = |(column, &width): (usize, &usize)| {
            "-".repeat(width - 1) + if column == 0 { "-" } else { ":" }
        };
        let rule: Vec<_> = widths.iter().enumerate().map(rule).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                match column {
                    0 => write!(f, "| {cell:<width$} ")?,
                    _ => write!(f, "| {cell:>width$} ")?,
                }
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_aligned_markdown_with_three_digits_to_a_figure() {
        let mut table = Table::new(["data", "time", "size"]);
        table.row(["logs".into(), Unit::Seconds.format(28.14e-6), Unit::Bytes.format(999_900.0)]);
        let expected = "| data |    time |    size |\n\
                        | ---- | ------: | ------: |\n\
                        | logs | 28.1 µs | 1.00 MB |\n";
        assert_eq!(table.to_string(), expected);
    }
}
