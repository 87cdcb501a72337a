//! Data that nobody made for this benchmark. Only LIP and rkyv take part.
//!
//! - **Levels**: the geometry of Neverball's easy levels, from Debian's `neverball-data`.
//! - **Samples**: the vertices and indices of the glTF samples, as `lip-demo` cooks them.

use super::{
    Dataset,
    shape::{Mirror, mirror},
};
use crate::{
    contenders::{Peer, Rkyv, Value, Whole},
    fingerprint::{Fingerprint, feed},
};
use lip::{Array, Lip, Storage, UnitHead, storage::Pool};
use lip_assets::{Components, Geometry, Indices};
use lip_benches::files_in;
use lip_cook::Platform;
use lip_demo::cook::cook_file;
use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

/// Structs of lists, in their native form and in LIP's.
macro_rules! lists {
    ($(struct $name:ident, $in_place:ident { $($member:ident: $ty:ty $(=> $lip:ty)?),+ $(,)? })+) => {$(
        #[derive(Default, rkyv::Archive, rkyv::Serialize)]
        pub(crate) struct $name { $($member: Vec<$ty>),+ }

        #[derive(Lip)]
        #[lip(item)]
        #[repr(C)]
        pub(crate) struct $in_place { $($member: Array<lists!(@last $ty $(, $lip)?)>),+ }

        mirror!([] $name => $in_place, |it| $in_place { $($member: it.$member.mirror()),+ });
        feed!([] $name, [] $in_place, [] rkyv::Archived<$name>
            => |it, digest| { $(let digest = it.$member.feed(digest);)+ digest });
    )+};
    (@last $ty:ty) => { $ty };
    (@last $ty:ty, $lip:ty) => { $lip };
}

lists! {
    struct Level, LevelInPlace {
        vertices: [f32; 3], edges: [u32; 2], sides: [f32; 4], texture_points: [f32; 2],
        corners: [u32; 3], faces: [u32; 4], lumps: [u32; 9], nodes: [u32; 5],
    }
    struct Levels, LevelsInPlace { levels: Level => LevelInPlace }
    struct Sample, SampleInPlace {
        floats: Vec<f32> => Array<f32>, shorts: Vec<u16> => Array<u16>, words: Vec<u32> => Array<u32>,
    }
    struct Samples, SamplesInPlace { samples: Sample => SampleInPlace }
}

mirror!([T: Copy, const N: usize] [T; N] => [T; N], |it| *it);
feed!([T: Fingerprint, const N: usize] [T; N] => |it, digest| it.iter().fold(digest, |digest, it| it.feed(digest)));

macro_rules! dataset {
    ($source:expr, $in_place:ty) => {{
        let source = Rc::new($source);
        let lip: $in_place = (*source).mirror();
        let rkyv = Peer::boxed(Rkyv::<_, true>::new(source.clone()), Whole, 1);
        Dataset::new(move || source.fingerprint(), vec![Value::boxed(lip, 1), rkyv], 1)
    }};
}

/// What is left of a level's file. All its numbers are little-endian, and take 4 bytes.
struct SolFile<'a>(&'a [u8]);

impl SolFile<'_> {
    fn row<const N: usize>(&mut self) -> Option<[u32; N]> {
        let words = self.0.split_off(..4 * N)?.as_chunks().0;
        Some(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    fn rows<const N: usize>(&mut self, count: u32) -> Option<Vec<[u32; N]>> {
        (0..count).map(|_| self.row()).collect()
    }

    fn floats<const N: usize>(&mut self, count: u32) -> Option<Vec<[f32; N]>> {
        (0..count).map(|_| Some(self.row()?.map(f32::from_bits))).collect()
    }

    fn level(mut self) -> Option<Level> {
        /// A material with this flag has two more numbers.
        const ALPHA_TEST: u32 = 1 << 9;
        let [_magic, 7..=9, text, pairs, materials, counts @ ..] = self.row::<23>()? else {
            return None;
        };
        self.0.split_off(..text as usize + 8 * pairs as usize)?;
        for _ in 0..materials {
            let ([.., flags], _name) = (self.row::<18>()?, self.row::<16>()?);
            self.rows::<2>((flags & ALPHA_TEST != 0).into())?;
        }
        Some(Level {
            vertices: self.floats(counts[0])?,
            edges: self.rows(counts[1])?,
            sides: self.floats(counts[2])?,
            texture_points: self.floats(counts[3])?,
            corners: self.rows(counts[4])?,
            faces: self.rows(counts[5])?,
            lumps: self.rows(counts[6])?,
            nodes: self.rows(counts[7])?,
        })
        .filter(|level| level.edges.as_flattened().iter().all(|&vertex| vertex < counts[0]))
    }
}

/// One in `shrink` of the levels in `folder`, if it has any.
pub(super) fn levels(folder: &Path, shrink: usize) -> Option<Dataset> {
    let read = |path: &PathBuf| {
        let level = fs::read(path).ok().and_then(|bytes| SolFile(&bytes).level());
        level.unwrap_or_else(|| panic!("{} is no level of Neverball", path.display()))
    };
    let levels: Vec<_> = files_in(folder, &["sol"]).iter().step_by(shrink).map(read).collect();
    (!levels.is_empty()).then(|| dataset!(Levels { levels }, LevelsInPlace))
}

/// The same for those of the models in `folder` that can be cooked.
pub(super) fn samples(folder: &Path, shrink: usize) -> Option<Dataset> {
    let cook = |path: &PathBuf| {
        let unit = cook_file(path, Some("model"), Platform::HOST).ok()?.unit.into_bytes().ok()?;
        let head = UnitHead::parse(&unit, unit.len() as u64).ok()?;
        let mut storage = Storage::new(Pool::fitting([&head]), []).ok()?;
        storage.load_bytes(&unit).expect("LIP loads what it wrote");
        let mut sample = Sample::default();
        for (_, geometry) in storage.iter::<Geometry>() {
            for attribute in geometry
                .attributes
                .iter()
                .chain(geometry.targets.iter().flat_map(|it| &it.displacements))
            {
                match &attribute.stream.components {
                    Components::F32(block) => sample.floats.push(block.to_vec()),
                    Components::U16(block) => sample.shorts.push(block.to_vec()),
                    _ => {}
                }
            }
            match geometry.indices.as_ref() {
                Some(Indices::U16(block)) => sample.shorts.push(block.to_vec()),
                Some(Indices::U32(block)) => sample.words.push(block.to_vec()),
                None => {}
            }
        }
        Some(sample)
    };
    let samples: Vec<_> =
        files_in(folder, &["gltf", "glb"]).iter().step_by(shrink).filter_map(cook).collect();
    (!samples.is_empty()).then(|| dataset!(Samples { samples }, SamplesInPlace))
}
