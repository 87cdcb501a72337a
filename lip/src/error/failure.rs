//! Works out a failing member's path while a pass unwinds, so that success pays nothing for it.

use super::{Error, ErrorKind};
use crate::{
    PathStep,
    schema::{Run, Scalar, Type},
};
use alloc::vec::Vec;

/// Signals that a pass has failed. The details are stored in the pass's own state.
#[derive(Debug)]
pub struct Fault(());

/// What went wrong in a pass over one item, and where.
pub(crate) struct Failure {
    kind: ErrorKind,
    /// The offset of the value at fault, and later of each pointer that leads to it.
    at: usize,
    /// The type of the value at fault. It distinguishes a struct from its first member, which has
    /// the same offset.
    ty: Option<&'static Type>,
    /// The path so far, in reverse: from the value at fault towards the root.
    steps: Vec<PathStep>,
}

impl Failure {
    /// Records in `slot` that the `ty` at offset `at` is at fault.
    pub(crate) fn raise(
        slot: &mut Option<Self>,
        ty: &'static Type,
        at: usize,
        kind: ErrorKind,
    ) -> Fault {
        *slot = Some(Self { kind, at, ty: Some(ty), steps: Vec::new() });
        Fault(())
    }

    /// Adds the steps within `run` to the path, and moves up to the pointer at the offset `owner`,
    /// which owns `run`. `bytes` is the item, from which the tags of enums are read.
    pub(crate) fn unwind(&mut self, run: Run, owner: usize, bytes: &[u8]) {
        let mut steps = Vec::new();
        let tag_at = |at: usize, tag: Scalar| tag.read(bytes.get(at..)?);
        run.find(self.at, self.ty.take(), &tag_at, Some(&mut steps));
        self.steps.extend(steps.into_iter().rev());
        self.at = owner;
    }

    /// The error, once the pass has unwound to a root of type `root`.
    #[cold]
    pub(crate) fn finish(slot: Option<Self>, root: &'static Type, bytes: &[u8]) -> Error {
        let mut failure = slot.expect("a `Fault` comes from `raise`");
        failure.unwind(Run::single(root, 0), 0, bytes);
        Error::from(failure.kind).at(root, failure.steps.into_iter().rev().collect())
    }
}
