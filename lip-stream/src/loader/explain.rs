//! Adds context to load errors: which reference led to the item, and what would help.

use super::{LoadError, context::UpdateContext, requests::LoadRequest};
use crate::mount::Mounts;
use lip::{
    __private::nearest, FileRef, ItemEntry, ItemId, Storage, UnitHead, registry::item_types,
};

/// An item's name in quotes, or else its id.
pub(super) fn label(storage: &Storage, item: ItemId) -> String {
    storage.name_of(item).map_or_else(|| format!("item {item}"), |name| format!("{name:?}"))
}

fn reference_to(item: ItemId) -> String {
    let ty = item_types().map(|it| it.ty()).find(|ty| ty.id() == item.type_hash());
    ty.map_or_else(|| "`Ref`".into(), |ty| format!("`Ref<{ty}>`"))
}

/// If the item is missing, adds its name and a suggestion of a similar name. If the error has no
/// name, it is taken from the unit `referrer`.
fn with_names(cx: &UpdateContext<'_>, error: &LoadError, referrer: Option<&UnitHead>) -> LoadError {
    let id = error.item();
    let name = error.name().or_else(|| referrer?.reference_name(id));
    match name.filter(|_| error.is_not_mounted() && id != ItemId::NULL) {
        Some(name) => error.with_suggestion(name, cx.mounts.suggestion(id, name)),
        None => error.clone(),
    }
}

/// The error for a load that reached a failed item through `referrer`.
pub(super) fn describe_failure(
    cx: &UpdateContext<'_>,
    error: &LoadError,
    referrer: Option<ItemId>,
    request: &LoadRequest,
) -> LoadError {
    let file = referrer.filter(|_| error.is_not_mounted()).and_then(|it| cx.mounts.find(it).pop());
    let error = with_names(cx, error, file.as_ref().map(|copy| copy.unit.entry.head()));
    let Some(referrer) = referrer else { return error };
    let root = request.name().filter(|_| request.item() != Some(referrer));
    let root = root.map(|root| format!(", and is needed by {root:?}")).unwrap_or_default();
    let note =
        format!("{} has a {} to it{root}", label(cx.storage, referrer), reference_to(error.item()));
    let error = match file {
        Some(copy) => error.with_note(format!("the reference is in {}", copy.unit.path())),
        None => error,
    };
    error.with_note(note).with_referrer(referrer)
}

/// Replaces the advice for a full pool in the cases where unloading something would not help.
pub(super) fn describe_lack_of_room(
    storage: &Storage,
    error: LoadError,
    item: ItemEntry<'_>,
) -> LoadError {
    let room = storage.room(item.class);
    let held = room.waiting + room.transient;
    error.with_advice(if error.shortage().is_none() {
        format!(
            "it has {} bytes, and the {} pool has {} free with {} in one piece: enlarge the pool, \
             or let a frame pass without a reader",
            item.size,
            room.class,
            room.free,
            storage.usage(item.class).largest_hole
        )
    } else if item.size > room.capacity {
        "the item alone is larger than the pool, so enlarge that".into()
    } else if held > 0 && item.size <= room.free + held {
        format!(
            "{held} bytes wait for the engine: run its hooks, drain its events and release what is \
             transient in each frame, or in `wait_with`, and keep no reader or lock for long"
        )
    } else {
        return error;
    })
}

/// The error for a replacement whose new version depends on a failed item.
pub(super) fn describe_failed_replacement(
    cx: &UpdateContext<'_>,
    error: &LoadError,
    referrer: Option<ItemId>,
    new: ItemEntry<'_>,
) -> LoadError {
    let file = cx.mounts.find(referrer.unwrap_or(new.id)).pop();
    let error = with_names(cx, error, file.as_ref().map(|copy| copy.unit.entry.head()));
    let replaced = label(cx.storage, new.id);
    let reference = reference_to(error.item());
    let note = match referrer {
        None => {
            format!("the new version of {replaced} has a {reference} to it, so the old one stays")
        }
        Some(referrer) => format!(
            "{} has a {reference} to it, and is needed by the new version of {replaced}, so the old one stays",
            label(cx.storage, referrer)
        ),
    };
    error.with_note(note).with_referrer(referrer.unwrap_or(new.id))
}

/// The error for a raw file that no mount has.
pub(super) fn describe_missing_file(mounts: &Mounts, file: FileRef) -> LoadError {
    if file.is_null() {
        return LoadError::null_reference();
    }
    let name = file.name().or_else(|| mounts.reference_name(file.id()).map(String::from));
    let reason = match name.as_ref().and_then(|name| nearest(name, mounts.file_names())) {
        Some(meant) => format!("no raw file has this name\n  the nearest name is {meant:?}"),
        None => "no raw file has this name: check its spelling, and what is mounted".into(),
    };
    LoadError::not_mounted(file.id(), name.as_deref(), reason)
}
