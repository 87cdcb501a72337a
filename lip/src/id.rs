//! The hashes that identify types and items in files.

use alloc::string::String;
use core::fmt;
use unicode_normalization::UnicodeNormalization;

const FNV_BASIS: u32 = 0x811c_9dc5;

const fn fnv1a(mut hash: u32, bytes: &[u8]) -> u32 {
    let mut i = 0;
    while i < bytes.len() {
        hash = (hash ^ bytes[i] as u32).wrapping_mul(0x0100_0193);
        i += 1;
    }
    hash
}

/// `name` with its ASCII letters in lower case, and in Unicode's composed form (NFC).
fn composed(name: &str) -> String {
    // Folding case can leave a letter and an accent that compose, so compose on both sides.
    name.nfc().map(|c| c.to_ascii_lowercase()).nfc().collect()
}

/// `name` without any leading `/` or `./`.
#[inline]
fn without_root(name: &str) -> &str {
    let mut bytes = name.as_bytes();
    while let [b'/' | b'\\', rest @ ..] | [b'.', b'/' | b'\\', rest @ ..] = bytes {
        bytes = rest;
    }
    &name[name.len() - bytes.len()..]
}

/// The two relative paths that `name` may have on disk: as it is spelt, and as it is normalised for
/// hashing.
#[must_use]
pub fn path_spellings(name: &str) -> [String; 2] {
    [name, &composed(name)].map(|it| without_root(it).replace('\\', "/"))
}

/// A type's id in files: a hash of its name and arguments, without its module path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct TypeHash(pub(crate) u32);

impl TypeHash {
    /// The id of a type called `name`, before any arguments.
    #[must_use]
    pub const fn named(name: &str) -> Self {
        Self(fnv1a(FNV_BASIS, name.as_bytes()))
    }

    /// This id with one more type argument.
    #[must_use]
    pub const fn with_type(self, argument: Self) -> Self {
        Self(fnv1a(self.0, &argument.0.to_le_bytes()))
    }

    /// This id with one more const argument.
    #[must_use]
    pub const fn with_const(self, argument: i128) -> Self {
        Self(fnv1a(self.0, &argument.to_le_bytes()))
    }

    /// The id whose [`get`](Self::get) returns `id`.
    #[must_use]
    pub const fn from_bits(id: u32) -> Self {
        Self(id)
    }

    /// The id as it is stored in files.
    #[must_use]
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for TypeHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl fmt::Debug for TypeHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TypeHash({self})")
    }
}

/// Identifies one item by its type's id and two independent 32-bit hashes of its name.
///
/// Names that differ only in ASCII case, in `\` for `/`, in Unicode composition, or in a leading
/// `./` or `/` are the same name.
///
/// ```
/// use lip::{ItemId, TypeHash};
///
/// let mesh = TypeHash::named("Mesh");
/// let tower = ItemId::new(mesh, "meshes/tower");
/// assert_eq!(tower, ItemId::new(mesh, r"./Meshes\Tower"));
/// assert_eq!(tower.to_string().parse::<ItemId>()?, tower);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct ItemId {
    pub(crate) ty: TypeHash,
    pub(crate) crc: u32,
    pub(crate) fnv: u32,
}

impl ItemId {
    /// The null id, which identifies no item.
    pub const NULL: Self = Self { ty: TypeHash(0), crc: 0, fnv: 0 };

    /// The id of the item of type `ty` that is called `name`.
    #[must_use]
    pub fn new(ty: TypeHash, name: &str) -> Self {
        if name.is_ascii() {
            return Self::hashed(ty, name);
        }
        Self::hashed(ty, &composed(name))
    }

    /// The [`name_hash`](Self::name_hash) of every item, raw file or load list that is called `name`.
    #[must_use]
    pub fn hash_of(name: &str) -> u64 {
        Self::new(Self::NULL.ty, name).name_hash()
    }

    /// Whether this is the id of a single value, which [`to_bytes`](crate::to_bytes) writes without
    /// a name.
    #[must_use]
    pub const fn is_nameless(self) -> bool {
        self.name_hash() == 0
    }

    fn hashed(ty: TypeHash, composed: &str) -> Self {
        let name = without_root(composed).as_bytes();
        let (mut crc, mut fnv) = (crc32fast::Hasher::new(), FNV_BASIS);
        let mut buffer = [0; 128];
        for chunk in name.chunks(buffer.len()) {
            let folded = &mut buffer[..chunk.len()];
            for (to, &byte) in folded.iter_mut().zip(chunk) {
                *to = if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() };
            }
            crc.update(folded);
            fnv = fnv1a(fnv, folded);
        }
        Self { ty, crc: crc.finalize(), fnv }
    }

    /// Builds an id from its [`type_hash`](Self::type_hash) and its [`name_hash`](Self::name_hash).
    #[must_use]
    #[inline]
    pub const fn from_hashes(ty: TypeHash, name: u64) -> Self {
        Self { ty, crc: name as u32, fnv: (name >> 32) as u32 }
    }

    /// The id of the item's type.
    #[must_use]
    pub const fn type_hash(self) -> TypeHash {
        self.ty
    }

    /// Both hashes of the name: the CRC-32 in the low half, and FNV-1a in the high one.
    #[must_use]
    #[inline]
    pub const fn name_hash(self) -> u64 {
        (self.fnv as u64) << 32 | self.crc as u64
    }
}

impl core::hash::Hash for ItemId {
    #[inline]
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.name_hash());
        state.write_u32(self.ty.0);
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:08x}{:08x}", self.ty, self.crc, self.fnv)
    }
}

/// Parses the text that `Display` prints.
impl core::str::FromStr for ItemId {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, crate::Error> {
        let word = |at: usize| {
            let digits =
                text.get(at..at + 8).filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
            u32::from_str_radix(digits?, 16).ok()
        };
        let parse = || Some(Self { ty: TypeHash(word(0)?), crc: word(9)?, fnv: word(17)? });
        let has_separator = text.len() == 25 && text.as_bytes()[8] == b':';
        match parse() {
            Some(id) if has_separator => Ok(id),
            _ => Err(crate::ErrorKind::mismatch("an item id", alloc::format!("{text:?}")).into()),
        }
    }
}

impl fmt::Debug for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ItemId({self})")
    }
}
