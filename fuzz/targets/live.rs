//! Fuzzes [`lip_fuzz::live`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(live);
