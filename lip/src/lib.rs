//! Load-in-place assets for games.
//!
//! An exporter writes native structs. The engine gets the same structs back after one read, and
//! one pass that checks them and fixes their pointers.
//!
//! ```
//! use lip::{Array, Lip, Ref, Storage, Str, Target, UnitWriter};
//!
//! #[derive(Lip)]
//! #[lip(item)]
//! #[repr(C)]
//! struct Material { roughness: f32 }
//!
//! #[derive(Lip)]
//! #[lip(item)]
//! #[repr(C)]
//! struct Mesh { title: Str, positions: Array<[f32; 3]>, material: Ref<Material> }
//!
//! let mut unit = UnitWriter::new(Target::HOST);
//! let material = unit.add("materials/stone", &Material { roughness: 0.8 })?;
//! let positions = vec![[0.0, 0.0, 0.0], [0.0, 9.0, 0.0]].into();
//! unit.add("meshes/tower", &Mesh { title: "Tower".into(), positions, material })?;
//!
//! let mut storage = Storage::with_capacity(1 << 20);
//! storage.load_bytes(&unit.into_bytes()?)?;
//! let tower: &Mesh = storage.get(Ref::named("meshes/tower")).unwrap();
//! assert_eq!(storage.get(tower.material).unwrap().roughness, 0.8);
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | define types | [`Lip`](macro@Lip), [`poly`], [`SmartMember`] |
//! | write and load one value | [`to_bytes`], [`load()`] |
//! | keep a save game | [`save_file`], [`migrate_file`] |
//! | read what a designer has typed | `from_json`, `from_csv`, `from_ron`, `from_toml`, each with its feature |
//! | write units | [`UnitWriter`] |
//! | keep items in a game | [`Storage`], [`storage`] |
//! | load what was written for older types | [`migrate`] |
//! | inspect types | [`schema`] |
//! | read and edit any unit without its types | [`value`] |

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(any(feature = "json", feature = "serde"))]
mod authoring;
mod error;
mod format;
mod id;
mod item;
mod language;
pub mod limits;
#[allow(unsafe_code)]
mod load;
mod names;
mod once_map;
mod path;
mod redirects;
pub mod registry;
pub mod schema;
mod schema_file;
#[allow(unsafe_code)]
pub mod storage;
#[allow(unsafe_code)]
mod types;
pub mod value;
#[cfg(feature = "std")]
mod value_file;
mod write;

#[cfg(feature = "csv")]
pub use authoring::from_csv;
#[cfg(feature = "json")]
pub use authoring::from_json;
#[cfg(feature = "ron")]
pub use authoring::from_ron;
#[cfg(feature = "toml")]
pub use authoring::from_toml;
pub use error::{BadLink, BadValue, Error, ErrorKind, Result, Shortage};
pub use format::{
    AlignedBytes, BlockEntry, Checksums, Codec, Compression, ItemEntry, UnitHead, register_codec,
};
pub use id::{ItemId, TypeHash};
pub use item::{Item, ItemType, MemoryClass};
pub use language::Language;
pub use lip_derive::{Lip, poly};
pub use load::{Loaded, UnitBytes, load, load_with};
pub use path::{Path, PathStep, PathTo};
pub use redirects::Redirects;
pub use schema::Target;
pub use storage::{Lock, Reader, Storage, UnitId};
pub use types::{
    Array, Block, FileRef, Implements, Lip, Map, MapIter, MapKey, MemberOf, Members, Mut, Opt,
    Padding, Poly, Polymorphic, Ptr, Ref, Runtime, SmartMember, SoftRef, Str, Variants, Weak,
    WeakArray, to_authored, to_authored_box,
};
pub use value::migration::migrate;
pub use write::{ItemOptions, UnitWriter, ValueWriter, to_bytes, to_bytes_with_schema};
#[cfg(feature = "std")]
pub use {
    names::limit_reference_names,
    value_file::{load_file, migrate_file, save_file},
    write::StagedFile,
};

/// The names that most programs need: `use lip::prelude::*`.
pub mod prelude {
    pub use crate::{
        Array, Block, Lip, Map, Opt, Ptr, Ref, SoftRef, Storage, Str, Target, UnitWriter,
    };
}

/// What generated code, LIP's other crates and the benchmarks need. None of it is part of the API.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "csv")]
    pub use crate::authoring::value_from_csv;
    #[cfg(feature = "json")]
    pub use crate::authoring::value_from_json;
    #[cfg(feature = "std")]
    pub use crate::names::nearest;
    #[cfg(feature = "json")]
    pub use crate::value::{
        external::{ExternalItem, ExternalValues, Part, Reading},
        json::names::spell,
    };
    /// What names mean in a person's input.
    #[cfg(any(feature = "json", feature = "serde"))]
    pub mod spelling {
        pub use crate::value::spelling::{
            check_optional, flags, implementor, member, none_of, root, uuid, variant,
        };
    }
    pub use crate::{
        error::{Class, Fault},
        format::{REFERENCE_MEMBERS, lz4::compress as compress_lz4, record_size},
        id::path_spellings,
        load::{Loader, validate},
        schema::{gaps::assert_no_gaps, layout::Placer, ty::type_of},
        types::{Copier, Offsets, Validated, flags, never, refused, resettable, wrong_tag},
        value::number::swap as swap_numbers,
        write::Writer,
    };
    #[cfg(feature = "bitflags")]
    pub use bitflags;
    pub use core;
    pub use lip_derive::path;
}
