//! What an image's channels mean, and how to guess that from its name and content.

use super::decode::Image;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Usage {
    /// Colours, in sRGB unless they are floats, with alpha.
    #[serde(alias = "colour")]
    Color,
    /// Normals in tangent space. Only x and y are kept, unless the format has a third channel.
    Normal,
    /// Four channels of linear data.
    Mask,
    /// One channel of linear data, from red.
    #[serde(alias = "grey")]
    Gray,
}

const NORMAL_WORDS: [&str; 10] =
    ["normal", "normals", "normalmap", "normalgl", "normaldx", "nrm", "norm", "nor", "nm", "n"];

/// The last words that mark a mask. `metal`, `rough` and `arm` are not here, since the names of
/// colour images also end with them.
const MASK_WORDS: [&str; 16] = [
    "roughness",
    "metallic",
    "metalness",
    "occlusion",
    "gloss",
    "glossiness",
    "glossmap",
    "smoothness",
    "height",
    "heightmap",
    "displacement",
    "bump",
    "mask",
    "ao",
    "orm",
    "rma",
];

/// Words that are skipped at the end of a name, as are numbers and sizes such as `4k`.
const FILLER_WORDS: [&str; 7] = ["map", "tex", "texture", "gl", "opengl", "dx", "k"];

impl Usage {
    /// Guesses the usage from the last word of a file's name, as in `brick_normal_4k.png` or
    /// `MetallicRoughness.jpg`.
    pub(crate) fn of_name(path: &str) -> Option<Self> {
        let words = words(std::path::Path::new(path).file_stem()?.to_str()?);
        let at = words.iter().rposition(|word| !FILLER_WORDS.contains(&&**word))?;
        // A short word that is the whole name, as in `n.png` or `mask.png`, more likely says what
        // the image shows.
        let word = Some(&*words[at]).filter(|word| at > 0 || word.len() > 4)?;
        let usages = [(&NORMAL_WORDS[..], Self::Normal), (&MASK_WORDS, Self::Mask)];
        usages.into_iter().find(|it| it.0.contains(&word)).map(|it| it.1)
    }
}

/// Splits a name into words in lower case. A word is a run of letters, and a capital after a small
/// letter starts a new word.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        if c.is_alphabetic() {
            let goes_on =
                previous.is_alphabetic() && !(previous.is_lowercase() && c.is_uppercase());
            match words.last_mut() {
                Some(word) if goes_on => word.extend(c.to_lowercase()),
                _ => words.push(c.to_lowercase().collect()),
            }
        }
        previous = c;
    }
    words
}

/// Whether most of the image's texels are unit vectors that point outwards. In an image without
/// blue, x and y only have to fit a unit vector.
pub(super) fn looks_like_normals(image: &Image) -> bool {
    // A baked map is black, white or clear between its islands.
    let is_blank = |[color @ .., alpha]: &[f32; 4]| {
        *alpha < 0.05 || color.iter().all(|&it| it < 0.05) || color.iter().all(|&it| it > 0.95)
    };
    let has_blue = image.texels.iter().any(|texel| texel[2] > 0.05);
    let is_normal = |texel: &&[f32; 4]| {
        let [x, y, z, _] = texel.map(|it| it * 2.0 - 1.0);
        let flat = x * x + y * y;
        if has_blue { z > -0.05 && (0.64..1.44).contains(&(flat + z * z)) } else { flat < 1.05 }
    };
    let used = image.texels.iter().filter(|texel| !is_blank(texel));
    2 * used.clone().filter(is_normal).count() > used.count()
}
