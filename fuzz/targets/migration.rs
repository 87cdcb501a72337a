//! Fuzzes [`lip_fuzz::migration`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(migration);
