//! Octrees: the tree, its tiles, edits and the client.

mod client;
mod cutting;
mod damage;
mod edits;
mod world;
