//! Reflection: what each type holds, and how any target lays it out.
//!
//! A [`Type`] describes a Rust type at compile time. A [`Schema`] is the same for tools that have
//! only a file.
//!
//! ```
//! use lip::{Array, Lip, Target, schema::Kind};
//!
//! #[derive(Lip)]
//! #[repr(C)]
//! struct Lod { level: u8, indices: Array<u16> }
//!
//! let Kind::Struct(lod) = Lod::TYPE.kind() else { unreachable!() };
//! assert_eq!(lod.members()[1].ty().to_string(), "Array<u16>");
//! assert_eq!(Lod::TYPE.layout(Target::LE64).size, 24);
//! assert_eq!(Lod::TYPE.layout(Target::BE32).size, 12);
//! ```

mod describe;
mod diff;
mod encoding;
pub(crate) mod gaps;
mod graph;
mod kind;
pub(crate) mod layout;
mod locate;
mod measure;
mod member;
mod merge;
pub(crate) mod node;
mod offsets;
mod renames;
mod roles;
mod scalar;
mod target;
mod traits;
mod triple;
pub(crate) mod ty;
mod version;

pub use diff::Difference;
pub use gaps::Gap;
pub use graph::Schema;
pub use kind::{Enum, EnumRepr, Flag, FlagGroup, Flags, Kind, Struct, TypeFn, Variant};
pub use layout::Layout;
pub use member::{AnyValue, CustomFlag, Member};
pub use node::{FlagSet, MemberNode, NamedBits, Node, NodeId, Notes, Shape, VariantNode};
pub use scalar::Scalar;
pub use target::{Endian, Target, Width};
pub use ty::{Argument, Type};
pub use version::VersionHash;

pub(crate) use encoding::EncodedSchema;
pub(crate) use layout::Placer;
pub(crate) use locate::Run;
pub(crate) use roles::Roles;
pub(crate) use traits::Traits;
pub(crate) use ty::type_of;
