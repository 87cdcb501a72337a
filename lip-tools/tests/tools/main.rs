//! Uses the tools' library on small games.

mod checking;
mod comparing;
mod damage;
mod game;
mod identity;
mod packing;
mod questions;
mod renames;
mod rewriting;
mod stable;
