//! Fuzzes [`lip_fuzz::cooker`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(cooker);
