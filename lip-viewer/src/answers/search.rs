//! Finds items by name or id, and values by what they hold.

use super::{Line, LineTarget, Report, Tone, Topic};
use crate::{
    Failure,
    document::{Entry, EntryKind, Location, Snapshot},
    inspect::{MemberRow, text},
    limits::MAX_LISTED_VALUES,
};
use lip::{
    ItemId,
    schema::{Scalar, Shape},
    value::{OwnedValue, Value, View, json::Names},
};

/// Fewer hex digits than this are more likely part of a name than of an id.
const MIN_ID_DIGITS: usize = 8;

/// Matches an entry if its name contains all the search words, ignoring case, or if its id contains
/// the search text.
pub(crate) struct NameSearch {
    words: Vec<String>,
    id: Option<String>,
    /// The hash of the whole search text, which finds an item whose name has been stripped.
    name_hash: u64,
}

impl NameSearch {
    pub(crate) fn new(text: &str) -> Self {
        let (text, lower) = (text.trim(), text.trim().to_lowercase().replace('\\', "/"));
        let id = lower.trim_start_matches('#').trim_start_matches("0x");
        let is_id =
            id.len() >= MIN_ID_DIGITS && id.chars().all(|it| it.is_ascii_hexdigit() || it == ':');
        Self {
            words: lower.split_whitespace().map(String::from).collect(),
            id: is_id.then(|| id.into()),
            name_hash: ItemId::hash_of(text),
        }
    }

    pub(crate) fn matches(&self, entry: &Entry) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let name = entry.name.to_lowercase().replace('\\', "/");
        self.words.iter().all(|word| name.contains(word)) || self.matches_id(entry.key.id)
    }

    fn matches_id(&self, id: ItemId) -> bool {
        id.name_hash() == self.name_hash
            || self.id.as_ref().is_some_and(|digits| id.to_string().contains(digits))
    }
}

/// A search for a text in every value of every item.
#[derive(Clone, PartialEq)]
pub(crate) struct ValueSearch {
    pub(crate) snapshot: Snapshot,
    pub(crate) text: String,
}

/// The text of a [`ValueSearch`], parsed for each kind of value that it could match.
struct Needle<'a> {
    lower: String,
    integer: Option<i128>,
    float: Option<f64>,
    by_name: NameSearch,
    names: &'a Names,
}

impl Topic for ValueSearch {
    const LABEL: &str = "Searching the values";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let catalog = &self.snapshot.catalog;
        let needle = Needle::new(self.text.trim(), &catalog.names);
        let (mut found, mut unread, mut is_truncated) = (Vec::new(), 0, false);
        for (number, entry) in catalog.entries().iter().enumerate() {
            report.progress.step(number, catalog.entries().len())?;
            if !matches!(entry.kind, EntryKind::Item | EntryKind::Game) {
                continue;
            }
            match self.snapshot.read(entry).value() {
                Some(item) => needle.find_in(entry, item, &mut found),
                None => unread += 1,
            }
            is_truncated = found.len() > MAX_LISTED_VALUES;
            if is_truncated {
                found.truncate(MAX_LISTED_VALUES);
                break;
            }
        }
        let start = if is_truncated { "The first " } else { "" };
        let heading = format!("{start}{} with “{}”", text::count(found.len(), "value"), self.text);
        report.add(Line::new(heading).tone(Tone::Heading));
        if unread > 0 {
            let items = text::count(unread, "item");
            report.add(Line::new(format!("{items} could not be read")).tone(Tone::Fault));
        }
        found.into_iter().for_each(|line| report.add(line));
        Ok(())
    }
}

impl<'a> Needle<'a> {
    fn new(text: &str, names: &'a Names) -> Self {
        let lower = text.to_lowercase();
        let hex = lower.strip_prefix("0x").map(|digits| i128::from_str_radix(digits, 16));
        let integer = hex.unwrap_or_else(|| lower.parse()).ok();
        Self { integer, float: lower.parse().ok(), lower, by_name: NameSearch::new(text), names }
    }

    /// Adds a line for each match, until `found` is over the limit.
    fn find_in(&self, entry: &Entry, item: &OwnedValue, found: &mut Vec<Line>) {
        let mut walk = item.root().walk();
        while let Some(child) = walk.next().filter(|_| found.len() <= MAX_LISTED_VALUES) {
            if self.skips(child.value) {
                walk.skip_parts();
            } else if self.matches(child.value) {
                let member_row = MemberRow::of(item.root(), child.value);
                let note =
                    format!("{} = {}", member_row.path, text::summary(child.value, self.names));
                let location = Location { key: entry.key, address: member_row.address };
                found.push(Line::new(entry.title()).note(note).target(LineTarget::Value(location)));
            }
        }
    }

    /// Whether the search skips `value`. Matches in bulk data, such as texels and vertices, would
    /// crowd out all others.
    fn skips(&self, value: Value<'_>) -> bool {
        match value.ty().shape {
            Shape::Block { .. } => true,
            Shape::Array(element) => {
                let element = &value.schema()[element];
                let are_bytes = matches!(element.shape, Shape::Scalar(Scalar::U8));
                let is_number = self.float.is_some() || self.integer.is_some();
                are_bytes
                    || (!is_number && matches!(element.shape, Shape::Scalar(it) if it.is_float()))
            }
            _ => false,
        }
    }

    fn matches(&self, value: Value<'_>) -> bool {
        let has_it = |text: &str| text.to_lowercase().contains(&self.lower);
        match (value.view(), &value.ty().shape) {
            (View::Str(text), _) => has_it(text),
            (View::Char(letter), _) => letter.to_lowercase().eq(self.lower.chars()),
            (View::Bool(is_set), _) => self.lower.parse() == Ok(is_set),
            (View::Integer(number), _) => self.integer == Some(number),
            (View::Float(number), Shape::Scalar(Scalar::F64)) => self.float == Some(number),
            (View::Float(number), _) => self.float.map(|it| it as f32) == Some(number as f32),
            (View::Enum(variant, _), _) => has_it(&variant.name),
            (View::Flags(bits), Shape::Flags(set)) => set
                .flags
                .iter()
                .any(|flag| flag.1 != 0 && bits & flag.1 == flag.1 && has_it(&flag.0)),
            (View::Ref(id) | View::SoftRef(id), _) if id != ItemId::NULL => {
                value.reference_name().or_else(|| self.names.get(id)).is_some_and(has_it)
                    || self.by_name.matches_id(id)
            }
            _ => false,
        }
    }
}
