//! Reads values from the files that designers type, by the descriptions of their types.

#[cfg(feature = "csv")]
mod csv;

#[cfg(feature = "csv")]
pub use self::csv::{from_csv, value_from_csv};

#[cfg(feature = "serde")]
use crate::value::parsed::{Seed, StaticSchema};
use crate::{
    Error, Lip,
    error::Class,
    once_map::OnceMap,
    registry,
    schema::{NodeId, Schema},
    types::Copier,
    value::{Input, OwnedValue},
};
use alloc::sync::Arc;
use core::any::TypeId;

/// The cached schema of one type. Without the cache, deserializing would build a schema for every
/// `Poly`.
struct CachedSchema {
    ty: TypeId,
    /// The registry's revision when the schema was made. A later registration may add an
    /// implementor.
    registry_revision: usize,
    schema: Arc<Schema>,
    root: NodeId,
    #[cfg(feature = "serde")]
    for_serde: StaticSchema,
}

impl CachedSchema {
    fn of<T: Lip>() -> Result<&'static Self, Error> {
        static ALL: OnceMap<CachedSchema> = OnceMap::new();
        let (ty, registry_revision) = (TypeId::of::<T>(), registry::revision());
        let is_it = |it: &Self| it.ty == ty && it.registry_revision == registry_revision;
        if let Some(known) = ALL.get(T::ID).find(|it| is_it(it)) {
            return Ok(known);
        }
        let schema = Arc::new(Schema::of::<T>()?);
        Ok(ALL.get_or_insert(T::ID, is_it, || Self {
            ty,
            registry_revision,
            schema: schema.clone(),
            root: schema.root(T::ID).expect("it is the schema of `T`"),
            #[cfg(feature = "serde")]
            for_serde: StaticSchema::new(schema.clone()),
        }))
    }

    /// Builds an authored `T` from `input`. Its references remember their names.
    fn build_authored<T: Lip>(&self, input: Input<'_>) -> Result<T, Error> {
        let value = OwnedValue::build(&self.schema, self.root, input)?;
        // If a `validate` hook refuses the value, the text is at fault, so the error must not count
        // as damage.
        let loaded = value.load::<T>().map_err(|error| error.classed(Class::Other))?;
        Ok(Copier::of::<T>(&loaded).naming(&value.data().names).value::<T>(&loaded))
    }
}

/// Reads one value from the bytes of a JSON file, in which comments and trailing commas are allowed.
///
/// `T` needs no serde. Members, variants and flags go by their names or aliases, references by the
/// names of their items, and a member that has a default or is an `Opt` may be left out.
///
/// ```
/// use lip::{Lip, Opt, Str};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Weapon { title: Str, #[lip(default = 1)] hands: u8, charges: Opt<u16> }
///
/// let axe: Weapon = lip::from_json(r#"{ "title": "Axe", /* for now */ }"#)?;
/// assert_eq!((&*axe.title, axe.hands, axe.charges), ("Axe", 1, Opt::None));
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If the text is not a valid `T`. The error has the line and the member.
#[cfg(feature = "json")]
pub fn from_json<T: Lip>(bytes: impl AsRef<[u8]>) -> Result<T, Error> {
    let text = crate::value::json::strict_text(bytes.as_ref())?;
    CachedSchema::of::<T>()?.build_authored(Input::of_json(&text)?)
}

/// As [`from_json`], for a root of `schema`.
#[cfg(feature = "json")]
pub fn value_from_json(
    schema: &Arc<Schema>,
    ty: NodeId,
    bytes: &[u8],
) -> Result<OwnedValue, Error> {
    OwnedValue::build(schema, ty, Input::of_json(&crate::value::json::strict_text(bytes)?)?)
}

/// Reads a `T` by its description. The outer error comes from the format, and has the position in
/// the text.
#[cfg(feature = "serde")]
pub(crate) fn deserialize<'de, T: Lip, D: serde::Deserializer<'de>>(
    input: D,
) -> Result<Result<T, Error>, D::Error> {
    use serde::de::DeserializeSeed;
    let cached = match CachedSchema::of::<T>() {
        Ok(cached) => cached,
        Err(error) => return Ok(Err(error)),
    };
    let parsed = Seed::new(&cached.for_serde, cached.root).deserialize(input)?;
    Ok(cached.build_authored(parsed.as_input()))
}

/// As [`from_json`], for RON. An `Opt` may be typed without its `Some`.
///
/// ```
/// # use lip::{Lip, Opt, Str};
/// # #[derive(Lip)]
/// # #[repr(C)]
/// # struct Weapon { title: Str, #[lip(default = 1)] hands: u8, charges: Opt<u16> }
/// let wand: Weapon = lip::from_ron(r#"Weapon(title: "Wand", charges: 12)"#)?;
/// assert_eq!((wand.hands, wand.charges), (1, Opt::Some(12)));
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If the text is not a valid `T`. The error has the line or the member.
#[cfg(feature = "ron")]
pub fn from_ron<T: Lip>(bytes: impl AsRef<[u8]>) -> Result<T, Error> {
    use alloc::string::ToString;
    let text = crate::value::json::decode_text(bytes.as_ref())?;
    let options =
        ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
    let read = || {
        let mut input = ron::Deserializer::from_str_with_options(&text, &options)?;
        let value = deserialize(&mut input).and_then(|value| input.end().map(|()| value));
        value.map_err(|error| input.span_error(error))
    };
    read().map_err(|ron::error::SpannedError { code, span }| {
        let error = Error::from(crate::ErrorKind::Text { what: code.to_string() });
        error.at_line(span.start.line, Some(span.start.col))
    })?
}

/// As [`from_json`], for TOML, whose root is a struct or a `Map`.
///
/// ```
/// # use lip::{Lip, Map, Opt, Str};
/// # #[derive(Lip)]
/// # #[repr(C)]
/// # struct Weapon { title: Str, #[lip(default = 1)] hands: u8, charges: Opt<u16> }
/// let weapons: Map<Str, Weapon> = lip::from_toml("[bow]\ntitle = 'Longbow'\nhands = 2")?;
/// assert_eq!(weapons["bow"].hands, 2);
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If the text is not a valid `T`. The error has the line or the member.
#[cfg(feature = "toml")]
pub fn from_toml<T: Lip>(bytes: impl AsRef<[u8]>) -> Result<T, Error> {
    let text = crate::value::json::decode_text(bytes.as_ref())?;
    toml::Deserializer::parse(&text).and_then(deserialize).map_err(|cause| {
        let error = Error::from(crate::ErrorKind::Text { what: cause.message().into() });
        match cause.span().and_then(|span| text.get(..span.start)) {
            Some(before) => error.after(before),
            None => error,
        }
    })?
}
