//! Drives the real interface with clicks and keys, and checks what it shows and what it saves.

mod archives;
mod browsing;
mod damage;
mod editing;
mod files;
mod keep;
mod live;
mod sizes;
mod user;
