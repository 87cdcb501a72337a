//! Fuzzes [`lip_fuzz::schema`].

#![cfg_attr(fuzzing, no_main)]

lip_fuzz::target!(schema);
