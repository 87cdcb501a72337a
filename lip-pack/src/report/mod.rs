//! One HTML page of figures, charts and tables, with no script and nothing to fetch.

mod axis;
mod chart;
mod head_path;
mod simulation;
mod text;

pub use axis::Axis;
pub use chart::{Chart, Ink};

pub(crate) use head_path::{HeadMove, head_moves};

use crate::save::save;
use lip::Error;
use std::{fmt, io::Write, path::Path};
use text::Escaped;

/// A report of load times, which `Display` formats as one HTML page. All text that is added is
/// escaped.
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    /// The HTML of the figures above the first section.
    figures: String,
    sections: Vec<Section>,
}

/// A heading, and what follows it in the order in which it is added.
#[derive(Clone, Debug)]
pub struct Section {
    title: String,
    html: String,
}

impl Report {
    /// A page with nothing but its title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), figures: String::new(), sections: Vec::new() }
    }

    /// Writes the page, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save(path.as_ref(), |file| write!(file, "{self}"))
    }
}

impl Section {
    /// An empty section.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), html: String::new() }
    }

    /// Appends the section to `report`.
    pub fn add_to(self, report: &mut Report) {
        report.sections.push(self);
    }

    /// Adds a paragraph.
    #[must_use]
    pub fn text(mut self, text: &str) -> Self {
        self.html += &format!("<p>{}</p>\n", Escaped(text));
        self
    }

    /// Adds large figures, each with its label.
    #[must_use]
    pub fn figures<'a>(mut self, figures: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        self.html += &figures_html(figures);
        self
    }

    /// Adds a chart.
    #[must_use]
    pub fn chart(mut self, chart: &Chart) -> Self {
        self.html += &format!("<figure>{chart}</figure>\n");
        self
    }

    /// Adds a table, whose columns after the first are for numbers. A long one scrolls.
    #[must_use]
    pub fn table<const N: usize>(
        mut self,
        heading: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let row = |tag: &str, cells: [&str; N]| {
            let cells = cells.map(|cell| format!("<{tag}>{}</{tag}>", Escaped(cell)));
            format!("<tr>{}</tr>\n", cells.concat())
        };
        let rows: String =
            rows.into_iter().map(|it| row("td", it.each_ref().map(|it| &**it))).collect();
        self.html +=
            &format!("<div class=\"table\"><table>{}{rows}</table></div>\n", row("th", heading));
        self
    }
}

fn figures_html<'a>(figures: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let figure = |(label, value): (&str, String)| {
        format!("<div><dt>{}</dt><dd>{}</dd></div>\n", Escaped(label), Escaped(&value))
    };
    format!("<dl>\n{}</dl>\n", figures.into_iter().map(figure).collect::<String>())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, style) = (Escaped(&self.title), include_str!("style.css"));
        writeln!(
            f,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n<main>\n<h1>{title}</h1>"
        )?;
        f.write_str(&self.figures)?;
        for Section { title, html } in &self.sections {
            writeln!(f, "<section>\n<h2>{}</h2>\n{html}</section>", Escaped(title))?;
        }
        writeln!(f, "</main>\n</html>")
    }
}
