//! Drives the real interface with clicks and keys, and checks what it shows and what it saves.

mod archives;
mod browsing;
mod builds;
mod damage;
mod editing;
mod files;
mod keep;
mod live;
mod previews;
mod realm;
mod references;
mod scripts;
mod searching;
mod sizes;
mod tables;
mod user;
mod window;
