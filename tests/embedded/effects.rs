//! A crate of types, none of whose code the engine calls by name.

#![forbid(unsafe_code)]

/// What a potion does.
#[lip::poly]
pub trait Effect {
    /// The health that it gives.
    fn health(&self) -> u32;
}

#[derive(lip::Lip)]
#[repr(C)]
struct Heal(u32);

#[lip::poly]
impl Effect for Heal {
    fn health(&self) -> u32 {
        self.0
    }
}
