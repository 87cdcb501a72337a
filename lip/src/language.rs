//! Language tags, which name a unit's localised files.

use crate::{Error, ErrorKind, limits::MAX_LANGUAGE_LEN};
use core::{fmt, str::FromStr};

/// A language tag such as `fr` or `pt-br`. Case does not matter, and `_` is the same as `-`.
///
/// ```
/// use lip::Language;
///
/// let brazilian: Language = "pt_BR".parse()?;
/// assert_eq!(brazilian, Language::new("pt-br"));
/// assert_eq!(brazilian.as_str(), "pt-br");
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(
    /// Invariant: one or more of `a-z`, `0-9` and `-`, then zeros.
    [u8; MAX_LANGUAGE_LEN],
);

impl Language {
    /// The language with this tag. Use this function for constants, and `parse` for text that may
    /// be invalid.
    ///
    /// # Panics
    /// If `tag` is not 1 to [`MAX_LANGUAGE_LEN`] ASCII letters, digits, `-` and `_`.
    #[must_use]
    pub const fn new(tag: &str) -> Self {
        Self::from_tag(tag.as_bytes()).expect("a language tag looks like `fr` or `pt-br`")
    }

    const fn from_tag(tag: &[u8]) -> Option<Self> {
        if tag.is_empty() || tag.len() > MAX_LANGUAGE_LEN {
            return None;
        }
        let mut folded = [0; MAX_LANGUAGE_LEN];
        let mut i = 0;
        while i < tag.len() {
            folded[i] = match tag[i] {
                b'-' | b'_' => b'-',
                byte if byte.is_ascii_alphanumeric() => byte.to_ascii_lowercase(),
                _ => return None,
            };
            i += 1;
        }
        Some(Self(folded))
    }

    pub(crate) fn from_record(record: &[u8; MAX_LANGUAGE_LEN]) -> Option<Self> {
        Self::from_tag(unpadded(record)).filter(|language| language.0 == *record)
    }

    pub(crate) fn record(self) -> [u8; MAX_LANGUAGE_LEN] {
        self.0
    }

    /// The tag, in lower case.
    #[must_use]
    pub fn as_str(&self) -> &str {
        core::str::from_utf8(unpadded(&self.0)).expect("a tag is ASCII")
    }

    /// The path of this language's file for the unit at `unit`: `castle.fr.lip` for `castle.lip`.
    #[cfg(feature = "std")]
    #[must_use]
    pub fn file_for(&self, unit: &std::path::Path) -> std::path::PathBuf {
        let mut extension = std::ffi::OsString::from(self.as_str());
        if let Some(own) = unit.extension() {
            extension.push(".");
            extension.push(own);
        }
        unit.with_extension(extension)
    }
}

fn unpadded(record: &[u8]) -> &[u8] {
    record.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(tag: &str) -> Result<Self, Error> {
        Self::from_tag(tag.trim().as_bytes())
            .ok_or_else(|| ErrorKind::LanguageTag { tag: tag.into() }.into())
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Language({self})")
    }
}
