//! Custom codecs, which a game supplies.

use crate::{TypeHash, once_map::OnceMap};
use alloc::vec::Vec;

/// A game's own way to compress blocks, such as one that a console decodes in hardware.
///
/// The exporter passes the codec to [`UnitWriter::codec`](crate::UnitWriter::codec), and each
/// program that reads the files calls [`register_codec`] first. LIP still checks each block's
/// checksum and items.
///
/// ```
/// use lip::{Block, Codec, Loaded, Target, UnitWriter};
///
/// /// Stores each run of equal bytes as its length and its byte.
/// struct Runs;
///
/// impl Codec for Runs {
///     fn id(&self) -> [u8; 4] {
///         *b"RUNS"
///     }
///
///     fn compress(&self, raw: &[u8]) -> Option<Vec<u8>> {
///         let runs = raw.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(255));
///         Some(runs.flat_map(|run| [run.len() as u8, run[0]]).collect())
///     }
///
///     fn decompress(&self, stored: &[u8], raw: &mut [u8]) -> Option<usize> {
///         stored.as_chunks().0.iter().try_fold(0, |start, &[len, byte]| {
///             let end = start + usize::from(len);
///             raw.get_mut(start..end)?.fill(byte);
///             Some(end)
///         })
///     }
/// }
///
/// let mut unit = UnitWriter::new(Target::HOST).codec(&Runs);
/// unit.add("sky", &Block::<16>::from(vec![7; 10_000]))?;
/// let bytes = unit.into_bytes()?;
///
/// lip::register_codec(&Runs);
/// let sky: Loaded<Block<16>> = lip::load(bytes)?;
/// assert_eq!(sky[9_999], 7);
/// # Ok::<(), lip::Error>(())
/// ```
pub trait Codec: Sync + core::panic::RefUnwindSafe {
    /// The codec's id in files: four ASCII letters or digits. Use another id whenever the stored
    /// format changes.
    fn id(&self) -> [u8; 4];

    /// Compresses one block. Return `None` to store the block raw.
    fn compress(&self, raw: &[u8]) -> Option<Vec<u8>>;

    /// Decodes one block into `raw`, which has the block's raw size and is filled with zeros.
    /// Returns the number of bytes written, or `None` if `stored` is damaged. Several threads may
    /// call this at once.
    fn decompress(&self, stored: &[u8], raw: &mut [u8]) -> Option<usize>;
}

static CODECS: OnceMap<&'static dyn Codec> = OnceMap::new();

/// Lets this process read blocks that `codec` has written. If a codec with the same id is
/// registered already, the call does nothing.
///
/// # Panics
/// If the codec's id is not four ASCII letters or digits.
pub fn register_codec(codec: &'static dyn Codec) {
    let code = u32::from_le_bytes(codec.id());
    assert!(is_custom(code), "a codec's id must be ASCII letters or digits, not {:?}", codec.id());
    CODECS.get_or_insert(TypeHash(code), |_| true, || codec);
}

/// Whether `code` is a valid id for a custom codec.
pub(super) fn is_custom(code: u32) -> bool {
    code.to_le_bytes().iter().all(u8::is_ascii_alphanumeric)
}

pub(super) fn find(code: u32) -> Option<&'static dyn Codec> {
    CODECS.get(TypeHash(code)).next().copied()
}
