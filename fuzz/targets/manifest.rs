//! Fuzzes [`lip_fuzz::manifest`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(manifest);
