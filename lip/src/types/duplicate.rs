//! Turns a loaded value back into an authored one.

use super::Lip;
use crate::load::Origin;

/// The state of one deep copy.
pub struct Copier<'a>(pub(super) Origin<'a>);

impl Copier<'_> {
    /// For a copy in which loaded weak pointers lose their targets, as they do in a clone.
    pub fn detaching() -> Self {
        Self(Origin::none())
    }
}

/// A deep, authored copy of `value`, which can be changed freely and written again.
///
/// It needs no `Clone`, and unlike a clone it keeps weak pointers: each becomes the path from
/// `value` to its target. One whose target is outside `value` is detached. `Runtime` slots start
/// empty.
pub fn to_authored<T: Lip>(value: &T) -> T {
    T::__duplicate(value, &mut Copier(Origin::new(value)))
}
