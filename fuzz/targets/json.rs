//! Fuzzes [`lip_fuzz::json`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(json);
