//! Fuzzes [`lip_fuzz::codec`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(codec);
