//! Fuzzes [`lip_fuzz::load`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(load);
