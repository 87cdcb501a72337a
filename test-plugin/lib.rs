//! A plugin that does not depend on `lip`, and so uses each macro through its engine.

#![no_std]

use engine::engine::{
    Collider, Sphere,
    assets::{self, Array, Lip, Poly, Weak},
};

/// The plugin's implementor of the engine's trait.
#[derive(Lip)]
#[lip(crate = assets)]
#[repr(C)]
pub struct Crate {
    /// The length along each axis.
    pub sides: Array<f32>,
}

#[assets::poly(crate = assets)]
impl Collider for Crate {
    fn width(&self) -> f32 {
        self.sides[0]
    }
}

/// The plugin's trait, which the engine's type implements.
#[assets::poly(crate = assets)]
pub trait Buoyant {
    /// How deep it floats.
    fn draught(&self) -> f32;
}

#[assets::poly(crate = assets)]
impl Buoyant for Sphere {
    fn draught(&self) -> f32 {
        self.radius / 2.0
    }
}

/// What a raft can do.
#[derive(Lip)]
#[lip(crate = engine::engine::assets, flags(STEERS))]
#[repr(transparent)]
pub struct Abilities(pub u8);

impl Abilities {
    /// It has a rudder.
    pub const STEERS: Self = Self(1);
}

/// What a raft is doing.
#[derive(Lip)]
#[lip(crate = ::engine::engine::assets)]
#[repr(u8)]
pub enum Course {
    /// Nothing.
    Moored,
    /// Sailing this way.
    Heading(f32),
}

/// An item that uses every option that generates a path.
#[derive(Lip)]
#[lip(crate = assets, item, class = Auxiliary, transient)]
#[lip(validate = |raft| if raft.floats.is_empty() { Err("it sinks") } else { Ok(()) })]
#[repr(C)]
pub struct Raft {
    /// What keeps it up.
    pub floats: Array<Poly<dyn Buoyant>>,
    /// The first of those.
    pub bow: Weak<Poly<dyn Buoyant>>,
    /// Where it goes.
    #[lip(default = Course::Moored, exposed, custom(icon = "compass"))]
    pub course: Course,
    /// What it can do.
    pub abilities: Abilities,
}

impl Raft {
    /// A raft on one sphere.
    #[must_use]
    pub fn on(float: Sphere) -> Self {
        Self {
            floats: [Poly::new(float)].into(),
            bow: assets::path!(Self, floats[0]).into(),
            course: Course::Heading(90.0),
            abilities: Abilities::STEERS,
        }
    }
}
