//! The datasets, each generated from a fixed seed and given to every contender in its own types.
//!
//! Logs, mesh, players and updates follow the shapes of the public `rust_serialization_benchmark`,
//! with generators of our own, so the figures of the two cannot be compared.

pub(crate) mod logs;
pub(crate) mod mesh;
mod packet;
mod players;
pub(crate) mod real;
mod scene;
pub(crate) mod shape;
mod tiny;
mod updates;

use crate::{
    Options,
    contenders::{Bitcode, Contender, Epserde, FlatBuffers, Musli, Peer, Rkyv, Value, Whole},
    fingerprint::{Digest, Fingerprint},
};
use lip_benches::Rng;
use shape::Mirror;
use std::rc::Rc;

pub(crate) const SEED: u64 = 2011;
pub(crate) const LOGS: usize = 10_000;
pub(crate) const TRIANGLES: usize = 125_000;

/// How many small values are timed in a row.
const BATCH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Data {
    /// 10,000 log records
    Logs,
    /// A mesh of 125,000 triangles
    Mesh,
    /// 500 saved players
    Players,
    /// 1,000 game-state updates
    Updates,
    /// A scene graph of 10,000 nodes
    Scene,
    /// 100,000 tiny items, found by id
    Tiny,
    /// A single value of 100 bytes
    Value,
    /// The geometry of Neverball's easy levels
    Levels,
    /// The vertices and indices of the cooked glTF samples
    Samples,
}

pub(crate) struct Dataset {
    /// Reads every value of the source, which is made of `Vec` and `String`.
    pub(crate) read_native: Box<dyn Fn() -> Digest>,
    /// The source's fingerprint.
    pub(crate) expected: Digest,
    /// LIP comes first.
    pub(crate) contenders: Vec<Box<dyn Contender>>,
    /// How many times an operation is done in one timing.
    pub(crate) batch: usize,
}

impl Dataset {
    fn new(
        read_native: impl Fn() -> Digest + 'static,
        contenders: Vec<Box<dyn Contender>>,
        batch: usize,
    ) -> Self {
        Self { expected: read_native(), read_native: Box::new(read_native), contenders, batch }
    }

    /// A value that is small enough to be timed in batches is not.
    pub(crate) fn is_worth_compressing(&self) -> bool {
        self.batch == 1
    }
}

/// The dataset for one value, which is read whole.
macro_rules! whole {
    ($module:ident::$root:ident, $source:expr, $batch:expr) => {{
        // A clone lies as compactly in the heap as the mirrors do.
        let source = Rc::new($source.clone());
        let (lip, eps): ($module::in_place::$root, $module::eps::$root) =
            ((*source).mirror(), (*source).mirror());
        let contenders = vec![
            Value::boxed(lip, $batch),
            Peer::boxed(Rkyv::<_, true>::new(source.clone()), Whole, $batch),
            Peer::boxed(Rkyv::<_, false>::new(source.clone()), Whole, $batch),
            Peer::boxed(FlatBuffers::new(source.clone()), Whole, $batch),
            Peer::boxed(Epserde::new(eps), Whole, $batch),
            Peer::boxed(Musli::new(source.clone()), Whole, $batch),
            Peer::boxed(Bitcode::new(source.clone()), Whole, $batch),
        ];
        Dataset::new(move || source.fingerprint(), contenders, $batch)
    }};
}

impl Data {
    /// Generates the dataset, unless it is read from files that are absent.
    pub(crate) fn generate(self, options: &Options) -> Option<Dataset> {
        let (rng, shrink) = (&mut Rng::new(SEED), options.shrink);
        let count = |full: usize| full.div_ceil(shrink);
        Some(match self {
            Self::Levels => real::levels(&options.levels, shrink)?,
            Self::Samples => real::samples(&options.models(), shrink)?,
            Self::Logs => whole!(logs::Logs, logs::generate(rng, count(LOGS)), 1),
            Self::Mesh => whole!(mesh::TriangleMesh, mesh::generate(rng, count(TRIANGLES)), 1),
            Self::Players => whole!(players::Players, players::generate(rng, count(500)), 1),
            Self::Updates => whole!(updates::Updates, updates::generate(rng, count(1000)), 1),
            Self::Scene => whole!(scene::SceneGraph, scene::generate(rng, count(10_000)), 1),
            Self::Tiny => tiny::dataset(rng, count(100_000)),
            Self::Value => whole!(packet::Packet, packet::generate(rng), BATCH),
        })
    }
}
