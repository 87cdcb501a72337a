//! Fuzzes [`lip_fuzz::archive`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(archive);
