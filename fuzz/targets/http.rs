//! Fuzzes [`lip_fuzz::http`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(http);
