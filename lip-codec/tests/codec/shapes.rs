//! Seeded bytes of the kinds that games have. They are the same on every machine.

use fastrand::Rng;
use lip_codec::{Content, Hint, Preset};

pub(crate) const PRESETS: &[Preset] = &[
    Preset::Fastest,
    Preset::Balanced,
    #[cfg(feature = "zstd")]
    Preset::Smallest,
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Zeros,
    Noise,
    /// Small numbers in wide members.
    Structs,
    Words,
    /// Rows of three numbers that each change slowly.
    Vertices,
    /// One stretch of noise, again and again at a great distance.
    Echoes,
}

impl Shape {
    pub(crate) const ALL: [Self; 6] =
        [Self::Zeros, Self::Noise, Self::Structs, Self::Words, Self::Vertices, Self::Echoes];

    pub(crate) fn bytes(self, len: usize) -> Vec<u8> {
        const WORDS: [&str; 6] = ["tower ", "gate ", "the keep ", "drawbridge ", "moat\n", "a "];
        let (mut rng, mut bytes) = (Rng::with_seed(len as u64), Vec::new());
        let mut vertex = [0u32; 3];
        while bytes.len() < len {
            match self {
                Self::Zeros => bytes.push(0),
                Self::Echoes if bytes.len() >= 70_000 => bytes.push(bytes[bytes.len() - 70_000]),
                Self::Noise | Self::Echoes => bytes.push(rng.u8(..)),
                Self::Structs => bytes.extend(rng.u64(..1000).to_le_bytes()),
                Self::Words => bytes.extend(WORDS[rng.u32(..6) as usize].bytes()),
                Self::Vertices => {
                    vertex = vertex.map(|number| number.wrapping_add(0x1_0000 + rng.u32(..200)));
                    bytes.extend(vertex.iter().flat_map(|number| number.to_le_bytes()));
                }
            }
        }
        bytes.truncate(len);
        bytes
    }

    fn content(self) -> Content {
        match self {
            Self::Words => Content::Text,
            Self::Structs => Content::Array(8),
            _ => Content::Array(4),
        }
    }
}

/// A block with `len` bytes of each of `shapes`, and its hints.
pub(crate) fn block(shapes: &[Shape], len: usize) -> (Vec<u8>, Vec<Hint>) {
    let hint = |(number, shape): (usize, &Shape)| Hint {
        bytes: number * len..(number + 1) * len,
        content: shape.content(),
    };
    let bytes = shapes.iter().flat_map(|shape| shape.bytes(len));
    (bytes.collect(), shapes.iter().enumerate().map(hint).collect())
}
