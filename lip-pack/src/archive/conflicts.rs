//! Refuses units that cannot be in one archive.

use crate::PackError;
use lip::{Error, ItemId, Language, TypeHash, value::UnitReader};
use lip_stream::archive::UnitEntry;
use std::{collections::HashMap, io};

/// Remembers the items of the units that have been added, to detect conflicts between units.
#[derive(Default)]
pub(super) struct ConflictChecker {
    /// The first unit that has each item, and the hash of its content.
    items: HashMap<(ItemId, Option<Language>), (u32, u64)>,
    languages: Vec<Option<Language>>,
}

impl ConflictChecker {
    /// Adds the last of `units`, and fails if it conflicts with an earlier unit. All the earlier
    /// units must have been added already.
    pub(super) fn add(&mut self, units: &[UnitEntry]) -> Result<(), PackError> {
        let (Some(first), Some(unit)) = (units.first(), units.last()) else { return Ok(()) };
        let (expected, found) = (first.head().target(), unit.head().target());
        if found != expected {
            return Err(PackError::MixedTargets { unit: unit.name.clone(), found, expected });
        }
        if !self.languages.contains(&unit.language) {
            self.languages.push(unit.language);
        }
        for item in unit.head().items() {
            let own = (units.len() as u32 - 1, item.content_hash);
            let (first, content) = *self.items.entry((item.id, unit.language)).or_insert(own);
            if content != item.content_hash {
                let name = item.name.map_or_else(|| item.id.to_string(), String::from);
                return Err(PackError::two_contents(
                    &name,
                    &units[first as usize].name,
                    &unit.name,
                ));
            }
        }
        Ok(())
    }

    /// For each language, the number of the first unit that has `item`.
    pub(super) fn units_with(&self, item: ItemId) -> impl Iterator<Item = u32> {
        self.languages.iter().filter_map(move |&it| Some(self.items.get(&(item, it))?.0))
    }
}

/// Two units that were written for different versions of one type.
#[derive(Clone, Copy, Debug)]
pub struct TwoVersions {
    /// The type.
    pub ty: TypeHash,
    /// The first unit with each version.
    pub units: [usize; 2],
}

/// Finds the first conflict of versions for each type. `types` gives a unit's index with each type
/// and version that the unit uses.
pub fn two_versions(
    types: impl Iterator<Item = (usize, TypeHash, lip::schema::VersionHash)>,
) -> Vec<TwoVersions> {
    let (mut firsts, mut conflicts) = (HashMap::new(), Vec::<TwoVersions>::new());
    for (unit, ty, version) in types {
        let (first, known) = *firsts.entry(ty).or_insert((unit, version));
        if known != version && conflicts.iter().all(|it| it.ty != ty) {
            conflicts.push(TwoVersions { ty, units: [first, unit] });
        }
    }
    conflicts
}

/// Finds each type that `units` have two versions of. Returns the type's name and the first unit
/// with each version. `open` opens a unit by its index, to look up the name in its schema.
pub fn mixed_types(
    units: &[UnitEntry],
    open: impl Fn(usize) -> Result<UnitReader<'static>, Error>,
) -> impl Iterator<Item = (String, [usize; 2])> {
    let types = units.iter().enumerate().flat_map(|(number, unit)| {
        unit.head().types().map(move |(ty, version)| (number, ty, version))
    });
    two_versions(types).into_iter().map(move |TwoVersions { ty, units }| {
        let name = units.iter().find_map(|&unit| {
            let schema = open(unit).and_then(|mut it| it.schema()).ok()??;
            schema.type_name(ty).map(String::from)
        });
        (name.unwrap_or_else(|| ty.to_string()), units)
    })
}

/// Checks a folder's units for conflicting targets, items and redirects. The archive writer's own
/// check is not enough, since a patch may hold only some of the units.
pub(crate) fn check_conflicts(units: &[UnitEntry]) -> Result<(), PackError> {
    let mut conflict_checker = ConflictChecker::default();
    (1..=units.len()).try_for_each(|count| conflict_checker.add(&units[..count]))?;
    let mut targets = HashMap::new();
    for (unit, (old, new)) in
        units.iter().flat_map(|it| it.head().redirects().map(move |ids| (it, ids)))
    {
        let (target, first) = *targets.entry(old).or_insert((new, unit));
        let item = conflict_checker.units_with(old).next().map(|number| &units[number as usize]);
        if let Some(other) = item.or((target != new).then_some(first)) {
            let what = format!(
                "this name redirects to another item, and {} uses it too\n  \
                 a name that has been redirected cannot be used again: choose a new one",
                other.name
            );
            let error = Error::from(io::Error::new(io::ErrorKind::AlreadyExists, what));
            return Err(error
                .in_item(old, unit.head().reference_name(old))
                .in_file(&unit.name)
                .into());
        }
    }
    Ok(())
}
