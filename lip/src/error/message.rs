//! The message for each kind of error, and the advice that follows it.

use super::{ErrorKind, Shortage};
use crate::{
    Target,
    limits::{MAX_DEPTH, MAX_KEY_EXPANSION, MAX_LANGUAGE_LEN, MAX_LISTENERS},
};
use core::fmt;

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            #[cfg(feature = "std")]
            Self::Io(error) => error.fmt(f),
            Self::NotAUnit => {
                f.write_str("not a LIP unit: it does not start with the magic number")
            }
            Self::FormatVersion { found } => write!(f, "unknown format version {found}"),
            Self::UnknownSection { kind } => write!(f, "unknown section of kind {kind}"),
            Self::Truncated { expected, found } => {
                write!(f, "cut short: expected {expected} bytes, found {found}")
            }
            Self::TrailingBytes { expected, found } => {
                write!(f, "too long: expected {expected} bytes, found {found}")
            }
            Self::Checksum { block: None } => {
                f.write_str("the checksum of the unit's head is wrong")
            }
            Self::Checksum { block: Some(block) } => {
                write!(f, "the checksum of block {block} is wrong")
            }
            Self::Malformed { what } => write!(f, "malformed unit: {what}"),
            Self::Decompression { block } => {
                write!(f, "block {block} does not decompress to its recorded size")
            }
            Self::NeedsZstd => f.write_str("compressed with zstd, which this build cannot read"),
            Self::UnknownCodec { id } => {
                write!(
                    f,
                    "compressed with the codec \"{}\", which this program lacks",
                    id.escape_ascii()
                )
            }
            Self::WrongTarget { found } => {
                write!(f, "written for a {found} target, but this one is {}", Target::HOST)
            }
            Self::NoSchema => f.write_str("the unit has no schema"),
            Self::BadSchema { what } => write!(f, "the schema cannot be used: {what}"),
            Self::SchemaMismatch { name } => {
                write!(f, "the schema does not describe the unit's version of `{name}`")
            }
            Self::MixedVersions { name } => {
                write!(f, "two versions of `{name}` cannot be in one file")
            }
            Self::Mismatch { expected, found } => write!(f, "expected {expected}, found {found}"),
            Self::Json { what } | Self::Text { what } => f.write_str(what),
            Self::OutOfRange { found, min, max } => match (min.is_finite(), max.is_finite()) {
                (true, true) => write!(f, "expected a number from {min} to {max}, found {found}"),
                (true, false) => write!(f, "expected at least {min}, found {found}"),
                (false, _) => write!(f, "expected at most {max}, found {found}"),
            },
            Self::NoSuchItem { name } => write!(f, "no item is called {name:?}"),
            Self::AmbiguousItem { name, types } => {
                write!(f, "items of several types are called {name:?}: {}", types.join(", "))
            }
            Self::BadPath { path, cause } => write!(f, "there is no {path:?}: {cause}"),
            Self::Loss { what } => write!(f, "data would be lost: {what}"),
            Self::NoDefault { ty } => write!(f, "a value is needed, and a `{ty}` has no default"),
            Self::Expansion { limit } => {
                write!(f, "the input expands to more than its limit of {limit} bytes")
            }
            Self::UnknownTarget { name } => write!(f, "{name:?} is not a known target"),
            Self::UnknownType { id, name: Some(name) } => {
                write!(f, "the type `{}` (id {id}) is not registered", name.escape_debug())
            }
            Self::UnknownType { id, name: None } => write!(f, "no registered type has the id {id}"),
            Self::TypeIdClash { id, first, second } => {
                write!(f, "`{first}` and `{second}` both have the type id {id}")
            }
            Self::WrongType { expected, name: Some(name), .. } => {
                write!(f, "expected a `{expected}`, found a `{}`", name.escape_debug())
            }
            Self::WrongType { expected, found, name: None } => {
                write!(
                    f,
                    "expected a `{expected}` (type id {}), found type id {found}",
                    expected.id()
                )
            }
            Self::Outdated { ty, difference } => {
                write!(f, "written for another version of `{ty}`\n  ")?;
                let Some(it) = difference else {
                    return f.write_str("the file has no schema to say which member differs");
                };
                write!(f, "{ty}")?;
                for step in it.path.steps() {
                    write!(f, "{}", alloc::format!("{step}").escape_debug())?;
                }
                write!(f, ": {} in the file, {} here", it.in_file.escape_debug(), it.here)
            }
            Self::NotOneItem { count } => write!(f, "expected a unit of one item, found {count}"),
            Self::BadValue(value) => value.fmt(f),
            Self::Invalid { reason } => f.write_str(reason),
            Self::TooDeep => write!(f, "owning pointers nest deeper than the limit of {MAX_DEPTH}"),
            Self::KeysTooLong => {
                write!(f, "shared map keys add up to more than {MAX_KEY_EXPANSION} times the item")
            }
            Self::KeyOrd { ty } => {
                write!(
                    f,
                    "`{ty}` sorts its values differently from files, which go by tag or by member"
                )
            }
            Self::ItemTooLarge { limit } => write!(f, "the item passes the limit of {limit} bytes"),
            Self::HeadTooLarge { limit } => {
                write!(f, "the unit's tables pass the limit of {limit} bytes")
            }
            Self::ChunkTooSmall { size, align, chunk } => {
                write!(f, "{size} bytes aligned to {align} do not fit chunks of {chunk} bytes")
            }
            Self::BadLink { path, cause } => write!(f, "cannot point at {path:?}: {cause}"),
            Self::Detached => f.write_str(
                "the weak pointer was cloned from a loaded one, or points outside what is written",
            ),
            Self::PathSyntax { path, rest } => {
                write!(f, "{path:?} is not a path: expected `.name`, `[3]` or `[2..5]` at {rest:?}")
            }
            Self::LanguageTag { tag } => write!(
                f,
                "{tag:?} is not a language tag: \
                 expected 1 to {MAX_LANGUAGE_LEN} ASCII letters, digits and `-`"
            ),
            Self::DuplicateItem => f.write_str("the unit has another item of this type and name"),
            Self::SeveralFiles => f.write_str("a unit with localised items is several files"),
            Self::ConflictingItem => f.write_str("the storage has this item with other content"),
            Self::StorageFull(it) => {
                let Shortage { class, needed, free, padding, pinned, waiting, capacity, .. } = it;
                write!(f, "no room in the {class} pool: {needed} bytes are needed, ")?;
                write!(f, "{free} of {capacity} are free")?;
                if *padding > 0 {
                    write!(f, " ({padding} of them as padding for alignment)")?;
                }
                write!(f, ", and {pinned} are pinned")?;
                if *waiting > 0 {
                    write!(f, ", of which {waiting} are unloaded but still in use")?;
                }
                Ok(())
            }
            Self::OutOfMemory { size } => write!(f, "the system refused {size} bytes of memory"),
            Self::NotLoaded => f.write_str("not loaded in this storage"),
            Self::Released => f.write_str("its bytes have been released"),
            Self::NotTransient => f.write_str("not transient, so its bytes cannot be released"),
            Self::Locked => f.write_str("a lock holds it"),
            Self::ReadersAlive => f.write_str("a reader of the storage is alive"),
            Self::ForeignReservation => f.write_str("the reservation belongs to another storage"),
            Self::NotFillable { block } => write!(f, "block {block} is not waiting to be filled"),
            Self::Unfilled { block } => write!(f, "block {block} has not been filled"),
            Self::NotAnArchive => {
                f.write_str("not a LIP archive: it does not start with the magic number")
            }
            Self::MalformedContents { what } => write!(f, "malformed contents: {what}"),
            Self::ForeignSegment { table } => {
                write!(f, "this segment is damaged, or is of another build than {table}")
            }
            Self::WrongBase { what } => f.write_str(what),
            Self::NotMounted => f.write_str("not found in any mount"),
            Self::TooManyListeners => {
                write!(f, "a storage has at most {MAX_LISTENERS} types of hook context")
            }
            Self::NoHooks { context } => write!(f, "no hooks take a `{context}`"),
            Self::Other(error) => error.fmt(f),
            Self::Hook(error) => write!(f, "its `loaded` hook failed: {error}"),
        }
    }
}

impl ErrorKind {
    pub(super) fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::FormatVersion { .. } | Self::UnknownSection { .. } => {
                "it is damaged, or needs a newer release of LIP"
            }
            Self::Truncated { .. }
            | Self::TrailingBytes { .. }
            | Self::Checksum { .. }
            | Self::Malformed { .. }
            | Self::Decompression { .. } => "the file is damaged: fetch or export it again",
            Self::MalformedContents { .. } => "it is damaged: fetch or pack it again",
            Self::ForeignSegment { .. } => "take all segments of the archive from one build",
            Self::WrongBase { .. } => {
                "a patch goes after the archives that it was packed with as `--base`, in their order"
            }
            Self::NotMounted => "check its name, type and language, and what is mounted",
            Self::NeedsZstd => {
                "turn on the `zstd` feature, or export it with the default compression"
            }
            Self::UnknownCodec { .. } => {
                "pass that codec to `lip::register_codec`, or export it with another"
            }
            Self::WrongTarget { .. } => "export it again for this target, or use `lip convert`",
            Self::NoSchema => "put a schema file beside it, or write it with its schema",
            Self::SchemaMismatch { .. } => "use the schema of the build that wrote the unit",
            Self::MixedVersions { .. } => "export or migrate both for the same types",
            Self::Loss { .. } => {
                "give what was renamed an `#[lip(alias = \"...\")]`, or allow the loss"
            }
            Self::NoDefault { .. } => "give the member a `#[lip(default = ...)]`",
            Self::UnknownTarget { .. } => {
                "give a Rust target triple, or host, le64, le32, le32-align4, be64, be32, wasm32, ps3, xbox360 or gamecube"
            }
            Self::UnknownType { .. } => {
                "link the crate that defines it, and a static library with `--whole-archive`; register a generic \
                 type with `lip::register!`, or any with `lip::registry::add_item` or `add_implementor`"
            }
            Self::TypeIdClash { .. } => "give one of them `#[lip(name = \"...\")]`",
            Self::Outdated { difference: None, .. } => {
                "export it again; `lip::migrate` needs a file with a schema"
            }
            Self::WrongType { .. } => {
                "if the type was renamed, give it an `#[lip(alias = \"...\")]` and use `lip::migrate`"
            }
            Self::AmbiguousItem { .. } => "choose one as `Type:name`",
            Self::Outdated { .. } => "export it again, or convert it with `lip::migrate`",
            Self::NotOneItem { .. } => "load it into a `Storage`",
            Self::TooDeep => "keep the nodes in an `Array`, and link them with `Weak`",
            Self::ItemTooLarge { .. } | Self::ChunkTooSmall { .. } => {
                "split it into several items; `UnitWriter::add_split` does so for plain data"
            }
            Self::KeysTooLong => "write it without interning its strings",
            Self::KeyOrd { .. } => "derive `Ord` and `PartialOrd` for the type of the keys",
            Self::HeadTooLarge { .. } => "split it into several units",
            Self::Detached => "write the whole item, or copy it with `lip::to_authored`",
            Self::DuplicateItem => {
                "names that differ only in case or slashes are the same, and no item can be both localised and shared by all languages"
            }
            Self::SeveralFiles => "write it with `UnitWriter::save`",
            Self::ConflictingItem => "export both units again, or load with `Admit::Replace`",
            Self::StorageFull(it) if it.free < it.needed && it.free + it.waiting >= it.needed => {
                "drop readers and locks, and run the hooks, so that unloaded items can go"
            }
            Self::StorageFull(it) if it.free < it.needed => "unload something, or enlarge the pool",
            Self::StorageFull(it) if it.readers => "load again when no reader is alive",
            Self::StorageFull(it) if it.pinned > 0 && it.free - it.padding >= it.needed => {
                "pinned items split the free bytes: unlock or unload something"
            }
            Self::StorageFull(_) => {
                "alignment takes the rest: unload something, or give aligned items a pool of their own"
            }
            Self::NoHooks { .. } => "call `Storage::add_hooks` with this type of context first",
            Self::NotTransient => "mark its type `#[lip(item, transient)]`, or unload it",
            Self::Locked | Self::ReadersAlive => "try again once it is dropped",
            _ => return None,
        })
    }
}
