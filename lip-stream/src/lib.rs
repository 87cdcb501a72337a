//! Streams load-in-place units from files and discs.
