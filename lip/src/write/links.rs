//! Follows the paths of weak pointers through an item that has just been laid out.

use crate::{
    BadLink, ErrorKind, Path, PathStep, Target,
    load::{Passes, link_target},
    schema::{Kind, Run, Type},
};
use alloc::{string::ToString, sync::Arc};

const WORD: usize = size_of::<usize>();

/// A `Weak` or `WeakArray` of type `ty` at the index `at` in the writer's buffer. Its bytes are
/// zero until it is resolved.
pub(crate) struct PendingLink {
    pub(crate) at: usize,
    pub(crate) ty: &'static Type,
    pub(crate) path: Arc<Path>,
}

/// An owning pointer at the offset `at` of an item, whose contents start at `offset`.
pub(super) struct OwningPointer {
    pub(super) at: usize,
    pub(super) offset: usize,
}

/// Writes the target of each of `links` into `item`, which starts at `base` in the writer's buffer.
/// An error has the index of the first link whose path is invalid.
pub(super) fn resolve(
    root: &'static Type,
    item: &mut [u8],
    base: usize,
    links: &[PendingLink],
    owners: &mut [OwningPointer],
    implementors: &[&'static Passes],
) -> Result<(), (usize, ErrorKind)> {
    owners.sort_unstable_by_key(|owner| owner.at);
    for (number, link) in links.iter().enumerate() {
        let mut cursor =
            PathCursor { item, owners, implementors, run: Run::single(root, 0), in_payload: false };
        let words = cursor.follow(link).map_err(|cause| {
            (number, ErrorKind::BadLink { path: Path::clone(&link.path), cause })
        })?;
        item[link.at - base..][..2 * WORD].copy_from_slice(bytemuck::bytes_of(&words));
    }
    Ok(())
}

/// The position that a path has reached in a written item: one value, or several elements.
struct PathCursor<'a> {
    item: &'a [u8],
    /// Sorted by `at`.
    owners: &'a [OwningPointer],
    implementors: &'a [&'static Passes],
    run: Run,
    in_payload: bool,
}

impl PathCursor<'_> {
    /// The offset and length that `link` must hold.
    fn follow(&mut self, link: &PendingLink) -> Result<[usize; 2], BadLink> {
        let mut steps = link.path.steps().iter();
        while let Some(step) = steps.next() {
            while !self.take(step, &mut steps)? {
                let from = self.run.ty;
                if !self.enter()? {
                    return Err(BadLink::NoStep { step: step.clone(), from: from.to_string() });
                }
            }
        }
        let (expected, array) = link_target(link.ty).expect("only weak pointers are links");
        let found = self.run.ty;
        while !self.run.ty.is(expected) {
            if !self.enter()? {
                return Err(BadLink::WrongType {
                    expected: expected.to_string(),
                    found: found.to_string(),
                });
            }
        }
        match self.run.len {
            len if len.is_some() != array => Err(BadLink::WrongCount),
            Some(0) => Ok([0, 0]),
            _ if self.in_payload => Err(BadLink::InPayload),
            len => Ok([self.run.start, len.unwrap_or(1)]),
        }
    }

    /// Takes `step`, or returns `false` if it does not apply to the current value. A variant also
    /// takes the next step from `rest`, which names its member.
    fn take(
        &mut self,
        step: &PathStep,
        rest: &mut core::slice::Iter<'_, PathStep>,
    ) -> Result<bool, BadLink> {
        let Run { ty, start, len } = self.run;
        let element = |index| start + index * ty.host().size;
        let no = |step: &PathStep| BadLink::NoStep { step: step.clone(), from: ty.to_string() };
        self.run = match (step, len, ty.kind()) {
            (&PathStep::Index(index), Some(len), _) if index < len => {
                Run::single(ty, element(index))
            }
            (PathStep::Range(range), Some(len), _)
                if range.start <= range.end && range.end <= len =>
            {
                Run { ty, start: element(range.start), len: Some(range.len()) }
            }
            (PathStep::Index(_) | PathStep::Range(_), Some(len), _) => {
                return Err(BadLink::OutOfBounds { step: step.clone(), len });
            }
            (PathStep::Name(name), None, Kind::Struct(it)) => {
                let found = it.offsets(Target::HOST).find(|(member, _)| member.name() == name);
                let Some((member, offset)) = found else { return Ok(false) };
                Run::single(member.ty(), start + offset)
            }
            (PathStep::Name(name), None, Kind::Enum(it)) => {
                let variant = it.tag().read(&self.item[start..]).and_then(|tag| it.variant(tag));
                let variant =
                    variant.filter(|variant| variant.name() == name).ok_or_else(|| no(step))?;
                let step = rest.next().ok_or(BadLink::InPayload)?;
                let mut members = it.offsets(variant, Target::HOST);
                let found = members.find(|(member, _)| *step == member.name().into());
                let (member, offset) = found.ok_or_else(|| no(step))?;
                self.in_payload = true;
                Run::single(member.ty(), start + offset)
            }
            _ => return Ok(false),
        };
        Ok(true)
    }

    /// Enters the current value if a path passes through it without a step, as through a pointer or
    /// a base. Returns whether it did.
    fn enter(&mut self) -> Result<bool, BadLink> {
        let Run { ty, start, len: None } = self.run else { return Ok(false) };
        let second_word =
            || bytemuck::pod_read_unaligned::<usize>(&self.item[start + WORD..][..WORD]);
        let owned = || {
            let found = self.owners.binary_search_by_key(&start, |owner| owner.at);
            found.map_or(0, |index| self.owners[index].offset)
        };
        let slice = |ty| (Run { ty, start: owned(), len: Some(second_word()) }, false);
        let (run, in_payload) = match *ty.kind() {
            Kind::Ptr(to) => (Run::single(to(), owned()), false),
            Kind::Poly { .. } => {
                let found =
                    self.implementors.iter().find(|it| it.ty.id().get() as usize == second_word());
                (Run::single(found.expect("the writer notes each implementor").ty, owned()), false)
            }
            Kind::Array(to) | Kind::Map(to) => slice(to()),
            Kind::Block { element, .. } => slice(element),
            Kind::FixedArray { element, len } => {
                (Run { ty: element, start, len: Some(len) }, self.in_payload)
            }
            Kind::Opt(_) if self.item[start] == 0 => return Err(BadLink::Absent),
            Kind::Opt(value) => (Run::single(value, start + value.host().align), true),
            Kind::Struct(it) => match it.members().first() {
                Some(base) if base.is_base() => (Run::single(base.ty(), start), self.in_payload),
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        self.run = run;
        self.in_payload = in_payload;
        Ok(true)
    }
}
