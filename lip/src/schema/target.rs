//! The properties of a platform that affect the bytes of a value.

use core::fmt;

/// The order of the bytes in a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endian {
    /// Least significant first.
    Little,
    /// Most significant first.
    Big,
}

/// A size or alignment that differs between targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// 4 bytes.
    Four = 4,
    /// 8 bytes.
    Eight = 8,
}

impl Width {
    const fn of(bytes: usize) -> Self {
        match bytes {
            4 => Self::Four,
            8 => Self::Eight,
            _ => panic!("LIP needs pointers of 32 or 64 bits, and `u64` aligned to 4 or 8"),
        }
    }

    /// The width in bytes.
    #[must_use]
    pub const fn bytes(self) -> usize {
        self as usize
    }
}

/// The data layout of a platform: its byte order, its pointer size, and the alignment of its 64-bit
/// numbers.
///
/// ```
/// use lip::{Lip, Str, Target, schema::Endian};
///
/// assert_eq!(Target::BE32.endian(), Endian::Big);
/// assert_eq!(Str::TYPE.layout(Target::BE32).size, 8);
/// assert_eq!(Str::TYPE.layout(Target::LE64).size, 16);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    endian: Endian,
    pointer: Width,
    align64: Width,
}

impl Target {
    /// The platform that this program is compiled for.
    pub const HOST: Self = Self::new(
        if cfg!(target_endian = "big") { Endian::Big } else { Endian::Little },
        Width::of(size_of::<usize>()),
        Width::of(align_of::<u64>()),
    );
    /// Little-endian with 64-bit pointers: x86-64 and AArch64.
    pub const LE64: Self = Self::new(Endian::Little, Width::Eight, Width::Eight);
    /// Little-endian with 32-bit pointers: wasm32, 32-bit ARM and 32-bit Windows.
    pub const LE32: Self = Self::new(Endian::Little, Width::Four, Width::Eight);
    /// As [`LE32`](Self::LE32), with 64-bit values aligned to 4: i686 Linux.
    pub const I686: Self = Self::new(Endian::Little, Width::Four, Width::Four);
    /// Big-endian with 64-bit pointers: 64-bit PowerPC.
    pub const BE64: Self = Self::new(Endian::Big, Width::Eight, Width::Eight);
    /// Big-endian with 32-bit pointers: 32-bit PowerPC.
    pub const BE32: Self = Self::new(Endian::Big, Width::Four, Width::Eight);

    /// A target with this byte order, pointer size, and alignment of 64-bit numbers.
    #[must_use]
    pub const fn new(endian: Endian, pointer: Width, align64: Width) -> Self {
        Self { endian, pointer, align64 }
    }

    /// The byte order.
    #[must_use]
    pub const fn endian(self) -> Endian {
        self.endian
    }

    /// The size and alignment of a pointer.
    #[must_use]
    pub const fn pointer(self) -> Width {
        self.pointer
    }

    /// The alignment of `u64`, `i64` and `f64`.
    #[must_use]
    pub const fn align64(self) -> Width {
        self.align64
    }

    pub(crate) const fn lays_out_like_host(self) -> bool {
        self.pointer.bytes() == size_of::<usize>() && self.align64.bytes() == align_of::<u64>()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let endian = if self.endian == Endian::Big { "big" } else { "little" };
        write!(f, "{endian}-endian {}-bit", self.pointer.bytes() * 8)?;
        if self.align64 == Width::Four {
            f.write_str(" with 64-bit values aligned to 4")?;
        }
        Ok(())
    }
}
