//! The write pass: lays one value and all that it owns out as an item.

use super::{
    PendingLink,
    links::{OwningPointer, resolve},
    strings::StringPool,
};
use crate::{
    Error, ErrorKind, ItemId, Lip, Str,
    error::{Class, Failure, Fault},
    format::Geometry,
    limits::{MAX_DEPTH, MAX_ITEM_SIZE, MAX_KEY_EXPANSION, MIN_ITEM_ALIGN},
    load::{Origin, Passes, verify},
    schema::{Run, Type},
    types::{RawRef, verbatim_bytes},
};
use alloc::vec::Vec;
use core::{ops::Range, slice};
use lip_codec::{Content, Hint};

/// The writer's buffers, which are reused from one item to the next.
#[derive(Default)]
pub(super) struct Buffers {
    /// The item last written, appended to whatever the buffer held before.
    pub(super) bytes: Vec<u8>,
    pub(super) strings: StringPool,
    /// The implementors of polymorphic traits in the item last written.
    pub(super) implementors: Vec<&'static Passes>,
    /// The positions of that item's long arrays, as hints for the codec.
    pub(super) arrays: Vec<Hint>,
    /// That item's references that may have remembered names, or `None` if names are not wanted.
    pub(super) references: Option<Vec<RawRef>>,
}

/// The state of the write pass over one item. Every `at` is an index into the buffer, in which the
/// item starts at `base`.
pub struct Writer<'a> {
    out: Buffers,
    base: usize,
    align: usize,
    depth: usize,
    validate: bool,
    links: Vec<PendingLink>,
    /// Each owning pointer with the offset of what it owns. They are recorded only once a weak
    /// pointer has been seen.
    owners: Option<Vec<OwningPointer>>,
    /// The index of a weak pointer whose path is invalid, with the error. The pass then runs again
    /// to find the path of that member.
    bad_link: Option<(usize, ErrorKind)>,
    origin: Origin<'a>,
    failure: Option<Failure>,
}

impl Buffers {
    /// Appends `root` to `bytes` as an item.
    pub(super) fn write<T: Lip>(&mut self, root: &T) -> Result<Geometry, Error> {
        let write_root = &|writer: &mut Writer<'_>, at| T::__write(root, writer, at);
        let mut writer = Writer::new(core::mem::take(self), Origin::new(root));
        let result = writer.item(const { &Passes::of::<T>() }, write_root);
        *self = writer.out;
        // The value is at fault, not a file, so the error must not count as damage.
        result.map_err(|error| error.classed(Class::Other))
    }

    /// The references of the item last written that may have names.
    pub(super) fn named_references(&self) -> &[RawRef] {
        self.references.as_deref().unwrap_or_default()
    }
}

impl<'a> Writer<'a> {
    fn new(out: Buffers, origin: Origin<'a>) -> Self {
        let (base, links) = (out.bytes.len(), Vec::new());
        Self {
            out,
            base,
            align: 0,
            depth: 0,
            validate: false,
            links,
            owners: None,
            bad_link: None,
            origin,
            failure: None,
        }
    }

    fn item(
        &mut self,
        passes: &Passes,
        write_root: &dyn Fn(&mut Writer<'_>, usize) -> Result<(), Fault>,
    ) -> Result<Geometry, Error> {
        let root = passes.ty;
        loop {
            self.out.bytes.truncate(self.base);
            self.out.strings.clear();
            self.out.implementors.clear();
            self.out.arrays.clear();
            if let Some(references) = &mut self.out.references {
                references.clear();
            }
            self.links.clear();
            self.align = MIN_ITEM_ALIGN;
            let noting_owners = self.owners.is_some();
            let written = self
                .claim(root, self.base, root.host().size.max(1), root.host().align)
                .and_then(|end| {
                    if let Some(owners) = &mut self.owners {
                        owners.clear();
                    }
                    self.out.bytes.resize(end.end, 0);
                    write_root(self, self.base)
                });
            let bytes = &mut self.out.bytes[self.base..];
            let owners = match (written, &mut self.owners) {
                (Ok(()), None) => break,
                (Ok(()), Some(owners)) => owners,
                (Err(_), Some(_)) if !noting_owners => continue,
                (Err(_), _) => return Err(Failure::finish(self.failure.take(), root, bytes)),
            };
            match resolve(root, bytes, self.base, &self.links, owners, &self.out.implementors) {
                Ok(()) => break,
                Err(bad) if self.bad_link.is_none() => self.bad_link = Some(bad),
                // A smart member has written a different value on the repeated pass.
                Err((_, kind)) => return Err(kind.into()),
            }
        }
        let strings = self.out.bytes.len() - self.base;
        let size = strings + self.out.strings.bytes().len();
        let item = Geometry::new(size, strings, self.align.ilog2() as u8).ok_or(TOO_LARGE)?;
        self.out.bytes.reserve_exact(size - strings);
        self.out.bytes.extend_from_slice(self.out.strings.bytes());
        if self.validate || self.out.strings.saved > (size as u64) * (MAX_KEY_EXPANSION as u64 - 1)
        {
            verify(passes, &self.out.bytes[self.base..], item)?;
        }
        Ok(item)
    }

    /// Records that the item has a check that runs only in a load, so the writer must load the item
    /// to verify it.
    #[inline]
    pub fn needs_validation(&mut self) {
        self.validate = true;
    }

    pub(crate) fn origin(&mut self) -> &mut Origin<'a> {
        &mut self.origin
    }

    /// Records that the item holds this implementor. Returns `true` the first time.
    pub(crate) fn uses(&mut self, implementor: &'static Passes) -> bool {
        let new = !self.out.implementors.iter().any(|known| known.ty.is(implementor.ty));
        if new {
            self.out.implementors.push(implementor);
        }
        new
    }

    /// Records a weak pointer, to be resolved once the whole item is laid out.
    pub(crate) fn link(&mut self, link: PendingLink) -> Result<(), Fault> {
        if self.owners.is_none() {
            // Most items have no weak pointer, so owners are not recorded at first. This failure
            // restarts the pass with recording on.
            self.owners = Some(Vec::new());
            return Err(self.fail(link.ty, link.at, ErrorKind::Detached));
        }
        let number = self.links.len();
        if let Some((_, kind)) = self.bad_link.take_if(|bad| bad.0 == number) {
            return Err(self.fail(link.ty, link.at, kind));
        }
        self.links.push(link);
        Ok(())
    }

    /// Records that the `ty` at `at` is at fault.
    #[cold]
    #[inline(never)]
    pub(crate) fn fail(&mut self, ty: &'static Type, at: usize, kind: ErrorKind) -> Fault {
        Failure::raise(&mut self.failure, ty, at - self.base, kind)
    }

    #[cold]
    #[inline(never)]
    fn unwind(&mut self, run: Run, owner: usize) {
        if let Some(failure) = &mut self.failure {
            failure.unwind(run, owner - self.base, &self.out.bytes[self.base..]);
        }
    }

    #[inline(always)]
    pub(crate) fn put_bytes(&mut self, at: usize, bytes: &[u8]) {
        self.out.bytes[at..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Writes a value that has no padding or pointers.
    #[inline(always)]
    pub fn put<T: Lip>(&mut self, at: usize, value: &T) {
        assert!(self.put_whole(at, value), "the type is verbatim");
    }

    #[inline(always)]
    pub(crate) fn put_words<const N: usize>(&mut self, at: usize, words: [usize; N]) {
        self.put_bytes(at, bytemuck::bytes_of(&words));
    }

    #[inline]
    pub(crate) fn reference(&mut self, at: usize, reference: RawRef) {
        let ItemId { ty, crc, fnv } = reference.id;
        self.put(at, &[ty.get(), crc, fnv]);
        if let Some(references) = &mut self.out.references
            && reference.slot != 0
        {
            references.push(reference);
        }
    }

    /// Copies `value` in one step if it has no padding or pointers. Returns whether it did.
    #[inline(always)]
    pub fn put_whole<T: Lip>(&mut self, at: usize, value: &T) -> bool {
        let Some(bytes) = verbatim_bytes(slice::from_ref(value)) else { return false };
        self.put_bytes(at, bytes);
        true
    }

    /// Writes `values` from `at` on.
    #[inline]
    pub(crate) fn each<T: Lip>(&mut self, values: &[T], at: usize) -> Result<(), Fault> {
        if let Some(bytes) = verbatim_bytes(values) {
            self.put_bytes(at, bytes);
            return Ok(());
        }
        for (i, value) in values.iter().enumerate() {
            T::__write(value, self, at + i * size_of::<T>())?;
        }
        Ok(())
    }

    /// Returns the range for the next `size` bytes, aligned to `align`. They belong to the pointer
    /// of type `owner` at `at`, and the caller appends them.
    #[inline]
    fn claim(
        &mut self,
        owner: &'static Type,
        at: usize,
        size: usize,
        align: usize,
    ) -> Result<Range<usize>, Fault> {
        let offset = (self.out.bytes.len() - self.base + align - 1) & !(align - 1);
        if size > MAX_ITEM_SIZE - offset || self.depth >= MAX_DEPTH {
            return Err(self.refuse(owner, at));
        }
        if align > MIN_ITEM_ALIGN {
            self.align = self.align.max(align);
        }
        if let Some(owners) = &mut self.owners {
            owners.push(OwningPointer { at: at - self.base, offset });
        }
        Ok(self.base + offset..self.base + offset + size)
    }

    #[cold]
    #[inline(never)]
    fn refuse(&mut self, owner: &'static Type, at: usize) -> Fault {
        self.fail(owner, at, if self.depth >= MAX_DEPTH { ErrorKind::TooDeep } else { TOO_LARGE })
    }

    /// Reserves the buffer up to `end`, with spare room for what the values there may own, so that
    /// they need not be moved by a reallocation.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, end: usize) {
        const MAX_SPARE: usize = 16 << 20;
        // A failure is harmless: the caller then allocates only what it needs.
        _ = self.out.bytes.try_reserve(end + end.min(MAX_SPARE) - self.out.bytes.len());
    }

    #[inline(never)]
    fn note_array(&mut self, place: Range<usize>, stride: usize) {
        let bytes = place.start - self.base..place.end - self.base;
        self.out.arrays.push(Hint { bytes, content: Content::Array(stride) });
    }

    /// Appends `values` for the `owner` at `at`. The pointer itself stays zero.
    #[inline]
    fn append<T: Lip>(
        &mut self,
        owner: &'static Type,
        at: usize,
        values: &[T],
        len: Option<usize>,
        align: usize,
    ) -> Result<(), Fault> {
        let place = self.claim(owner, at, size_of_val(values), align)?;
        if size_of_val(values) >= Hint::MIN_LEN && len.is_some() {
            self.note_array(place.clone(), size_of::<T>());
        }
        if let Some(bytes) = verbatim_bytes(values) {
            self.out.bytes.resize(place.start, 0);
            self.out.bytes.extend_from_slice(bytes);
            return Ok(());
        }
        if place.end > self.out.bytes.capacity() {
            self.grow(place.end);
        }
        self.out.bytes.resize(place.end, 0);
        self.depth += 1;
        let written = self.each(values, place.start);
        self.depth -= 1;
        if written.is_err() {
            self.unwind(Run { ty: T::TYPE, start: place.start - self.base, len }, at);
        }
        written
    }

    /// Writes the `owner` at `at`, which starts with a pointer to `value`.
    #[inline]
    pub(crate) fn pointee<T: Lip>(
        &mut self,
        owner: &'static Type,
        at: usize,
        value: &T,
    ) -> Result<(), Fault> {
        self.append(owner, at, slice::from_ref(value), None, align_of::<T>())
    }

    /// Writes the `owner` at `at`, which consists of a pointer to `values` and their count.
    #[inline]
    pub(crate) fn slice<T: Lip>(
        &mut self,
        owner: &'static Type,
        at: usize,
        values: &[T],
        align: usize,
    ) -> Result<(), Fault> {
        if values.is_empty() {
            return Ok(());
        }
        self.put_words(at, [0, values.len()]);
        self.append(owner, at, values, Some(values.len()), align)
    }

    #[inline(always)]
    pub(crate) fn string(&mut self, at: usize, text: &str) -> Result<(), Fault> {
        self.put_words(at + size_of::<usize>(), [text.len()]);
        if self.out.strings.add_quickly(text.as_bytes()) {
            Ok(())
        } else {
            self.any_string(at, text)
        }
    }

    #[inline(never)]
    fn any_string(&mut self, at: usize, text: &str) -> Result<(), Fault> {
        let shared = self
            .out
            .strings
            .add(text.as_bytes())
            .map_err(|_| self.fail(Str::TYPE, at, TOO_LARGE))?;
        self.put_words(at, [shared.map_or(0, |offset| offset + 1)]);
        Ok(())
    }
}

const TOO_LARGE: ErrorKind = ErrorKind::ItemTooLarge { limit: MAX_ITEM_SIZE };
