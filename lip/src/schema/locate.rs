//! Finds the value at an address, using only the type's description.

use super::{Kind, Member, Scalar, Target, Type};
use crate::PathStep;
use alloc::vec::Vec;

/// Reads the enum tag at an address. `None` keeps a search out of that enum.
pub(crate) type TagReader<'a> = &'a dyn Fn(usize, Scalar) -> Option<i128>;

/// Values of one type, back to back, in the host's layout: a root, or what one pointer owns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) ty: &'static Type,
    /// An address or an offset, as long as the same is used throughout a search.
    pub(crate) start: usize,
    /// The length of an array, or `None` for a lone value.
    pub(crate) len: Option<usize>,
}

/// The result of a search: the element at `index` in `run`.
pub(crate) struct Found {
    pub(crate) run: Run,
    pub(crate) index: usize,
}

impl Run {
    pub(crate) fn single(ty: &'static Type, start: usize) -> Self {
        Self { ty, start, len: None }
    }

    /// Descends through inline members towards `address`, until a value of type `wanted` starts
    /// there. Returns `None` if no such value does. The steps taken are appended to `steps`, even
    /// if the search fails.
    pub(crate) fn find(
        mut self,
        address: usize,
        wanted: Option<&Type>,
        tag_at: TagReader<'_>,
        mut steps: Option<&mut Vec<PathStep>>,
    ) -> Option<Found> {
        let mut step = |step: PathStep| {
            if let Some(steps) = &mut steps {
                steps.push(step);
            }
        };
        loop {
            let size = self.ty.host().size;
            let index = address.checked_sub(self.start)?.checked_div(size).unwrap_or(0);
            if index >= self.len.unwrap_or(1) {
                return None;
            }
            if self.len.is_some() {
                step(index.into());
            }
            let start = self.start + index * size;
            if start == address && wanted.is_some_and(|wanted| wanted.is(self.ty)) {
                return Some(Found { run: self, index });
            }
            let holds = |&(member, offset): &(&Member, usize)| {
                (offset..offset + member.ty().host().size).contains(&(address - start))
            };
            let (member, offset) = match self.ty.kind() {
                Kind::Struct(it) => it.offsets(Target::HOST).find(holds)?,
                Kind::Enum(it) => {
                    let variant = it.variant(tag_at(start, it.tag())?)?;
                    let found = it.offsets(variant, Target::HOST).find(holds)?;
                    step(variant.name().into());
                    found
                }
                &Kind::FixedArray { element, len } => {
                    self = Self { ty: element, start, len: Some(len) };
                    continue;
                }
                Kind::Opt(value) if tag_at(start, Scalar::U8)? == 1 => {
                    self = Self::single(value, start + value.host().align);
                    continue;
                }
                _ => return None,
            };
            step(member.name().into());
            self = Self::single(member.ty(), start + offset);
        }
    }
}
