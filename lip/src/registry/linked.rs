//! Collects registrations through static constructors as the program starts, on platforms that run
//! such constructors.

use super::Registration;

cfg_select! {
    any(unix, windows, target_family = "wasm") => {
        pub use inventory;

        inventory::collect!(Registration);

        /// Every registration, newest first. A dynamic library adds its own when it is loaded.
        pub(super) fn all() -> impl Iterator<Item = &'static Registration> {
            inventory::iter::<Registration>.into_iter()
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __link {
            ($registration:expr) => {
                $crate::registry::linked::inventory::submit!($registration);

                // The wasm linker drops a library's module, with its constructors, unless something
                // refers to the module or exports from it.
                #[cfg(target_family = "wasm")]
                const _: () = {
                    // SAFETY: no other symbol has this name, which says where it is declared.
                    #[unsafe(export_name = ::core::concat!(
                        ::core::file!(), ":", ::core::line!(), ":", ::core::column!(), " ",
                        ::core::module_path!(), " ", ::core::stringify!($registration),
                    ))]
                    static KEEPS_THE_MODULE: ::core::primitive::u8 = 0;
                };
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
