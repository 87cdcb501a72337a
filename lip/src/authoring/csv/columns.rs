//! Matches the columns of a table with the members of its rows.

use super::{
    cells::{self, Decimals},
    error_at_line,
    rows::{CsvRow, Sheet},
};
use crate::{
    Error, ErrorKind,
    schema::{MemberNode, NodeId, Schema, Shape},
    value::spelling,
};
use alloc::{format, string::String, vec, vec::Vec};

/// The type that a table is read as.
pub(super) struct TableType<'a> {
    schema: &'a Schema,
    /// The members that lead from the root to the list of rows.
    wrappers: Vec<&'a MemberNode>,
    /// The type of a row, or of the value in a map's entry.
    row: NodeId,
    /// The two members of a map's entry.
    entry: Option<[&'a MemberNode; 2]>,
}

/// A column's index, and the members that lead from a row to the column's value.
struct Column<'a> {
    index: usize,
    path: Vec<&'a MemberNode>,
}

/// The letters of a heading or a name, in lower case and without spaces, `_` and `-`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-')
        .flat_map(char::to_lowercase)
}

impl<'a> TableType<'a> {
    pub(super) fn of(schema: &'a Schema, root: NodeId) -> Result<Self, Error> {
        let (mut wrappers, mut ty) = (Vec::new(), root);
        loop {
            let data =
                schema[ty].shape.struct_members().iter().filter(|it| schema[it.ty].holds_data());
            let (row, entry) = match (&schema[ty].shape, &data.collect::<Vec<_>>()[..]) {
                (_, &[only]) => {
                    wrappers.push(only);
                    ty = only.ty;
                    continue;
                }
                (&Shape::Map(entry), _)
                    if let [key, value] = schema[entry].shape.struct_members() =>
                {
                    (value.ty, Some([key, value]))
                }
                (shape, _)
                    if let Some(row) = shape.element()
                        && !schema[row].shape.struct_members().is_empty() =>
                {
                    (row, None)
                }
                _ => {
                    let expected = "an `Array` of structs or a `Map` to read a table as";
                    return Err(ErrorKind::mismatch(
                        expected,
                        format!("a `{}`", schema[root].name),
                    )
                    .into());
                }
            };
            return Ok(Self { schema, wrappers, row, entry });
        }
    }

    pub(super) fn knows(&self, heading: &str) -> bool {
        self.path(heading).is_ok()
    }

    /// The members that lead from a row to the column with this heading.
    fn path(&self, heading: &str) -> Result<Vec<&'a MemberNode>, ErrorKind> {
        let mut ty = self.row;
        let step = |name: &str| {
            let owner = &self.schema[cells::unwrapped(self.schema, ty)];
            let members = owner.shape.struct_members();
            let is_alike = |it: &MemberNode| {
                [&it.name]
                    .into_iter()
                    .chain(&it.notes.aliases)
                    .any(|it| letters(it).eq(letters(name)))
            };
            let index = spelling::member(owner, members, name.trim(), 0);
            let index = index.or_else(|error| members.iter().position(is_alike).ok_or(error))?;
            ty = members[index].ty;
            Ok(&members[index])
        };
        heading.split('.').map(step).collect()
    }

    /// The columns that have values, sorted so that those within one member are neighbours.
    fn columns(&self, header: &CsvRow) -> Result<Vec<Column<'a>>, Error> {
        let has_members =
            !self.schema[cells::unwrapped(self.schema, self.row)].shape.struct_members().is_empty();
        let mut columns = Vec::new();
        for (index, heading) in header.cells.iter().enumerate().filter(|(_, it)| is_read(it)) {
            let within_row = self.path(heading);
            if let Some([key, _]) = self.entry.filter(|_| columns.is_empty()) {
                columns.push(Column { index, path: vec![key] });
                // The row may hold its own key as well.
                if within_row.is_err() {
                    continue;
                }
            }
            let within_row = if has_members { within_row } else { Ok(Vec::new()) };
            let within_row = within_row.map_err(|kind| {
                let notes = "put # before the heading of a column that is only for people";
                let keys = self.entry.map_or("", |_| ", or put it first if it has the keys");
                error_at_line(header.line, format!("{kind}\n  {notes}{keys}"))
            })?;
            let path = self.entry.map(|[_, value]| value).into_iter().chain(within_row).collect();
            columns.push(Column { index, path });
        }
        let names = |column: &Column<'a>| column.path.iter().map(|it| &it.name).collect::<Vec<_>>();
        columns.sort_by_cached_key(names);
        match columns.array_windows().find(|[a, b]| names(b).starts_with(&names(a))) {
            Some(pair) => {
                let [a, b] = pair.each_ref().map(|column| &header.cells[column.index]);
                Err(error_at_line(
                    header.line,
                    format!("the columns {a:?} and {b:?} are for the same member"),
                ))
            }
            None => Ok(columns),
        }
    }

    /// The JSON of the whole table, with each row on the line that it has in `sheet`.
    pub(super) fn json(&self, sheet: &Sheet) -> Result<String, Error> {
        let columns = self.columns(&sheet.header)?;
        let mut decimals = Decimals::new(sheet.allows_decimal_comma);
        let mut json: String =
            self.wrappers.iter().map(|it| format!("{{{}:", cells::quoted(&it.name))).collect();
        json.push('[');
        let mut line = 1;
        for (number, row) in sheet.rows.iter().enumerate() {
            check_width(row, &sheet.header)?;
            if number > 0 {
                json.push(',');
            }
            json.extend(core::iter::repeat_n('\n', row.line - line));
            line = row.line;
            json.push_str(&self.object(row, &sheet.header, &columns, 0, &mut decimals)?);
        }
        decimals.check()?;
        json.push(']');
        json.push_str(&"}".repeat(self.wrappers.len()));
        Ok(json)
    }

    /// The JSON object for the cells of `columns`, whose paths share their first `depth` members.
    fn object(
        &self,
        row: &CsvRow,
        header: &CsvRow,
        columns: &[Column<'a>],
        depth: usize,
        decimals: &mut Decimals,
    ) -> Result<String, Error> {
        let cell = |column: &Column<'_>| row.cells.get(column.index).map_or("", String::as_str);
        let mut entries = Vec::new();
        for group in columns.chunk_by(|a, b| a.path[depth].name == b.path[depth].name) {
            let member = group[0].path[depth];
            let is_empty = group.iter().all(|column| cell(column).trim().is_empty());
            let value = if is_empty && spelling::check_optional(self.schema, member).is_ok() {
                continue;
            } else if group[0].path.len() > depth + 1 {
                self.object(row, header, group, depth + 1, decimals)?
            } else {
                let heading = header.cells[group[0].index].trim();
                cells::json(self.schema, member.ty, cell(&group[0]), row.line, decimals).map_err(
                    |what| error_at_line(row.line, format!("column {heading:?}: {what}")),
                )?
            };
            entries.push(format!("{}:{value}", cells::quoted(&member.name)));
        }
        Ok(format!("{{{}}}", entries.join(",")))
    }
}

fn is_read(heading: &str) -> bool {
    !heading.trim().is_empty() && !heading.trim_start().starts_with('#')
}

/// Refuses a cell that has no heading, as it would be lost.
fn check_width(row: &CsvRow, header: &CsvRow) -> Result<(), Error> {
    let has_heading =
        |index: usize| header.cells.get(index).is_some_and(|it| !it.trim().is_empty());
    let mut cells = row.cells.iter().enumerate();
    match cells.find(|&(index, cell)| !has_heading(index) && !cell.trim().is_empty()) {
        Some((index, cell)) => Err(error_at_line(
            row.line,
            format!(
                "{cell:?} is in column {}, which has no heading\n  put a cell that holds the delimiter in quotes",
                index + 1
            ),
        )),
        None => Ok(()),
    }
}
