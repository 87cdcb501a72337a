//! Adds to a load's error what only that load knows: how it has come to the item.

use super::{
    LoadError, Loader,
    request::{Key, Request, RequestId},
};
use lip::{ItemId, registry::item_types};

impl Loader {
    /// Explains the error of a walk that has just ended. An item that no mount has is logged only
    /// now, since it is no fault for a stale list to name it.
    pub(super) fn explain(&mut self, id: RequestId) {
        let request = &self.requests.all[&id];
        let error = request.walk.error.as_ref().map(|error| self.explained(request, error));
        let missing = error.clone().filter(LoadError::is_not_mounted);
        let request = self.requests.all.get_mut(&id).expect("as above");
        request.walk.error = error;
        let logged = std::mem::replace(&mut request.logged, missing.as_ref().map(LoadError::item));
        missing.into_iter().filter(|it| Some(it.item()) != logged).for_each(|it| self.log(it));
    }

    fn explained(&self, request: &Request, error: &LoadError) -> LoadError {
        let item = error.item();
        let referrer = request.members.get(&item).and_then(|member| member.referrer);
        let note = match referrer {
            Some(referrer) => Some(self.describe_way(request, referrer, item)),
            None if error.is_not_mounted() && error.name().is_some() => self.namesake(item),
            None => None,
        };
        error.explained(referrer, note)
    }

    fn describe_way(&self, request: &Request, referrer: ItemId, item: ItemId) -> String {
        let asset = self.assets.get(&referrer);
        let name = asset.and_then(|it| it.held.as_ref()?.place.item().name.or(it.name.as_deref()));
        let name = name.map_or_else(|| format!("item {referrer}"), |name| format!("{name:?}"));
        let ty = item_types().map(|it| it.ty()).find(|ty| ty.id() == item.type_hash());
        let reference = ty.map_or_else(|| "Ref".into(), |ty| format!("Ref<{ty}>"));
        let root = request.name.as_ref().filter(|_| request.key != Key::Item(referrer));
        let root = root.map(|root| format!(", and is needed by {root:?}")).unwrap_or_default();
        format!("{name} has a `{reference}` to it{root}")
    }

    /// Points at a mounted item of the same name and another type.
    fn namesake(&self, item: ItemId) -> Option<String> {
        let mut types = item_types().map(|it| it.ty());
        let ty = types.find(|ty| self.exists(ItemId::from_hashes(ty.id(), item.name_hash())))?;
        Some(format!("there is a `{ty}` of that name"))
    }
}
