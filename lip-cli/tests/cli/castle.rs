//! A small unit for commands to work on.

use crate::folder::Folder;
use lip::{Array, Block, ItemOptions, Language, Lip, Opt, Ref, Storage, Str, Target, UnitWriter};

/// Something to draw.
#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Tower {
    /// For the map.
    pub(crate) title: Str,
    pub(crate) floors: u8,
    pub(crate) lods: Array<Lod>,
    pub(crate) sign: Ref<Sign>,
}

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Lod {
    pub(crate) error: f32,
    pub(crate) indices: Block<16, u16>,
    pub(crate) next: Opt<u64>,
}

#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Sign(pub(crate) Str);

pub(crate) fn tower() -> Tower {
    let lod = Lod { error: 0.5, indices: (0..20).collect(), next: Some(u64::MAX).into() };
    Tower { title: "Keep".into(), floors: 3, lods: [lod].into(), sign: Ref::named("sign") }
}

impl Folder {
    /// A folder with `castle.lip` for `target`, which has a tower, and a sign in `castle.fr.lip`.
    pub(crate) fn with_castle(target: Target) -> Self {
        let (folder, mut unit) = (Self::new(), UnitWriter::new(target));
        unit.add("tower", &tower()).unwrap();
        let french = ItemOptions::new().language(Language::new("fr"));
        unit.add_with("sign", &Sign("Donjon".into()), french).unwrap();
        unit.save(folder.path("castle.lip")).unwrap();
        folder
    }

    /// The unit `name`, loaded in French.
    pub(crate) fn loaded(&self, name: &str) -> Storage {
        let mut storage = Storage::with_capacity(1 << 16);
        storage.set_language(Language::new("fr"), None).unwrap();
        storage.load_file(self.path(name)).unwrap();
        storage
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }
}
