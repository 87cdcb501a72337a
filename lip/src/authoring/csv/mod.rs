//! Reads a table from CSV by converting it to JSON. Each row keeps its line number, so the JSON
//! reader supplies the defaults, the checks and the lines of errors.

mod cells;
mod columns;
mod rows;

use super::CachedSchema;
use crate::{
    Error, ErrorKind, Lip,
    schema::{NodeId, Schema},
    value::{Input, OwnedValue, json::decode_text},
};
use alloc::{string::String, sync::Arc};
use columns::TableType;

/// Reads a table from the bytes of a CSV file, as a spreadsheet saves it or a person types it.
///
/// `T` is an `Array` of structs, a `Map`, or a struct whose only member is one of those. The header
/// names the members, with `position.x` for a nested member. The first column has a map's keys. An
/// empty cell means the member's default, `None`, or an empty value. `docs/authoring.md` has all
/// the rules.
///
/// ```
/// use lip::{Array, Lip, Str};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Weapon { title: Str, weight: f32, #[lip(default = 1)] hands: u8 }
///
/// let weapons: Array<Weapon> = lip::from_csv("Title;Weight;Hands\nAxe;2,5;\nBow;1;2\n")?;
/// assert_eq!((weapons[0].weight, weapons[0].hands, weapons[1].hands), (2.5, 1, 2));
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If the text is not a valid `T`, or is ambiguous. The error has the line.
pub fn from_csv<T: Lip>(bytes: impl AsRef<[u8]>) -> Result<T, Error> {
    let cached = CachedSchema::of::<T>()?;
    read_table(&cached.schema, cached.root, bytes.as_ref(), |input| cached.build_authored(input))
}

/// As [`from_csv`], for a root of `schema`.
pub fn value_from_csv(schema: &Arc<Schema>, ty: NodeId, bytes: &[u8]) -> Result<OwnedValue, Error> {
    read_table(schema, ty, bytes, |input| OwnedValue::build(schema, ty, input))
}

fn read_table<T>(
    schema: &Schema,
    ty: NodeId,
    bytes: &[u8],
    build: impl FnOnce(Input<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let table = TableType::of(schema, ty)?;
    let text = decode_text(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    let sheet = rows::read(&text, |heading| table.knows(heading))?;
    let json = table.json(&sheet)?;
    let value = Input::of_json(&json).and_then(build);
    // A column in the generated JSON means nothing in the CSV file, so keep only the line.
    value.map_err(|error| match error.line() {
        Some(line) => error.at_line(line, None),
        None => error,
    })
}

fn error_at_line(line: usize, what: impl Into<String>) -> Error {
    Error::from(ErrorKind::Text { what: what.into() }).at_line(line, None)
}
