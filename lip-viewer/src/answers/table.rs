//! An array or a map as rows and columns, with the languages of its item side by side.

use crate::{
    Failure,
    document::{Key, Location, Snapshot},
    inspect::{Address, child_at, child_count, text, value_at},
    jobs::{Progress, Shared},
};
use lip::{
    ItemId, Language,
    schema::{NodeId, Schema, Shape},
    value::{OwnedValue, Value, View, json::Names},
};
use std::collections::HashMap;

/// A struct that is nested this deep in a row gets one column, rather than one for each member.
const DEEPEST_COLUMN: usize = 3;
/// The indices of the key and the value in a map's entry.
const KEY: usize = 0;
const VALUE: usize = 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sort {
    pub(crate) column: usize,
    pub(crate) is_descending: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct TableQuery {
    pub(crate) snapshot: Snapshot,
    pub(crate) id: ItemId,
    /// The languages to show.
    pub(crate) languages: Vec<Option<Language>>,
    pub(crate) place: Address,
    pub(crate) sort: Option<Sort>,
    /// Changes whenever a game changes the item.
    pub(crate) game_version: u64,
}

pub(crate) struct Table {
    pub(crate) snapshot: Snapshot,
    place: Address,
    /// The item in each language.
    versions: Vec<(Key, OwnedValue)>,
    /// The columns. The first identifies the row, by its index, its key or its member's name.
    pub(crate) columns: Vec<TableColumn>,
    pub(crate) is_map: bool,
    /// For each row in stored order, the index of its element in each version, if that version has
    /// one.
    elements: Vec<Option<u32>>,
    /// The stored rows in the order in which they are shown.
    order: Vec<u32>,
    /// For each version, the row in which each of its elements is shown.
    rows: Vec<Vec<u32>>,
    /// The errors of the languages that could not be read.
    pub(crate) errors: Vec<String>,
}

pub(crate) struct TableColumn {
    pub(crate) title: String,
    /// The version whose values the column shows. `None` means the first version that has the row.
    version: Option<usize>,
    /// The address of the column's value within the row's element.
    address: Address,
}

pub(crate) struct Cell<'a> {
    pub(crate) item: &'a OwnedValue,
    pub(crate) location: Location,
    pub(crate) value: Value<'a>,
}

/// What a cell is sorted by. Empty cells come last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Integer(i128),
    Float(i64),
    Text(Vec<u8>),
    Empty,
}

/// Whether `value` can be shown as a table. A struct can only if it is localised, so that its
/// languages can be compared.
pub(crate) fn is_table(value: Value<'_>, is_localised: bool) -> bool {
    let value = value.innermost();
    match value.ty().shape {
        Shape::Map(_) => true,
        Shape::Array(element)
        | Shape::Block { element, .. }
        | Shape::FixedArray { element, .. } => {
            !matches!(value.schema()[element].shape, Shape::Scalar(_))
        }
        Shape::Struct { .. } => is_localised,
        _ => false,
    }
}

impl Table {
    pub(crate) fn of(query: &TableQuery, progress: &Progress) -> Result<Shared<Self>, Failure> {
        let (snapshot, mut versions, mut errors) = (&query.snapshot, Vec::new(), Vec::new());
        for &language in &query.languages {
            progress.check()?;
            let key = Key { id: query.id, language };
            let Some(entry) = snapshot.catalog.get(key) else { continue };
            match snapshot.item(entry).and_then(|item| Ok(item.value()?.clone())) {
                Ok(value) => versions.push((key, value)),
                Err(error) => errors.push(error.to_string()),
            }
        }
        let mut table = Self {
            snapshot: snapshot.clone(),
            place: query.place.clone(),
            versions,
            columns: Vec::new(),
            is_map: false,
            elements: Vec::new(),
            order: Vec::new(),
            rows: Vec::new(),
            errors,
        };
        table.find_columns()?;
        table.match_rows();
        progress.check()?;
        table.sort(query.sort);
        Ok(table.into())
    }

    /// The array, map or struct of a version.
    fn container(&self, version: usize) -> Option<Value<'_>> {
        value_at(self.versions[version].1.root(), &self.place).map(Value::innermost)
    }

    fn find_columns(&mut self) -> Result<(), Failure> {
        let first = (0..self.versions.len()).find_map(|version| self.container(version));
        let first =
            first.ok_or_else(|| self.errors.first().map_or("it is gone", String::as_str))?;
        let (schema, shape) = (first.schema(), &first.ty().shape);
        let is_map = matches!(shape, Shape::Map(_));
        let mut members = Vec::new();
        let heading = match shape.element().map(|element| (element, &schema[element].shape)) {
            Some((_, Shape::Struct { members: entry, .. })) if is_map => {
                add_members(schema, entry[VALUE].ty, "", &[VALUE], &mut members);
                ("key", vec![KEY])
            }
            Some((element, _)) => {
                add_members(schema, element, "", &[], &mut members);
                ("#", Address::new())
            }
            None => {
                members.push((String::new(), Address::new()));
                ("member", Address::new())
            }
        };
        let mut columns =
            vec![TableColumn { title: heading.0.into(), version: None, address: heading.1 }];
        for (name, address) in members {
            for (version, (key, _)) in self.versions.iter().enumerate() {
                let title = match (&*name, key.language) {
                    ("", None) => "value".into(),
                    ("", Some(language)) => language.to_string(),
                    (name, language) => crate::document::with_language(name, language),
                };
                columns.push(TableColumn {
                    title,
                    version: Some(version),
                    address: address.clone(),
                });
            }
        }
        self.columns = columns;
        self.is_map = is_map;
        Ok(())
    }

    /// Lines up the rows of all versions. Entries of maps are matched by key, and everything else
    /// by index.
    fn match_rows(&mut self) {
        let (width, mut elements, mut by_key) = (self.versions.len(), Vec::new(), HashMap::new());
        for version in 0..width {
            let Some(container) = self.container(version) else { continue };
            for index in 0..child_count(container) {
                let key = value_at(container, &[index, KEY]).filter(|_| self.is_map && width > 1);
                let next = by_key.len();
                let row = key.map_or(index, |key| {
                    *by_key.entry(text::typed(key, self.names())).or_insert(next)
                });
                elements.resize(elements.len().max((row + 1) * width), None);
                elements[row * width + version] = Some(index as u32);
            }
        }
        self.order = (0..(elements.len() / width) as u32).collect();
        self.elements = elements;
    }

    fn sort(&mut self, sort: Option<Sort>) {
        // Keys that only later languages have would otherwise come at the end.
        let by_key = Sort { column: 0, is_descending: false };
        let sort = sort.or((self.is_map && self.versions.len() > 1).then_some(by_key));
        if let Some(sort) = sort.filter(|sort| sort.column < self.columns.len()) {
            let key = |row: u32| match self.cell(row as usize, sort.column) {
                _ if sort.column == 0 && !self.is_map => SortKey::Integer(row.into()),
                Some(cell) => SortKey::of(cell.value, self.names()),
                None => SortKey::Empty,
            };
            let mut keyed: Vec<_> = self.order.iter().map(|&row| (key(row), row)).collect();
            keyed.sort_by(|(a, _), (b, _)| match sort.is_descending {
                true if *a != SortKey::Empty && *b != SortKey::Empty => b.cmp(a),
                _ => a.cmp(b),
            });
            self.order = keyed.into_iter().map(|(_, row)| row).collect();
        }
        let mut rows = vec![vec![0; self.len()]; self.versions.len()];
        for row in 0..self.len() {
            for (version, element) in self.elements_of(row).iter().enumerate() {
                if let Some(index) = *element {
                    rows[version][index as usize] = row as u32;
                }
            }
        }
        self.rows = rows;
    }

    fn names(&self) -> &Names {
        &self.snapshot.catalog.names
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    fn elements_of(&self, row: usize) -> &[Option<u32>] {
        let width = self.versions.len();
        &self.elements[self.order[row] as usize * width..][..width]
    }

    /// The cell at `row` and `column`, or `None` if the column's language lacks that row.
    pub(crate) fn cell(&self, row: usize, column: usize) -> Option<Cell<'_>> {
        let (column, elements) = (&self.columns[column], self.elements_of(row));
        let version = column.version.or_else(|| elements.iter().position(Option::is_some))?;
        let (key, item) = &self.versions[version];
        let address = [&self.place[..], &[elements[version]? as usize], &column.address].concat();
        let value = value_at(item.root(), &address)?;
        Some(Cell { item, location: Location { key: *key, address }, value })
    }

    /// Whether `column` only holds the rows' indices or member names, rather than values.
    pub(crate) fn is_heading(&self, column: usize) -> bool {
        column == 0 && !self.is_map
    }

    /// A row's index, key or member.
    pub(crate) fn heading(&self, row: usize) -> String {
        let Some(cell) = self.cell(row, 0) else { return String::new() };
        if self.is_map {
            return text::typed(cell.value, self.names());
        }
        let index = cell.location.address[self.place.len()];
        let member = value_at(cell.item.root(), &self.place).and_then(|it| child_at(it, index)?.0);
        member.map_or_else(|| index.to_string(), |member| member.name.clone())
    }

    /// The array, map or struct that the cells of `column` are in.
    pub(crate) fn container_of(&self, column: usize) -> Location {
        let version = self.columns[column].version.unwrap_or(0);
        Location { key: self.versions[version].0, address: self.place.clone() }
    }

    /// The row and the column that have the value at `location`.
    pub(crate) fn position(&self, location: &Location) -> Option<(usize, usize)> {
        let version = self.versions.iter().position(|(key, _)| *key == location.key)?;
        let (&index, within) = location.address.strip_prefix(&self.place[..])?.split_first()?;
        let has_it =
            |it: &TableColumn| it.version == Some(version) && within.starts_with(&it.address);
        let column = self.columns.iter().position(has_it).unwrap_or(0);
        Some((*self.rows[version].get(index)? as usize, column))
    }
}

/// Adds a name and an address for each column that a value of the type `ty` fills.
fn add_members(
    schema: &Schema,
    ty: NodeId,
    name: &str,
    address: &[usize],
    columns: &mut Vec<(String, Address)>,
) {
    let (node, is_row) = (&schema[ty], name.is_empty());
    match &node.shape {
        Shape::Ptr(inner) if is_row && !matches!(schema[*inner].shape, Shape::Ptr(_)) => {
            add_members(schema, *inner, name, address, columns);
        }
        // A vector or a colour reads better in one cell.
        Shape::Struct { members, .. }
            if is_row || (address.len() < DEEPEST_COLUMN && !node.is_uniform()) =>
        {
            for (index, member) in members.iter().enumerate() {
                let name =
                    if is_row { member.name.clone() } else { format!("{name}.{}", member.name) };
                add_members(schema, member.ty, &name, &[address, &[index]].concat(), columns);
            }
        }
        Shape::Padding { .. } | Shape::Runtime => {}
        _ => columns.push((name.into(), address.into())),
    }
}

impl SortKey {
    fn of(value: Value<'_>, names: &Names) -> Self {
        let value = value.innermost();
        match (value.view(), &value.ty().shape) {
            (View::Integer(number), _) => Self::Integer(number),
            (View::Float(number), _) => {
                // As integers, the bits of negative floats are in the wrong order.
                let bits = number.to_bits() as i64;
                Self::Float(if bits < 0 { bits ^ i64::MAX } else { bits })
            }
            (View::Opt(None), _) => Self::Empty,
            (View::Str(text), _) => Self::Text(text::name_order(&text.to_lowercase())),
            (View::Ref(_) | View::SoftRef(_), _) => {
                Self::Text(text::name_order(&text::typed(value, names)))
            }
            (View::Elements(all), Shape::Array(_) | Shape::Block { .. } | Shape::Map(_)) => {
                Self::Integer(all.len() as i128)
            }
            // A vector sorts by its first number.
            _ if value.ty().is_uniform()
                && let Some((_, first)) = child_at(value, 0) =>
            {
                Self::of(first, names)
            }
            _ => Self::Text(text::name_order(&text::summary(value, names))),
        }
    }
}
