//! A small game's types, and a unit of them.

use lip::{
    Array, Block, Compression, Lip, Map, Opt, Poly, Ptr, Ref, Storage, Str, Target, UnitWriter,
    Weak, path, value::UnitReader,
};
use std::path::Path;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Keep {
    pub(crate) title: Str,
    pub(crate) rooms: Array<Room>,
    /// Where the player starts.
    pub(crate) start: Weak<Room>,
    pub(crate) banner: Ref<Banner>,
    pub(crate) weather: Weather,
    pub(crate) floor: Surface,
    #[lip(read_only)]
    pub(crate) seed: [u32; 2],
    pub(crate) gold: u64,
    pub(crate) well: Opt<Ptr<u16>>,
    pub(crate) stores: Map<u8, Str>,
    pub(crate) traps: Array<Poly<dyn Trap>>,
}

#[derive(Lip)]
#[lip(validate = Self::check)]
#[repr(C)]
pub(crate) struct Room {
    pub(crate) lit: bool,
    #[lip(range = 0.1..=9, default = 3.0)]
    pub(crate) height: f32,
    pub(crate) name: Str,
}

impl Room {
    fn check(&self) -> Result<(), String> {
        if self.lit && self.name.is_empty() {
            Err("a lit room needs a name".into())
        } else {
            Ok(())
        }
    }
}

#[derive(Lip, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Weather {
    Clear,
    Rain { drops: u16 },
}

#[derive(Lip)]
#[lip(flags(SOLID, WOOD, STONE), exclusive(material = [WOOD, STONE]))]
#[repr(transparent)]
pub(crate) struct Surface(pub(crate) u8);

impl Surface {
    const SOLID: Self = Self(1);
    const WOOD: Self = Self(2);
    const STONE: Self = Self(4);
}

#[lip::poly]
pub(crate) trait Trap {
    fn harm(&self) -> u32;
}

#[derive(Lip)]
#[repr(C)]
struct Pit(u32);

#[derive(Lip)]
#[repr(C)]
struct Dart(u8);

#[lip::poly]
impl Trap for Pit {
    fn harm(&self) -> u32 {
        self.0
    }
}

#[lip::poly]
impl Trap for Dart {
    fn harm(&self) -> u32 {
        100 + u32::from(self.0)
    }
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Banner {
    pub(crate) file: Block<16>,
}

pub(crate) fn picture(format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(6, 4).write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// `keeps/north`, and then `banners/lion` in a block of its own. Neither is compressed.
pub(crate) fn unit(target: Target) -> UnitWriter {
    let room = |name: &str, height| Room { lit: true, height, name: name.into() };
    let keep = Keep {
        title: "North keep".into(),
        rooms: [room("moat", 1.0), room("hall", 6.5)].into(),
        start: path!(Keep, rooms[1]).into(),
        banner: Ref::named("banners/lion"),
        weather: Weather::Clear,
        floor: Surface::WOOD,
        seed: [7, 8],
        gold: 5,
        well: None.into(),
        stores: [(0, Str::from("salt"))].into_iter().collect(),
        traps: [Poly::new(Pit(9)), Poly::new(Dart(1))].into(),
    };
    let mut unit = UnitWriter::new(target).compression(Compression::None);
    unit.add("keeps/north", &keep).unwrap();
    unit.end_block();
    unit.add("banners/lion", &Banner { file: picture(image::ImageFormat::Png).into() }).unwrap();
    unit
}

/// Loads the unit at `path` with the typed API, converted from `target`, and looks at its keep.
pub(crate) fn load<T>(path: &Path, target: Target, look: impl FnOnce(&Keep) -> T) -> T {
    let mut unit = UnitReader::open(path).unwrap();
    assert_eq!(unit.head().target(), target);
    let (mut converted, path) = (UnitWriter::new(Target::HOST), path.with_extension("host"));
    unit.copy_to(&mut converted, |item| Ok(Some(item))).unwrap();
    converted.save(&path).unwrap();
    let mut storage = Storage::with_capacity(1 << 20);
    storage.load_file(&path).unwrap();
    look(storage.get(Ref::named("keeps/north")).unwrap())
}
