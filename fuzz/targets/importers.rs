//! Fuzzes [`lip_fuzz::importers`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(importers);
