//! The figures of one run, as tables, as JSON and as a chart.

mod chart;
mod json;
mod quantity;
mod tables;
mod targets;

pub(crate) use quantity::{Drive, Quantity};

/// One result. Less is always better.
struct Figure {
    quantity: Quantity,
    data: String,
    contender: String,
    value: f64,
}

pub(crate) struct Report {
    rounds: usize,
    notes: Vec<String>,
    /// Invariant: of those with one quantity and dataset, LIP's comes first.
    figures: Vec<Figure>,
}

impl Report {
    pub(crate) fn new(rounds: usize, shrink: usize) -> Self {
        let mut report = Self { rounds, notes: Vec::new(), figures: Vec::new() };
        if cfg!(debug_assertions) {
            report.note("This is a debug build, whose times mean nothing. Use `--release`.");
        }
        if shrink > 1 {
            report.note(format!("The datasets have 1/{shrink} of their size."));
        }
        report
    }

    /// Of several figures for one cell, the best stays.
    pub(crate) fn add(&mut self, quantity: Quantity, data: &str, contender: &str, value: f64) {
        let is_it = |it: &&mut Figure| {
            (it.quantity, &*it.data, &*it.contender) == (quantity, data, contender)
        };
        if let Some(figure) = self.figures.iter_mut().find(is_it) {
            figure.value = figure.value.min(value);
            return;
        }
        self.figures.push(Figure {
            quantity,
            data: data.into(),
            contender: contender.into(),
            value,
        });
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    fn of(&self, quantity: Quantity) -> impl Iterator<Item = &Figure> {
        self.figures.iter().filter(move |figure| figure.quantity == quantity)
    }

    fn find(&self, quantity: Quantity, data: &str, contender: &str) -> Option<&Figure> {
        self.of(quantity).find(|figure| figure.data == data && figure.contender == contender)
    }

    /// How many times LIP's figure goes into this one, unless LIP's is zero.
    fn ratio(&self, figure: &Figure) -> Option<f64> {
        let lip = self.of(figure.quantity).find(|other| other.data == figure.data)?;
        (lip.value > 0.0).then(|| figure.value / lip.value)
    }
}

/// Each value once, in the order in which they first come.
fn distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}
