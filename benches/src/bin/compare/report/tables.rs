//! Prints a report as Markdown: a table for each quantity, and then the targets.

use super::{Figure, Quantity, Report, distinct};
use lip_benches::{Table, Unit};
use std::{collections::BTreeSet, fmt};

fn times(ratio: f64) -> String {
    let decimals = usize::from(ratio < 99.95) + usize::from(ratio < 9.995);
    if ratio < 0.01 { "<0.01×".into() } else { format!("{ratio:.decimals$}×") }
}

impl Report {
    fn cell(&self, figure: &Figure, with_ratio: bool) -> String {
        let unit = figure.quantity.unit();
        match self.ratio(figure).filter(|_| with_ratio && unit != Unit::Count) {
            Some(ratio) => format!("{} ({})", unit.format(figure.value), times(ratio)),
            None => unit.format(figure.value),
        }
    }

    fn table(&self, quantity: Quantity) -> Table {
        let contenders = distinct(self.of(quantity).map(|figure| figure.contender.as_str()));
        let mut table = Table::new(["data"].into_iter().chain(contenders.iter().copied()));
        for data in distinct(self.of(quantity).map(|figure| figure.data.as_str())) {
            let cells = contenders.iter().enumerate().map(|(column, contender)| {
                let figure = self.find(quantity, data, contender);
                figure.map_or_else(String::new, |figure| self.cell(figure, column > 0))
            });
            table.row([data.to_owned()].into_iter().chain(cells));
        }
        table
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Times are medians of {} interleaved rounds.", self.rounds)?;
        writeln!(f, "In brackets is each figure over LIP's: above 1, LIP is faster or smaller.")?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        for quantity in BTreeSet::from_iter(self.figures.iter().map(|figure| figure.quantity)) {
            write!(f, "\n## {}\n\n{}", quantity.title(), self.table(quantity))?;
        }

        let targets = self.targets();
        if targets.is_empty() {
            return Ok(());
        }
        let mut table = Table::new(["measure", "data", "ratio of", "goal", "reached", "result"]);
        for target in &targets {
            table.row([
                target.quantity.title(),
                target.data.into(),
                format!("{} / {}", target.rival, target.contender),
                times(target.goal),
                times(target.ratio),
                if target.is_met() { "met" } else { "missed" }.into(),
            ]);
        }
        let met = targets.iter().filter(|target| target.is_met()).count();
        write!(f, "\n## Targets: {met} of {} met\n\n{table}", targets.len())
    }
}
