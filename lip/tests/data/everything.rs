//! An item that uses every kind of member, and a seeded generator for it.

use crate::ring::Ring;
use fastrand::Rng;
use lip::{
    Array, Block, Lip, Map, Opt, Padding, Poly, Ptr, Ref, Runtime, SoftRef, Str, Weak, WeakArray,
    path,
};
use std::{fmt::Debug, marker::PhantomData, num::NonZero};

#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Everything {
    #[lip(base)]
    pub(crate) numbers: Numbers,
    pub(crate) name: Str,
    pub(crate) tags: [Str; 2],
    pub(crate) tree: Ptr<Tree>,
    pub(crate) bones: Array<Bone>,
    pub(crate) vertices: Block<64, [f32; 3]>,
    pub(crate) triangles: Triangles,
    pub(crate) commands: Array<Command>,
    pub(crate) signal: Signal,
    pub(crate) colliders: Array<Poly<dyn Collider>>,
    pub(crate) by_name: Map<Str, Opt<Ptr<u16>>>,
    pub(crate) by_item: Map<Ref<Everything>, i8>,
    pub(crate) next: SoftRef<Everything>,
    pub(crate) first_vertex: Weak<[f32; 3]>,
    pub(crate) history: Ring<Str>,
    pub(crate) cache: Runtime<String>,
}

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Numbers(
    u8,
    i64,
    f32,
    bool,
    Padding<3, 1>,
    char,
    NonZero<u16>,
    f64,
    Surface,
    PhantomData<u8>,
);

#[derive(Lip, Debug)]
#[lip(flags(SOLID, WET, DRY), exclusive(moisture = [WET, DRY]))]
#[repr(transparent)]
pub(crate) struct Surface(u8);

impl Surface {
    pub(crate) const SOLID: Self = Self(1);
    const WET: Self = Self(2);
    const DRY: Self = Self(4);
}

#[derive(Lip, Debug)]
#[repr(C, align(32))]
pub(crate) struct Tree {
    value: i32,
    children: Array<Tree>,
}

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Bone {
    pub(crate) length: u32,
    pub(crate) parent: Weak<Bone>,
    pub(crate) children: WeakArray<Bone>,
    pub(crate) handle: Runtime<u64>,
}

#[derive(Lip, Debug)]
#[lip(validate = Self::check)]
#[repr(C)]
pub(crate) struct Triangles {
    pub(crate) vertex_count: u16,
    pub(crate) indices: Array<u16>,
}

impl Triangles {
    fn check(&self) -> Result<(), String> {
        let stray = self.indices.iter().find(|&&index| index >= self.vertex_count);
        stray.map_or(Ok(()), |index| {
            Err(format!("index {index} is outside {} vertices", self.vertex_count))
        })
    }
}

#[derive(Lip, Debug)]
#[repr(u8)]
pub(crate) enum Command {
    Wait,
    Say(Str),
    Move { speed: u8, to: [f64; 2] },
    Then(Ptr<Command>, Opt<Ref<Everything>>) = 40,
}

#[derive(Lip, Debug)]
#[repr(C, i16)]
pub(crate) enum Signal {
    Off = -1,
    Level(u8),
    Named(u64, Str),
}

#[lip::poly]
pub(crate) trait Collider: Debug {
    fn reach(&self) -> u64;
}

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Ball(pub(crate) u16);

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Limb {
    label: Str,
    bone: Weak<Bone>,
    tip: Opt<Poly<dyn Collider>>,
}

#[lip::poly]
impl Collider for Ball {
    fn reach(&self) -> u64 {
        self.0.into()
    }
}

#[lip::poly]
impl Collider for Limb {
    fn reach(&self) -> u64 {
        self.bone.get().map_or(0, |bone| bone.length.into())
            + self.tip.as_ref().map_or(0, |tip| tip.reach())
    }
}

/// The same number on every target, which `Rng::usize` is not.
fn pick(rng: &mut Rng, range: std::ops::Range<usize>) -> usize {
    rng.u32(range.start as u32..range.end as u32) as usize
}

fn many<T, C: FromIterator<T>>(
    rng: &mut Rng,
    most: usize,
    mut make: impl FnMut(&mut Rng) -> T,
) -> C {
    (0..pick(rng, 0..most + 1)).map(|_| make(rng)).collect()
}

fn text(rng: &mut Rng) -> Str {
    many(rng, 4, |rng| ['a', 'b', 'é', '語', '🏰'][pick(rng, 0..5)])
}

fn tree(rng: &mut Rng, depth: usize) -> Tree {
    Tree { value: rng.i32(..), children: many(rng, depth, |rng| tree(rng, depth - 1)) }
}

fn command(rng: &mut Rng) -> Command {
    match rng.u8(..4) {
        0 => Command::Wait,
        1 => Command::Say(text(rng)),
        2 => Command::Move { speed: rng.u8(..), to: [rng.f64(), -rng.f64()] },
        _ => Command::Then(command(rng).into(), rng.bool().then(|| Ref::named(&text(rng))).into()),
    }
}

fn collider(rng: &mut Rng, bones: usize) -> Poly<dyn Collider> {
    if rng.bool() {
        return Poly::new(Ball(rng.u16(..)));
    }
    let bone = path!(Everything, bones[pick(rng, 0..bones)]).into();
    Poly::new(Limb { label: text(rng), bone, tip: rng.bool().then(|| collider(rng, bones)).into() })
}

impl Everything {
    pub(crate) fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let bones = pick(rng, 1..5);
        let bone = |rng: &mut Rng| {
            let first = pick(rng, 0..bones);
            Bone {
                length: rng.u32(..),
                parent: if rng.bool() {
                    path!(Everything, bones[pick(rng, 0..bones)]).into()
                } else {
                    Weak::NULL
                },
                children: path!(Everything, bones[first..pick(rng, first + 1..bones + 1)]).into(),
                handle: Runtime::new(),
            }
        };
        let surface = Surface([0, 1, 2, 3, 4, 5][pick(rng, 0..6)]);
        let nonzero = NonZero::new(rng.u16(1..)).unwrap();
        let (letter, pad) = (rng.char(..), Padding::new());
        Self {
            numbers: Numbers(
                rng.u8(..),
                rng.i64(..),
                rng.f32(),
                rng.bool(),
                pad,
                letter,
                nonzero,
                rng.f64(),
                surface,
                PhantomData,
            ),
            name: text(rng),
            tags: [text(rng), text(rng)],
            tree: tree(rng, 2).into(),
            bones: (0..bones).map(|_| bone(rng)).collect(),
            vertices: (0..pick(rng, 1..4)).map(|_| [rng.f32(); 3]).collect(),
            triangles: Triangles { vertex_count: 3, indices: many(rng, 6, |rng| rng.u16(..3)) },
            commands: many(rng, 4, command),
            signal: match rng.u8(..3) {
                0 => Signal::Off,
                1 => Signal::Level(rng.u8(..)),
                _ => Signal::Named(rng.u64(..), text(rng)),
            },
            colliders: many(rng, 3, |rng| collider(rng, bones)),
            by_name: many(rng, 3, |rng| {
                (text(rng), rng.bool().then(|| Ptr::new(rng.u16(..))).into())
            }),
            by_item: many(rng, 3, |rng| (Ref::named(&text(rng)), rng.i8(..))),
            next: if rng.bool() { SoftRef::named("next") } else { SoftRef::NULL },
            first_vertex: path!(Everything, vertices[0]).into(),
            history: Ring::new(many(rng, 3, text), rng.u32(..)),
            cache: Runtime::new(),
        }
    }

    /// Every value, read in place, with every weak pointer followed.
    pub(crate) fn read_all(&self) -> String {
        let bones = self.bones.iter().map(|bone| {
            let children: Vec<_> =
                bone.children.get().unwrap().iter().map(|child| child.length).collect();
            (bone.parent.get().map(|parent| parent.length), children)
        });
        let reaches: Vec<_> = self.colliders.iter().map(|collider| collider.reach()).collect();
        assert!(self.vertices.as_ptr().addr().is_multiple_of(64));
        assert!(self.triangles.check().is_ok() && self.by_name.keys().is_sorted());
        format!(
            "{self:?} {:?} {reaches:?} {:?}",
            bones.collect::<Vec<_>>(),
            self.first_vertex.get()
        )
    }
}
