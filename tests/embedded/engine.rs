//! An engine for a host in another language. Each function returns 0 if all is well.

#![allow(unsafe_code, reason = "the host finds the functions by their names")]

use lip::{Error, Lip, Poly, Ref, Storage, Target, UnitWriter};
use lip_test_embedded::Effect;

/// Writing registers an implementor, so the potion is written with twins of the real types.
mod exporter {
    #[lip::poly]
    pub(crate) trait Effect {}

    #[derive(lip::Lip)]
    #[repr(C)]
    pub(crate) struct Heal(pub(crate) u32);

    #[lip::poly]
    impl Effect for Heal {}
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Material(f32);

fn status(passed: Result<bool, Error>) -> i32 {
    i32::from(!passed.inspect_err(|error| eprintln!("{error}")).unwrap_or(false))
}

/// Loads an item type of this crate, and an implementor of another.
#[unsafe(no_mangle)]
pub extern "C" fn load() -> i32 {
    status((|| {
        let potion = lip::to_bytes(&Poly::<dyn exporter::Effect>::new(exporter::Heal(7)))?;
        let health = lip::load::<Poly<dyn Effect>>(potion)?.health();

        let mut unit = UnitWriter::new(Target::HOST);
        unit.add("stone", &Material(0.8))?;
        let mut storage = Storage::with_capacity(1 << 16);
        storage.load_bytes(&unit.into_bytes()?)?;
        Ok(health == 7 && storage[Ref::<Material>::named("stone")].0 == 0.8)
    })())
}

/// Expects an error, and no panic, from a host that has no files.
#[unsafe(no_mangle)]
pub extern "C" fn fail_to_save() -> i32 {
    status(Ok(UnitWriter::new(Target::HOST).save("game.lip").is_err()))
}
