//! Progress bars on standard error. They show only on a terminal, and leave nothing behind.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar over `total` bytes.
pub(crate) fn bytes(what: &'static str, total: u64) -> ProgressBar {
    bar(what, total, "{msg} {wide_bar} {bytes}/{total_bytes} {eta}")
}

/// A callback that shows the share of some work that is done, until it is dropped.
pub(crate) fn share(what: &'static str) -> impl Fn(f64) + Sync {
    let show = phases();
    move |done| show(what, done)
}

/// As `share`, for work in named phases. The bar restarts with each phase.
pub(crate) fn phases() -> impl Fn(&'static str, f64) + Sync {
    const STEPS: u64 = 1000;
    let bar = bar("", STEPS, "{msg} {wide_bar} {percent}% {eta}");
    move |what, done| {
        if bar.message() != what {
            bar.reset();
            bar.set_message(what);
        }
        bar.set_position((done * STEPS as f64) as u64);
    }
}

fn bar(what: &'static str, total: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    ProgressBar::new(total)
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear)
}
