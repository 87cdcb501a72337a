//! Adds to an item's error how the loader has come to that item.

use super::{LoadError, context::Context, requests::Request};
use lip::{ItemEntry, ItemId, Storage, registry::item_types};

/// An item's name in quotes, or else its id.
pub(super) fn label(storage: &Storage, item: ItemId) -> String {
    storage.name_of(item).map_or_else(|| format!("item {item}"), |name| format!("{name:?}"))
}

fn reference_to(item: ItemId) -> String {
    let ty = item_types().map(|it| it.ty()).find(|ty| ty.id() == item.type_hash());
    ty.map_or_else(|| "`Ref`".into(), |ty| format!("`Ref<{ty}>`"))
}

/// The error of a load, which has come to a failed item through `referrer`.
pub(super) fn describe_failure(
    cx: &Context<'_>,
    error: &LoadError,
    referrer: Option<ItemId>,
    request: &Request,
) -> LoadError {
    let Some(referrer) = referrer else { return error.clone() };
    let root = request.name().filter(|_| request.item() != Some(referrer));
    let root = root.map(|root| format!(", and is needed by {root:?}")).unwrap_or_default();
    let note =
        format!("{} has a {} to it{root}", label(cx.storage, referrer), reference_to(error.item()));
    error.with_note(note).with_referrer(referrer)
}

/// The error of a replacement, whose new version leads to a failed item.
pub(super) fn describe_refusal(
    cx: &Context<'_>,
    error: &LoadError,
    referrer: Option<ItemId>,
    new: ItemEntry<'_>,
) -> LoadError {
    let (replaced, reference) = (label(cx.storage, new.id), reference_to(error.item()));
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
