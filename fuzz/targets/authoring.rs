//! Fuzzes [`lip_fuzz::authoring`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(authoring);
