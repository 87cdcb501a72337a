//! Text in columns.

use crate::text::one_line;
use std::fmt;

/// Rows of `N` cells under a heading. Columns of numbers are aligned to the right.
pub(crate) struct Table<const N: usize>(Vec<[String; N]>);

impl<const N: usize> Table<N> {
    pub(crate) fn new(heading: [&str; N]) -> Self {
        Self(vec![heading.map(String::from)])
    }

    pub(crate) fn row(&mut self, cells: [&dyn fmt::Display; N]) {
        self.0.push(cells.map(|cell| one_line(&cell.to_string()).into_owned()));
    }
}

impl<const N: usize> fmt::Display for Table<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The widest that a column gets. A longer cell shifts only its own row.
        const WIDEST: usize = 72;
        let is_number =
            |cell: &String| cell.split(' ').next().is_some_and(|it| it.parse::<f64>().is_ok());
        let columns: [_; N] = std::array::from_fn(|column| {
            let cells = || self.0.iter().map(move |row| &row[column]);
            let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0);
            (width.min(WIDEST), cells().skip(1).all(is_number))
        });
        self.0.iter().try_for_each(|row| {
            let cells = row.iter().zip(columns).map(|(cell, (width, numbers))| {
                if numbers { format!("{cell:>width$}") } else { format!("{cell:width$}") }
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())
        })
    }
}
