//! State that must stay on its thread cannot leave it in a member type.

use lip::{Array, Block, Lip, Ptr, Runtime};
use std::{cell::Cell, sync::MutexGuard};

fn send<T: Send>() {}
fn sync<T: Sync>() {}
fn lip<T: Lip>() {}

fn main() {
    send::<Ptr<*mut ()>>();
    send::<Array<*mut ()>>();
    send::<Block<16, *mut ()>>();
    send::<Runtime<*mut ()>>();
    sync::<Runtime<Cell<u8>>>();
    // A shared slot would hand a guard to the thread that drops it.
    sync::<Runtime<MutexGuard<'static, u8>>>();
    lip::<Runtime<Cell<u8>>>();
}
