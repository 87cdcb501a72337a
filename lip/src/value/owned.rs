//! A whole item that needs no Rust type, and the edits that can be made to it.

use super::{
    Data, Value, View,
    build::{Builder, Edit, Origin, ValueSource},
};
use crate::{
    BadLink, Error, ErrorKind, ItemId, Lip, Loaded, Path, Target, UnitWriter,
    schema::{Schema, Shape},
    write::HostItem,
};
use alloc::{format, sync::Arc};
use core::fmt;

/// A checked value with all that it owns, laid out as an item on disk for any target.
///
/// Cloning is cheap, and an edit leaves the clones unchanged. An edit lays the whole item out
/// again, so it takes time in proportion to the item's size. A failed edit changes nothing.
///
/// ```
/// use lip::{Array, Path, Str, value::OwnedValue};
///
/// let mut rooms = OwnedValue::of(&Array::from([Str::from("moat"), Str::from("keep")]))?;
/// let hall = OwnedValue::of(&Str::from("great hall"))?;
/// rooms.insert(&Path::default(), 1, hall.root())?;
/// rooms.remove(&Path::default(), 0)?;
/// assert_eq!(rooms.load::<Array<Str>>()?[..], ["great hall", "keep"]);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone)]
pub struct OwnedValue {
    /// Invariant: the type of `data` is a root of this schema.
    schema: Arc<Schema>,
    data: Arc<Data>,
}

/// What an edit puts into an item: a [`Value`], JSON, or a default.
///
/// A value may come from another item, target or version, as long as it converts without loss.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(super) source: ValueSource<'a>,
    /// The JSON text from which errors get their line numbers.
    pub(super) json: Option<&'a str>,
}

impl<'a> Input<'a> {
    /// The member's default. A member without one gets zero, an empty value or the first variant.
    pub const DEFAULT: Self = Self { source: ValueSource::Blank, json: None };

    /// As [`DEFAULT`](Self::DEFAULT), but an `Opt` gets a value.
    pub const SOME: Self = Self { source: ValueSource::Filled, json: None };

    /// The variant of an enum or the implementor of a `Poly` that has this name, with defaults for
    /// its members.
    #[must_use]
    pub fn variant(name: &'a str) -> Self {
        Self { source: ValueSource::Variant(name), json: None }
    }

    fn size(self) -> usize {
        match self.source {
            ValueSource::Value(value, _) => value.data.bytes.len(),
            // Parsed values are in memory already, so the work needs no limit.
            #[cfg(feature = "serde")]
            ValueSource::Parsed(_) => usize::MAX,
            _ => self.json.map_or(0, str::len),
        }
    }
}

impl<'a> From<Value<'a>> for Input<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { source: ValueSource::Value(value, Origin::Other), json: None }
    }
}

impl OwnedValue {
    pub(crate) fn new(schema: Arc<Schema>, data: Data) -> Self {
        Self { schema, data: data.into() }
    }

    /// A copy of `value`, with the schema that [`Schema::of`] gives for its type.
    ///
    /// # Errors
    /// As for [`to_bytes`](crate::to_bytes).
    pub fn of<T: Lip>(value: &T) -> Result<Self, Error> {
        // Writing registers the implementors that the value holds, so it comes first.
        let HostItem { bytes, geometry, reference_names, .. } = HostItem::of(value)?;
        let schema = Schema::of::<T>()?;
        let root = schema.root(T::ID).expect("it is the schema of `T`");
        let mut data = Data::check(&schema, root, bytes, geometry, Target::HOST)?;
        reference_names.into_iter().for_each(|(id, name)| data.names.add(id, name));
        Ok(Self::new(schema.into(), data))
    }

    /// A value of the root `ty` for the host, from what a person has typed.
    #[cfg(any(feature = "json", feature = "serde"))]
    pub(crate) fn build(
        schema: &Arc<Schema>,
        ty: crate::schema::NodeId,
        input: Input<'_>,
    ) -> Result<Self, Error> {
        let builder =
            Builder::new(schema, ty, Target::HOST, input.size()).with_json_text(input.json);
        Ok(Self::new(schema.clone(), builder.build(input.source)?))
    }

    /// The value as a `T`, converted first if it is for another target.
    ///
    /// # Errors
    /// As for [`load`](crate::load()).
    pub fn load<T: Lip>(&self) -> Result<Loaded<T>, Error> {
        let mut unit = UnitWriter::single_value(Target::HOST);
        // The schema is needed only to report how types differ, so leave it out if they match.
        if self.schema.version(T::ID) == Some(T::TYPE.version())
            && self.data.implementors.is_empty()
        {
            unit = unit.strip();
        }
        unit.copy(&super::UnitItem::nameless(self.clone()))?;
        crate::load(unit.into_bytes()?)
    }

    /// The value itself.
    #[must_use]
    pub fn root(&self) -> Value<'_> {
        Value::root(&self.schema, &self.data)
    }

    /// The value that `path` leads to from the root.
    ///
    /// # Errors
    /// As for [`Value::get`].
    pub fn get(&self, path: &Path) -> Result<Value<'_>, Error> {
        self.root().get(path)
    }

    /// The innermost value that has the byte at `offset`, or the string that does. Padding within a
    /// value belongs to it, and padding between values to none.
    #[must_use]
    pub fn value_at(&self, offset: usize) -> Option<Value<'_>> {
        self.root().value_at(offset)
    }

    /// Each `Ref` and `SoftRef` that is not null, with the item that it names.
    pub fn references(&self) -> impl Iterator<Item = (Value<'_>, ItemId)> {
        let values = self.data.references.iter().map(|&place| self.root().with(place));
        values.map(|value| (value, value.item_id()))
    }

    /// Checks that reading every string takes time in proportion to the item's size. With shared
    /// strings it may not.
    ///
    /// # Errors
    /// If the strings expand to more text than the [limits](crate::limits::MAX_EXPANSION) allow.
    pub fn check_expansion(&self) -> Result<(), Error> {
        Ok(self.data.check_expansion()?)
    }

    /// The schema that describes the value.
    #[must_use]
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The platform that the value is laid out for.
    #[must_use]
    pub fn target(&self) -> Target {
        self.data.target
    }

    /// The item as it is on disk, once it is decompressed.
    #[must_use]
    pub fn bytes(&self) -> &[u8] {
        &self.data.bytes
    }

    pub(crate) fn data(&self) -> &Data {
        &self.data
    }

    /// The same value for `target`: the bytes that a program there would have written.
    ///
    /// # Errors
    /// If the value exceeds a [limit](crate::limits) on that target.
    pub fn to_target(&self, target: Target) -> Result<Self, Error> {
        if target == self.target() {
            return Ok(self.clone());
        }
        Ok(Self::new(self.schema.clone(), self.data.transcode(&self.schema, target)?))
    }

    /// Replaces the value at `path`. A weak pointer into the old value keeps its path, and so
    /// points into the new value.
    ///
    /// # Errors
    /// If the path leads nowhere, `input` does not fit, or a weak pointer would lose its target.
    pub fn set<'a>(&mut self, path: &Path, input: impl Into<Input<'a>>) -> Result<(), Error> {
        let input = input.into();
        self.data = self.edited(self.get(path)?, Edit::Replace(input.source), input)?;
        Ok(())
    }

    /// Inserts an element at `index` into the array or block at `path`. For a map it inserts an
    /// entry, whose key decides its position. Weak pointers follow their targets.
    ///
    /// # Errors
    /// If the path does not lead to an array, block or map, `index` is past its end, or `input`
    /// does not fit.
    pub fn insert<'a>(
        &mut self,
        path: &Path,
        index: usize,
        input: impl Into<Input<'a>>,
    ) -> Result<(), Error> {
        let input = input.into();
        self.data =
            self.edited(self.array(path, index, 1)?, Edit::Insert(index, input.source), input)?;
        Ok(())
    }

    /// Takes an element out of the array, block or map at `path`. Weak pointers follow their targets.
    ///
    /// # Errors
    /// If there is no such element, or a weak pointer points at it or into it.
    pub fn remove(&mut self, path: &Path, index: usize) -> Result<(), Error> {
        self.data =
            self.edited(self.array(path, index, 0)?, Edit::Remove(index), Input::DEFAULT)?;
        Ok(())
    }

    /// The array at `path`, if `index` is below its length plus `slack`.
    fn array(&self, path: &Path, index: usize, slack: usize) -> Result<Value<'_>, Error> {
        let array = self.get(path)?.innermost();
        let len = match (&array.ty().shape, array.view()) {
            (Shape::Array(_) | Shape::Block { .. } | Shape::Map(_), View::Elements(it)) => it.len(),
            _ => {
                let found = format!("a `{}`", array.ty().name);
                let kind = ErrorKind::mismatch("an `Array`, a `Block` or a `Map`", found);
                return Err(self.data.error_at(&self.schema, array.place, kind));
            }
        };
        if index >= len + slack {
            let path = path.steps().iter().cloned().chain([index.into()]).collect();
            let cause = BadLink::OutOfBounds { step: index.into(), len };
            return Err(ErrorKind::BadPath { path, cause }.into());
        }
        Ok(array)
    }

    fn edited(
        &self,
        value: Value<'_>,
        edit: Edit<'_>,
        input: Input<'_>,
    ) -> Result<Arc<Data>, Error> {
        let builder = Builder::new(&self.schema, self.data.root(), self.target(), input.size());
        Ok(builder
            .editing(value.place, edit)
            .with_json_text(input.json)
            .rebuild(self.root())?
            .into())
    }
}

impl fmt::Debug for OwnedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, size) = (&self.root().ty().name, self.bytes().len());
        write!(f, "OwnedValue({name}, {size} bytes for {})", self.target().name())
    }
}
