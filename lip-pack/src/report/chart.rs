//! Charts in SVG, drawn in the units of their axes.

use super::{Axis, text::Escaped};
use std::{
    fmt::{self, Display},
    ops::Range,
};

/// The margins of the plot, in pixels. The legend is above it.
const TOP: f64 = 34.0;
const RIGHT: f64 = 28.0;
const BOTTOM: f64 = 46.0;
const LEFT: f64 = 84.0;
const LEFT_OF_ROWS: f64 = 146.0;

/// About the width of a character, in pixels.
pub(super) const CHARACTER: f64 = 6.8;

/// A chart, which `Display` gives as an SVG image.
///
/// Later marks cover earlier ones. Each has a `tip`, which shows under the pointer unless it is empty.
#[derive(Clone, Debug)]
pub struct Chart {
    x: Axis,
    y: Axis,
    width: f64,
    height: f64,
    marks: String,
    legend: Vec<(Ink, String)>,
}

/// The colours of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is its name")]
pub enum Ink {
    Blue,
    PaleBlue,
    Navy,
    Orange,
    Green,
    Red,
    Grey,
    PaleGrey,
    Black,
}

impl Ink {
    fn code(self) -> &'static str {
        match self {
            Self::Blue => "#3478e5",
            Self::PaleBlue => "#a5c6f7",
            Self::Navy => "#15357a",
            Self::Orange => "#f08c1a",
            Self::Green => "#1a9e77",
            Self::Red => "#d6333f",
            Self::Grey => "#a9b2c1",
            Self::PaleGrey => "#f1f3f7",
            Self::Black => "#1c2433",
        }
    }
}

impl Chart {
    /// The pixels of a chart that fills the page.
    pub const FULL_WIDTH: u32 = 960;

    /// An empty chart of `[width, height]` pixels, with its margins.
    #[must_use]
    pub fn new(x: Axis, y: Axis, [width, height]: [u32; 2]) -> Self {
        Self {
            x,
            y,
            width: width.into(),
            height: height.into(),
            marks: String::new(),
            legend: Vec::new(),
        }
    }

    fn left(&self) -> f64 {
        if self.y.has_rows() { LEFT_OF_ROWS } else { LEFT }
    }

    fn plot_size(&self) -> [f64; 2] {
        [self.width - self.left() - RIGHT, self.height - TOP - BOTTOM].map(|it| it.max(1.0))
    }

    pub(super) fn pixel(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.plot_size();
        [self.left() + self.x.share(x) * width, TOP + (1.0 - self.y.share(y)) * height]
    }

    fn mark(&mut self, tag: &str, attributes: fmt::Arguments<'_>, tip: &str) {
        self.marks += &match tip {
            "" => format!("<{tag} {attributes}/>\n"),
            _ => format!("<{tag} {attributes}><title>{}</title></{tag}>\n", Escaped(tip)),
        };
    }

    /// Fills a rectangle, which is at least a pixel wide.
    pub fn rect(&mut self, x: Range<f64>, y: Range<f64>, ink: Ink, tip: &str) {
        let ([x0, y0], [x1, y1]) = (self.pixel([x.start, y.start]), self.pixel([x.end, y.end]));
        let (x, y, ink) = (x0.min(x1), y0.min(y1), ink.code());
        let (width, height) = ((x1 - x0).abs().max(1.0), (y1 - y0).abs());
        let attributes = format_args!(
            r#"x="{x:.1}" y="{y:.2}" width="{width:.1}" height="{height:.2}" fill="{ink}""#
        );
        self.mark("rect", attributes, tip);
    }

    /// Draws a line through `points`, so many pixels wide.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = [f64; 2]>,
        width: f64,
        ink: Ink,
        tip: &str,
    ) {
        let pixels = points.into_iter().map(|point| self.pixel(point));
        let mut points: Vec<_> = pixels.map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        points.dedup();
        let (points, ink) = (points.join(" "), ink.code());
        let attributes =
            format_args!(r#"points="{points}" fill="none" stroke="{ink}" stroke-width="{width}""#);
        self.mark("polyline", attributes, tip);
    }

    /// Draws a dot with a radius in pixels.
    pub fn dot(&mut self, point: [f64; 2], radius: f64, ink: Ink, tip: &str) {
        let ([x, y], ink) = (self.pixel(point), ink.code());
        self.mark(
            "circle",
            format_args!(r#"cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{ink}""#),
            tip,
        );
    }

    /// Writes `text` with its middle at `point`.
    pub fn label(&mut self, point: [f64; 2], text: &str) {
        let [x, y] = self.pixel(point);
        self.marks += &Text { x, y, anchor: "middle", text }.to_string();
    }

    /// Says what a colour means.
    pub fn legend(&mut self, ink: Ink, text: &str) {
        self.legend.push((ink, text.into()));
    }

    fn write_axes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], left) = (self.plot_size(), self.left());
        for (value, text) in &self.x.ticks(width / 2.0) {
            let [x, _] = self.pixel([*value, 0.0]);
            writeln!(f, r##"<path d="M{x:.1} {TOP}v{height}" stroke="#e6eaf0"/>"##)?;
            Text { x, y: TOP + height + 14.0, anchor: "middle", text }.fmt(f)?;
        }
        for (value, text) in &self.y.ticks(height) {
            let [_, y] = self.pixel([0.0, *value]);
            if !self.y.has_rows() {
                writeln!(f, r##"<path d="M{left} {y:.1}h{width}" stroke="#e6eaf0"/>"##)?;
            }
            Text { x: left - 8.0, y, anchor: "end", text }.fmt(f)?;
        }
        let (x, y) = (left + width / 2.0, self.height - 10.0);
        Text { x, y, anchor: "middle", text: &self.x.title }.fmt(f)?;
        let title = Text { x: -TOP - height / 2.0, y: 9.0, anchor: "middle", text: &self.y.title };
        writeln!(f, r#"<g transform="rotate(-90)">{title}</g>"#)
    }
}

struct Text<'a> {
    x: f64,
    y: f64,
    anchor: &'static str,
    text: &'a str,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { x, anchor, .. }, y, text) = (self, self.y + 4.0, Escaped(self.text));
        writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
    }
}

impl Display for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, marks, .. } = self;
        writeln!(
            f,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"Inter, system-ui, sans-serif\" \
             font-size=\"12\" fill=\"#566176\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
        )?;
        self.write_axes(f)?;
        let mut x = self.left();
        for (ink, text) in &self.legend {
            writeln!(f, r#"<circle cx="{}" cy="13" r="5" fill="{}"/>"#, x + 5.0, ink.code())?;
            Text { x: x + 15.0, y: 13.0, anchor: "start", text }.fmt(f)?;
            x += 30.0 + CHARACTER * text.chars().count() as f64;
        }
        writeln!(f, "{marks}</svg>")
    }
}
