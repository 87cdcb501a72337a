//! Reads a target from its name, or from a Rust target triple.

use super::{Endian, Target, Width};
use crate::{Error, ErrorKind};
use alloc::string::ToString;
use core::str::FromStr;

/// Every target, with its canonical name.
const CANONICAL_NAMES: [(&str, Target); 8] = [
    ("le64", Target::LE64),
    ("le32", Target::LE32),
    ("be64", Target::BE64),
    ("be32", Target::BE32),
    ("le64-align4", Target::new(Endian::Little, Width::Eight, Width::Four)),
    ("le32-align4", Target::I686),
    ("be64-align4", Target::new(Endian::Big, Width::Eight, Width::Four)),
    ("be32-align4", Target::new(Endian::Big, Width::Four, Width::Four)),
];

/// Prefixes of architecture names, with their target. The first match wins.
const ARCHITECTURES: [(&[&str], Target); 8] = [
    (&["arm64_32"], Target::LE32),
    (&["aarch64_be", "bpfeb", "s390x", "sparc64", "sparcv9"], Target::BE64),
    (&["aarch64", "amdgcn", "arm64", "bpfel", "loongarch64", "nvptx64", "riscv64"], Target::LE64),
    (&["mips64el", "mipsisa64r6el", "powerpc64le", "wasm64", "x86_64"], Target::LE64),
    (&["mips64", "mipsisa64", "powerpc64"], Target::BE64),
    (&["armv7s", "csky", "i386", "i586", "i686"], Target::I686),
    (&["hexagon", "loongarch32", "mipsel", "mipsisa32r6el", "riscv32", "wasm32"], Target::LE32),
    (&["armeb", "mips", "powerpc", "sparc"], Target::BE32),
];

impl Target {
    /// The name that [`parse`](str::parse) reads back: `le64`, `be32`, `le32-align4` and so on.
    #[must_use]
    pub fn name(self) -> &'static str {
        let found = CANONICAL_NAMES.iter().find(|(_, target)| *target == self);
        found.expect("every target is listed").0
    }
}

fn of_triple(triple: &str) -> Option<Target> {
    let (architecture, system) = triple.split_once('-').unwrap_or((triple, ""));
    let mut known =
        ARCHITECTURES.into_iter().chain([(&["arm", "thumb", "xtensa"][..], Target::LE32)]);
    let (_, target) =
        known.find(|(names, _)| names.iter().any(|it| architecture.starts_with(it)))?;
    // AIX aligns `f64` and `u64` differently, which no target here describes.
    if system.ends_with("aix") {
        None
    } else if system.ends_with("x32") || system.ends_with("ilp32") {
        Some(Target::new(target.endian(), Width::Four, Width::Eight))
    } else if target == Target::I686 && (system.contains("windows") || system.ends_with("uefi")) {
        Some(Target::LE32)
    } else {
        Some(target)
    }
}

/// Reads `host`, a target's [own name](Target::name), a Rust target triple or its architecture
/// alone, or one of `ps3`, `xbox360`, `gamecube` and `wii`.
///
/// ```
/// use lip::Target;
///
/// assert_eq!("ps3".parse::<Target>()?, Target::BE32);
/// assert_eq!("i686-unknown-linux-gnu".parse::<Target>()?, Target::I686);
/// assert_eq!("i686-pc-windows-msvc".parse::<Target>()?, Target::LE32);
/// # Ok::<(), lip::Error>(())
/// ```
impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = match &*text.trim().to_ascii_lowercase() {
            "host" => Some(Self::HOST),
            "ps3" | "xbox360" | "gamecube" | "wii" => Some(Self::BE32),
            name => CANONICAL_NAMES
                .iter()
                .find(|it| it.0 == name)
                .map(|it| it.1)
                .or_else(|| of_triple(name)),
        };
        Ok(found.ok_or_else(|| ErrorKind::UnknownTarget { name: text.to_string() })?)
    }
}
