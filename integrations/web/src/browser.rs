//! The globals that pages and workers both have.

use js_sys::{Function, Promise};
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::RequestInit;

#[wasm_bindgen]
extern "C" {
    pub(crate) fn fetch(url: &str, options: &RequestInit) -> Promise;

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64);
}

pub(crate) fn now() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

/// Waits for `time`. Even a wait of zero lets the browser draw and take input.
pub(crate) async fn sleep(time: Duration) {
    let timer = Promise::new(&mut |resolve, _| set_timeout(&resolve, time.as_secs_f64() * 1000.0));
    _ = JsFuture::from(timer).await;
}
