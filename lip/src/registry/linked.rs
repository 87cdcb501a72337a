//! The registrations that the linker gathers, on platforms where it can.

use super::Registration;

cfg_select! {
    any(
        target_os = "linux",
        target_os = "windows",
        target_os = "macos",
        target_os = "ios",
        target_os = "android",
        target_os = "freebsd",
    ) => {
        pub use linkme;

        /// Its name is that of a section of the program, so it differs between major versions.
        #[linkme::distributed_slice]
        pub static LIP_0_1_TYPES: [Registration];

        pub(super) fn all() -> &'static [Registration] {
            &LIP_0_1_TYPES
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __link {
            ($registration:expr) => {
                const _: () = {
                    #[$crate::registry::linked::linkme::distributed_slice(
                        $crate::registry::linked::LIP_0_1_TYPES
                    )]
                    #[linkme(crate = $crate::registry::linked::linkme)]
                    static __LIP_TYPE: $crate::registry::Registration = $registration;
                };
            };
        }
    }
    _ => {
        pub(super) fn all() -> &'static [Registration] {
            &[]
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
