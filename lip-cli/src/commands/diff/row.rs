//! One line of a diff.

use crate::{item_report::ItemTitle, values::ValueText};
use lip_stream::archive::LoadList;
use lip_tools::Asset;
use serde::Serialize;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Change {
    Added,
    Removed,
    Changed,
    /// The item's memory class differs, or the item is transient in only one of the builds.
    Placement,
    /// The bytes of a raw file differ, or the bytes of an item that has no schema to compare it by.
    Bytes,
}

impl Change {
    pub(super) fn between<T>(old: &Option<T>, new: &Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Changed,
        }
    }
}

/// What a row is about, if it is not about an item.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum RowKind {
    File,
    List,
}

#[derive(Serialize)]
pub(super) struct DiffRow {
    #[serde(flatten)]
    title: ItemTitle,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<RowKind>,
    change: Change,
    /// The path of the changed value, or `None` if the change is to the whole item.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<ValueText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<ValueText>,
}

impl DiffRow {
    pub(super) fn of_asset(asset: Asset<'_>, change: Change) -> Self {
        let (title, kind) = match asset {
            Asset::Item(item) => (ItemTitle::of(item), None),
            Asset::File(_) => (ItemTitle::named(asset), Some(RowKind::File)),
        };
        Self { title, kind, change, path: None, old: None, new: None }
    }

    pub(super) fn list(list: &LoadList, change: Change) -> Self {
        let title = match list.roots.first() {
            Some(root) if list.name.is_empty() => ItemTitle::named(root),
            _ => ItemTitle::named(&list.name),
        };
        Self { title, kind: Some(RowKind::List), change, path: None, old: None, new: None }
    }

    pub(super) fn value(
        title: ItemTitle,
        path: String,
        old: Option<ValueText>,
        new: Option<ValueText>,
    ) -> Self {
        Self { title, kind: None, change: Change::between(&old, &new), path: Some(path), old, new }
    }
}

impl fmt::Display for DiffRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.change {
            Change::Added => '+',
            Change::Removed => '-',
            _ => '~',
        };
        let remark = match (self.kind, self.change) {
            (Some(RowKind::File), _) => " (raw file)",
            (Some(RowKind::List), _) => " (load list)",
            (_, Change::Placement) => ": its memory class or transience differs",
            (_, Change::Bytes) => ": its bytes differ, and there is no schema to say where",
            _ => "",
        };
        write!(f, "{sign} {}{remark}", self.title)?;
        if let Some(path) = &self.path
            && !path.is_empty()
        {
            write!(f, " {path}")?;
        }
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, ": {old} -> {new}"),
            (Some(only), _) | (_, Some(only)) => write!(f, ": {only}"),
            _ => Ok(()),
        }
    }
}
