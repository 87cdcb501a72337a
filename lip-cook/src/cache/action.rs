//! Encodes a step's record as an entry of the action cache.
//!
//! The entry is an `ActionResult` of Bazel's Remote Execution API. A server that validates entries
//! therefore accepts it, and knows which content it refers to.

use crate::engine::{digest::Digest, record::Record};
use prost::Message;

#[derive(Message)]
struct ActionResult {
    #[prost(message, repeated, tag = "2")]
    output_files: Vec<OutputFile>,
    /// A checksum in hexadecimal, and then the record as JSON.
    #[prost(bytes, tag = "5")]
    stdout_raw: Vec<u8>,
}

#[derive(Message)]
struct OutputFile {
    #[prost(string, tag = "1")]
    path: String,
    #[prost(message, tag = "2")]
    digest: Option<ContentDigest>,
}

#[derive(Message)]
struct ContentDigest {
    #[prost(string, tag = "1")]
    hash: String,
    #[prost(int64, tag = "2")]
    size_bytes: i64,
}

/// The checksum covers the key too, so that an entry stored under the wrong key is detected.
fn checksum(key: Digest, json: &[u8]) -> Vec<u8> {
    Digest::of([&key.0, json].concat()).to_string().into()
}

pub(super) fn encode(key: Digest, record: &Record) -> Vec<u8> {
    let output_files = record.outputs.iter().map(|output| OutputFile {
        path: output.name.clone(),
        digest: Some(ContentDigest {
            hash: output.digest.to_string(),
            size_bytes: output.size as i64,
        }),
    });
    let json = serde_json::to_vec(record).expect("all keys are text");
    let stdout_raw = [checksum(key, &json), json].concat();
    ActionResult { output_files: output_files.collect(), stdout_raw }.encode_to_vec()
}

/// Returns `None` if the entry is damaged.
pub(super) fn decode(key: Digest, bytes: &[u8]) -> Option<Record> {
    let text = ActionResult::decode(bytes).ok()?.stdout_raw;
    let (found, json) = text.split_at_checked(2 * key.0.len())?;
    if found != checksum(key, json) {
        return None;
    }
    serde_json::from_slice(json).ok()
}
