//! Gives a report as JSON.

use super::Report;
use serde_json::{Value, json};

impl Report {
    pub(crate) fn json(&self) -> Value {
        let figures = self.figures.iter().map(|figure| {
            json!({
                "measure": figure.quantity.key(),
                "data": figure.data,
                "contender": figure.contender,
                "value": figure.value,
                "unit": figure.quantity.unit().name(),
                "ratio": self.ratio(figure),
            })
        });
        let targets = self.targets().into_iter().map(|target| {
            json!({
                "measure": target.quantity.key(),
                "data": target.data,
                "contender": target.contender,
                "rival": target.rival,
                "goal": target.goal,
                "ratio": target.ratio,
                "met": target.is_met(),
            })
        });
        json!({
            "rounds": self.rounds,
            "notes": self.notes,
            "figures": Value::from_iter(figures),
            "targets": Value::from_iter(targets),
        })
    }
}
