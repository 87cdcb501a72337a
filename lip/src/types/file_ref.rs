//! References from an item to a raw file.

use super::{Lip, SoftRef};
use crate::{
    Item, ItemId, ItemType, TypeHash,
    error::Fault,
    load::Loader,
    schema::{Kind, Type},
    write::Writer,
};
use alloc::string::String;
use core::fmt;

/// The item type that a `FileRef` names in files. No item of this type exists.
#[derive(crate::Lip)]
#[lip(crate = crate)]
#[repr(C)]
pub(crate) struct LipFile;

impl Item for LipFile {}

/// Names a raw file beside the units, such as a level's music.
///
/// The packer refuses a folder that lacks the file, and `Loader::open_file` opens the file. A
/// `FileRef` takes 16 bytes. Its name is a path from the mounted folder, and is normalised as the
/// names of items are.
///
/// ```
/// use lip::{FileRef, Lip};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Level { music: FileRef }
///
/// let level = Level { music: FileRef::named("music/moat.ogg") };
/// let level = lip::load::<Level>(lip::to_bytes(&level)?)?;
/// assert_eq!(level.music, FileRef::named("Music\\Moat.ogg"));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct FileRef(pub(crate) SoftRef<LipFile>);

impl FileRef {
    /// Refers to nothing. It is also the default.
    pub const NULL: Self = Self(SoftRef::NULL);

    /// The [type](ItemId::type_hash) in the id of every raw file.
    pub const TYPE_HASH: TypeHash = LipFile::ID;

    /// Refers to the file called `name`.
    #[must_use]
    pub fn named(name: &str) -> Self {
        Self(SoftRef::named(name))
    }

    /// The id under which tools list the file among an item's references.
    #[must_use]
    pub const fn id(self) -> ItemId {
        self.0.id()
    }

    /// The name that was passed to [`named`](Self::named). `None` for a reference that was loaded.
    #[must_use]
    pub fn name(self) -> Option<String> {
        self.0.name()
    }

    /// Whether this is [`NULL`](Self::NULL).
    #[must_use]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

impl fmt::Debug for FileRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FileRef({})", self.id())
    }
}

// SAFETY: it is a transparent `SoftRef`, is described as one, and uses that type's passes. It has
// no pointer, so the default `__shift` is right.
unsafe impl Lip for FileRef {
    const ID: TypeHash = TypeHash::named("FileRef");
    const TYPE: &'static Type =
        &Type::new::<Self>("FileRef", &[], Kind::SoftRef(ItemType::of::<LipFile>));

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        SoftRef::__write(&this.0, writer, at)
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise, through `repr(transparent)`.
        unsafe { SoftRef::<LipFile>::__load(this.cast(), loader) }
    }

    duplicate_by!(|this, copier| Self(copier.value(&this.0)));
}
