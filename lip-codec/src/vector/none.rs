//! Stands in on a target for which no vector operations are written.

use super::Kernel;

#[derive(Clone, Copy, Debug)]
pub(super) enum Set {}

impl Set {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        core::iter::empty()
    }

    pub(super) fn run<J: Kernel>(self, _: J) -> J::Output {
        match self {}
    }
}
