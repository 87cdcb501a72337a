//! Fuzzes [`lip_fuzz::assets`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(assets);
