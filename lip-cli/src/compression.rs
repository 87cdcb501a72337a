//! Reads the value of a `--compression`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lip::Compression;

pub(crate) fn parser() -> impl TypedValueParser<Value = Compression> {
    let value = |it: Compression| {
        PossibleValue::new(it.name()).aliases((it == Compression::default()).then_some("default"))
    };
    let all = move || Compression::ALL.iter().copied();
    PossibleValuesParser::new(all().map(value)).map(move |name| {
        all().find(|&it| value(it).matches(&name, false)).expect("clap has checked the name")
    })
}
