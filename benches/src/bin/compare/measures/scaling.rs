//! Shows whether the checked load of plain data takes constant time.
//!
//! It times the mesh against one with a hundredth of the triangles. Copying the large one empties
//! the nearer caches, so both trials copy both files, the small one first, and then load their own.

use super::Row;
use crate::{
    contenders::LIP,
    data::{
        SEED, TRIANGLES,
        mesh::{self, in_place::TriangleMesh},
        shape::Mirror,
    },
    fingerprint::Fingerprint,
    report::Quantity,
};
use lip::Checksums;
use lip_benches::{Rng, Trial};
use std::{hint::black_box, mem};

pub(crate) const HUNDREDTH: &str = "lip, a hundredth of the mesh";

pub(super) fn measure(shrink: usize, row: &mut Row<'_>) {
    let files = &[TRIANGLES / 100, TRIANGLES].map(|count| {
        let source = mesh::generate(&mut Rng::new(SEED), count.div_ceil(shrink));
        let bytes = lip::to_bytes::<TriangleMesh>(&source.mirror()).expect("the source is valid");
        (bytes.into_vec(), source.fingerprint())
    });
    let trial = |name, index: usize| {
        Trial::new(name, move |meter| {
            let mut copies = black_box(files.each_ref().map(|(bytes, _)| bytes.clone()));
            let bytes = mem::take(&mut copies[index]);
            let loaded = meter.measure(|| lip::load_with::<TriangleMesh>(bytes, Checksums::Skip));
            assert_eq!(loaded.expect("LIP loads what it wrote").fingerprint(), files[index].1);
        })
    };
    row.race(Quantity::Scaling, vec![trial(LIP, 1), trial(HUNDREDTH, 0)]);
}
