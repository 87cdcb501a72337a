//! Stands for an engine, which re-exports `lip` and has a trait for other crates to implement.

pub use lip as assets;

/// What bodies bump into.
#[lip::poly]
pub trait Collider {
    /// Its extent along x.
    fn width(&self) -> f32;
}

/// The engine's own implementor.
#[derive(lip::Lip)]
#[repr(C)]
pub struct Sphere {
    /// Half its width.
    pub radius: f32,
}

#[lip::poly]
impl Collider for Sphere {
    fn width(&self) -> f32 {
        2.0 * self.radius
    }
}
