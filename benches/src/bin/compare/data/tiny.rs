//! Many tiny items, each found by its id. Reading looks every one up once, in a shuffled order.
//!
//! To LIP each is an item of a stripped unit, loaded into a `Storage` and found by a `Ref` whose slot
//! is not filled in, so by a hash lookup. The peers have the nearest thing: one value that is a map
//! from 64-bit ids. That is a hash map for rkyv, bitcode and the native data (with rkyv's fast
//! hasher), and a sorted vector for FlatBuffers and epserde.
//!
//! LIP does more than they do. Its writer hashes each name and each item's content, and its load
//! copies the items to a pool and enters them in a table, so that each can be moved or unloaded alone.

use super::{Dataset, shape::prelude::*};
use crate::{
    contenders::{Bitcode, Epserde, FlatBuffers, Items, Peer, Reader, Rkyv},
    fingerprint::Digest,
    flat::shapes_generated as fb,
};
use lip::{Ref, Storage};
use std::{collections::HashMap, hash::BuildHasherDefault, rc::Rc};

records! {
    struct Trinket, TrinketArgs { label: Text, weight: f32, price: u32 }
    struct Catalogue, CatalogueArgs { ids: List<u64>, trinkets: List<Trinket> }
}

type Map = HashMap<u64, Trinket, BuildHasherDefault<rkyv::hash::FxHasher64>>;

const LABELS: &[&str] = &["ring", "amulet", "silver coin", "rusty key", "healing potion", "gem"];

/// The ids to look up, in order.
#[derive(Clone)]
struct ById(Rc<[u64]>);

impl ById {
    fn each<T: Fingerprint>(&self, find: impl Fn(u64) -> Option<T>) -> Digest {
        self.0.iter().fold(Digest::default(), |digest, &id| find(id).feed(digest))
    }
}

impl Reader<Map> for ById {
    fn read(&self, map: &Map) -> Digest {
        self.each(|id| map.get(&id))
    }
}

impl Reader<&rkyv::Archived<Map>> for ById {
    fn read(&self, map: &&rkyv::Archived<Map>) -> Digest {
        self.each(|id| map.get(&id.into()))
    }
}

impl Reader<fb::Catalogue<'_>> for ById {
    fn read(&self, catalogue: &fb::Catalogue<'_>) -> Digest {
        let (ids, trinkets) = (catalogue.ids(), catalogue.trinkets());
        self.each(|id| {
            // `lookup_by_key` searches too, but does not give the index.
            let (mut start, mut len) = (0, ids.len());
            while len > 1 {
                let middle = start + len / 2;
                start = std::hint::select_unpredictable(ids.get(middle) <= id, middle, start);
                len -= len / 2;
            }
            (ids.get(start) == id).then(|| trinkets.get(start))
        })
    }
}

impl<T: Fingerprint> Reader<generic::Catalogue<&[u64], Vec<T>>> for ById {
    fn read(&self, catalogue: &generic::Catalogue<&[u64], Vec<T>>) -> Digest {
        self.each(|id| catalogue.ids.binary_search(&id).ok().map(|at| &catalogue.trinkets[at]))
    }
}

pub(crate) fn dataset(rng: &mut Rng, count: usize) -> Dataset {
    let mut ids: Vec<_> = (0..count).map(|_| rng.bits()).collect();
    ids.sort_unstable();
    let trinket = |_| Trinket {
        label: rng.pick(LABELS).into(),
        weight: rng.float(0.0..5.0),
        price: rng.range(1..1000) as u32,
    };
    let catalogue = Catalogue { ids, trinkets: (0..count).map(trinket).collect() };
    let map: Map = catalogue.ids.iter().copied().zip(catalogue.trinkets.clone()).collect();
    let items: Vec<(String, in_place::Trinket)> = (catalogue.trinkets.iter().enumerate())
        .map(|(index, trinket)| (format!("trinkets/{index}"), trinket.mirror()))
        .collect();

    let mut order = Vec::from_iter(0..count);
    rng.shuffle(&mut order);
    let by_id = ById(order.iter().map(|&index| catalogue.ids[index]).collect());
    let references: Vec<Ref<in_place::Trinket>> =
        order.iter().map(|&index| Ref::named(&items[index].0)).collect();
    let read = move |storage: &Storage| {
        references.iter().fold(Digest::default(), |digest, &item| storage.get(item).feed(digest))
    };

    let (eps, map): (eps::Catalogue, _) = (catalogue.mirror(), Rc::new(map));
    let contenders = vec![
        Items::boxed(items, read),
        Peer::boxed(Rkyv::<_, true>::new(map.clone()), by_id.clone(), 1),
        Peer::boxed(Rkyv::<_, false>::new(map.clone()), by_id.clone(), 1),
        Peer::boxed(FlatBuffers::new(Rc::new(catalogue)), by_id.clone(), 1),
        Peer::boxed(Epserde::new(eps), by_id.clone(), 1),
        Peer::boxed(Bitcode::new(map.clone()), by_id.clone(), 1),
    ];
    Dataset::new(move || by_id.read(&*map), contenders, 1)
}
