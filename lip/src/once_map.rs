//! A grow-only map for statics, which needs no lock and so no operating system.
//!
//! Its set-once cell is [`Runtime`], because `core` and `alloc` have none that threads can share.

use crate::{Runtime, TypeHash};

const BUCKETS: usize = 256;

/// Values keyed by a type's id. Several values may have the same id.
pub(crate) struct OnceMap<V>([Runtime<Node<V>>; BUCKETS]);

struct Node<V> {
    id: TypeHash,
    value: V,
    next: Runtime<Node<V>>,
}

impl<V> OnceMap<V> {
    pub(crate) const fn new() -> Self {
        Self([const { Runtime::new() }; BUCKETS])
    }

    fn bucket(&self, id: TypeHash) -> &Runtime<Node<V>> {
        &self.0[id.get() as usize % BUCKETS]
    }

    /// Every value under `id`, oldest first.
    pub(crate) fn get(&self, id: TypeHash) -> impl Iterator<Item = &V> {
        chain(self.bucket(id)).filter(move |node| node.id == id).map(|node| &node.value)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().flat_map(chain).map(|node| &node.value)
    }

    /// The value under `id` for which `is_match` is true. If there is none, one is made with `make`
    /// and added.
    pub(crate) fn get_or_insert(
        &self,
        id: TypeHash,
        is_match: impl Fn(&V) -> bool,
        make: impl Fn() -> V,
    ) -> &V {
        let mut link = self.bucket(id);
        loop {
            let node = link.get_or_init(|| Node { id, value: make(), next: Runtime::new() });
            if node.id == id && is_match(&node.value) {
                return &node.value;
            }
            link = &node.next;
        }
    }
}

fn chain<V>(first: &Runtime<Node<V>>) -> impl Iterator<Item = &Node<V>> {
    core::iter::successors(first.get(), |node| node.next.get())
}
