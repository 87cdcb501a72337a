//! The registrations that constructors gather as the program starts, on platforms that have those.

use super::Registration;

cfg_select! {
    any(unix, windows, target_family = "wasm") => {
        pub use inventory;

        inventory::collect!(Registration);

        /// The latest comes first. A library that is loaded later adds its own.
        pub(super) fn all() -> impl Iterator<Item = &'static Registration> {
            inventory::iter::<Registration>.into_iter()
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __link {
            ($registration:expr) => {
                $crate::registry::linked::inventory::submit!($registration);
            };
        }
    }
    _ => {
        pub(super) fn all() -> impl Iterator<Item = &'static Registration> {
            core::iter::empty()
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __link {
            ($registration:expr) => {
                const _: $crate::registry::Registration = $registration;
            };
        }
    }
}
