//! Migrates values that were written for older versions of their types.

use super::{OwnedValue, UnitItem, UnitReader, build::Builder};
use crate::{
    Error, ErrorKind, Lip, Loaded, Path, Redirects, Target, error::Class,
    limits::MAX_LISTED_LOSSES, schema::Schema,
};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use core::fmt;

/// Loads a unit of one item as [`load`](crate::load()) does, even if it was written for an older
/// version of `T` or for another target. The unit must have its schema:
/// [`to_bytes_with_schema`](crate::to_bytes_with_schema) writes one that does.
///
/// ```
/// use lip::{Array, Lip, Str};
///
/// # mod v1 { use lip::{Lip, Str};
/// #[derive(Lip)]
/// #[repr(C)]
/// pub struct Save { pub name: Str, pub gold: u16 }
/// # }
/// # let save = v1::Save { name: "Wren".into(), gold: 120 };
/// let bytes = lip::to_bytes_with_schema(&save)?;
///
/// // A later version of the game
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Save {
///     gold: u64,
///     #[lip(alias = "name")]
///     hero: Str,
///     #[lip(default = 3)]
///     lives: u8,
///     keys: Array<u16>,
/// }
///
/// let save = lip::migrate::<Save>(&bytes)?;
/// assert_eq!((save.gold, &*save.hero, save.lives, save.keys.len()), (120, "Wren", 3, 0));
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If the unit is damaged, has no schema, or holds data that `T` cannot hold. A [`Migration`] can
/// allow losing such data.
pub fn migrate<T: Lip>(bytes: &[u8]) -> Result<Loaded<T>, Error> {
    match crate::load(bytes) {
        Err(error) if error.is_outdated() => {
            let mut unit = UnitReader::from_bytes(bytes)?;
            if unit.head().is_stripped() {
                return Err(Error::from(ErrorKind::NoSchema).classed(Class::Outdated));
            }
            Migration::to(Schema::of::<T>()?).load(&mut unit)
        }
        loaded => loaded,
    }
}

/// Converts values to the types of a schema. Members and variants are matched by name or
/// `#[lip(alias)]`, new members get their defaults, and numbers change type if they keep their
/// value.
///
/// ```
/// use lip::{Lip, schema::Schema, value::{Migration, UnitReader}};
///
/// # mod v1 { use lip::Lip;
/// #[derive(Lip)]
/// #[repr(C)]
/// pub struct Save { pub gold: u32, pub mana: u32 }
/// # }
/// # let save = v1::Save { gold: 120, mana: 5 };
/// let bytes = lip::to_bytes_with_schema(&save)?;
///
/// // A later version of the game, which has no mana
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Save { gold: u32 }
///
/// let mut migration = Migration::to(Schema::of::<Save>()?).allow_loss();
/// let save = migration.load::<Save>(&mut UnitReader::from_bytes(&bytes[..])?)?;
/// assert_eq!(save.gold, 120);
/// assert_eq!(migration.losses()[0].path.to_string(), "mana");
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Debug)]
pub struct Migration {
    schema: Arc<Schema>,
    /// The losses so far, or `None` if losses are refused.
    losses: Option<Vec<Loss>>,
    redirects: Redirects,
}

/// Data that a [`Migration`] has dropped or rounded, at one member of one type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loss {
    /// The type of the items.
    pub ty: String,
    /// The member, with `[]` for each index.
    pub path: Path,
    /// A description of the first loss at this member.
    pub what: String,
    /// How many losses there were at this member.
    pub count: usize,
}

/// The type name of the entry that counts all losses beyond `MAX_LISTED_LOSSES`.
const OTHERS: &str = "(other members)";

impl Loss {
    pub(super) fn note(losses: &mut Vec<Self>, ty: &str, path: Path, what: String) {
        let is_full = losses.len() >= MAX_LISTED_LOSSES;
        match losses.iter().position(|loss| loss.ty == ty && loss.path == path) {
            Some(known) => losses[known].count += 1,
            None if is_full && ty != OTHERS => {
                Self::note(losses, OTHERS, Path::default(), "not listed".into())
            }
            None => losses.push(Self { ty: ty.into(), path, what, count: 1 }),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.ty)?;
        self.path.steps().iter().try_for_each(|step| step.fmt(f))?;
        write!(f, ": {}", self.what)?;
        if self.count > 1 { write!(f, " ({} values)", self.count) } else { Ok(()) }
    }
}

impl Migration {
    /// A migration to the types of `schema`, which refuses to lose any data.
    #[must_use]
    pub fn to(schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: schema.into(), losses: None, redirects: Redirects::default() }
    }

    /// Allows losing data. A value that cannot be converted is dropped from its list, map or
    /// option, or replaced by its member's default. A number that does not fit becomes the nearest
    /// that does. [`losses`](Self::losses) then says what happened.
    #[must_use]
    pub fn allow_loss(self) -> Self {
        Self { losses: Some(Vec::new()), ..self }
    }

    /// Gives references to renamed items their current names, so that they compare equal to new
    /// ones. A game has its redirects from [`Storage::redirects`](crate::Storage::redirects).
    #[must_use]
    pub fn following(self, redirects: &Redirects) -> Self {
        Self { redirects: redirects.clone(), ..self }
    }

    /// What has been lost so far.
    #[must_use]
    pub fn losses(&self) -> &[Loss] {
        self.losses.as_deref().unwrap_or_default()
    }

    /// Loads the save game at `path` as a `T`. The migration's schema must have `T` as a root.
    ///
    /// # Errors
    /// As for [`migrate`], or if reading fails.
    #[cfg(feature = "std")]
    pub fn load_file<T: Lip>(
        &mut self,
        path: impl AsRef<std::path::Path>,
    ) -> Result<Loaded<T>, Error> {
        self.load(&mut UnitReader::open(path)?)
    }

    /// Loads the only item of `unit` as a `T`. The migration's schema must have `T` as a root.
    ///
    /// # Errors
    /// As for [`migrate`].
    pub fn load<T: Lip>(&mut self, unit: &mut UnitReader<'_>) -> Result<Loaded<T>, Error> {
        let mut attempt = |unit: &mut UnitReader<'_>| {
            let count = unit.item_count();
            if count != 1 {
                return Err(ErrorKind::NotOneItem { count }.into());
            }
            let item = unit.item(0)?;
            let old = item.value()?.root().ty();
            let Some(root) = self
                .schema
                .root(T::ID)
                .filter(|&new| self.schema.is_successor_of_value(old, &self.schema[new]))
            else {
                let (found, name) = (old.id, Some(old.name.clone()));
                return Err(
                    item.blame(ErrorKind::WrongType { expected: T::TYPE, found, name }.into())
                );
            };
            let value = self.value(item.value()?, root, Target::HOST);
            value
                .and_then(|value| value.load().map_err(as_outdated))
                .map_err(|error| item.blame(error))
        };
        attempt(unit).map_err(|error| unit.blame(error))
    }

    /// Converts `item` to the new types, on the same target. Returns `None` if the item's type no
    /// longer exists and losses are allowed. The signature suits [`UnitReader::copy_to`].
    ///
    /// # Errors
    /// If the item has no schema, data would be lost, or a new member has no default.
    pub fn item(&mut self, item: UnitItem) -> Result<Option<UnitItem>, Error> {
        let old = item.value()?;
        let ty = old.root().ty();
        let Some(root) = self.schema.successor(ty.id, &ty.name, |_| true) else {
            let what = format!("there is no type `{}`", ty.name);
            let Some(losses) = &mut self.losses else {
                return Err(item.blame(ErrorKind::Loss { what }.into()));
            };
            Loss::note(losses, &ty.name, Path::default(), what);
            return Ok(None);
        };
        let new = self.value(old, root, old.target()).map_err(|error| item.blame(error))?;
        Ok(Some(item.with_value(new)))
    }

    fn value(
        &mut self,
        old: &OwnedValue,
        root: crate::schema::NodeId,
        target: Target,
    ) -> Result<OwnedValue, Error> {
        let builder = Builder::new(&self.schema, root, target, 0);
        let data = builder.migrating(self.losses.as_mut(), &self.redirects).rebuild(old.root());
        Ok(OwnedValue::new(self.schema.clone(), data.map_err(as_outdated)?))
    }
}

/// Classifies `error` as outdated. The old value has been checked, so an invalid new value must
/// come from the change of types.
fn as_outdated(error: Error) -> Error {
    match error.kind() {
        ErrorKind::OutOfMemory { .. } | ErrorKind::TypeIdClash { .. } => error,
        _ => error.classed(Class::Outdated),
    }
}
