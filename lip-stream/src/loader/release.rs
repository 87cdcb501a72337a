//! Takes back the counts of requests that have been dropped, and of lists that were stale.

use super::{
    Loader,
    request::{Member, RequestId, Waiter},
};
use lip::ItemId;
use std::{collections::btree_map, ops::Bound};

/// Letting go of an asset may unload it, which costs about this many steps.
const UNLOAD_STEPS: usize = 2;

pub(super) enum Release {
    /// All members of a request that has gone.
    All(btree_map::IntoIter<ItemId, Member>),
    /// Those that a walk has ended without reaching.
    Unreached { walk: Waiter, after: Option<ItemId> },
}

impl Loader {
    /// Ends a request whose handles have all been dropped, unless it has been asked for again.
    pub(super) fn drop_request(&mut self, id: RequestId) {
        let requests = &mut self.requests;
        if let btree_map::Entry::Occupied(request) = requests.all.entry(id)
            && request.get().lease.strong_count() == 0
        {
            let request = request.remove();
            requests.by_key.remove(&request.key);
            requests.releases.push_back(Release::All(request.members.into_iter()));
        }
    }

    /// Looks at one member, and returns the steps of that.
    pub(super) fn release(&mut self) -> usize {
        let next = match self.requests.releases.front_mut() {
            None => return 0,
            Some(Release::All(members)) => members.next(),
            Some(Release::Unreached { walk: Waiter { request, walk }, after }) => {
                let request = self.requests.all.get_mut(request);
                let members =
                    request.filter(|it| it.walk.number == *walk).map(|it| &mut it.members);
                let rest = (after.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
                let next = members.as_ref().and_then(|members| members.range(rest).next());
                *after = next.map(|(&id, _)| id);
                if next.is_some_and(|(_, member)| member.walk == *walk && member.reached) {
                    return 1;
                }
                members.zip(*after).and_then(|(members, id)| members.remove_entry(&id))
            }
        };
        match next {
            Some((id, member)) => self.unwant(id, member.priority),
            None => _ = self.requests.releases.pop_front(),
        }
        UNLOAD_STEPS
    }
}
