//! Finds the padding that the compiler adds: at run time for tools, and at compile time.

use super::{Kind, Member, Placer, Target, Type, Variant};
use alloc::vec::Vec;

/// Bytes of a type that no member uses.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// The gap's offset from the start of the type.
    pub offset: usize,
    /// The gap's size in bytes.
    pub size: usize,
    /// The member that follows, or `None` at the end of the type.
    pub before: Option<&'static Member>,
    /// In an enum, the variant that has the gap.
    pub variant: Option<&'static Variant>,
}

impl Type {
    /// Every gap around this type's own members on `target`. Gaps inside a member are listed by
    /// that member's type.
    #[must_use]
    pub fn gaps(&self, target: Target) -> Vec<Gap> {
        let size = self.layout(target).size;
        let mut gaps = Vec::new();
        let mut scan =
            |mut end, variant, members: &mut dyn Iterator<Item = (&'static Member, usize)>| {
                for (member, offset) in members {
                    gaps.push(Gap {
                        offset: end,
                        size: offset - end,
                        before: Some(member),
                        variant,
                    });
                    end = offset + member.ty().layout(target).size;
                }
                gaps.push(Gap { offset: end, size: size - end, before: None, variant });
            };
        match self.kind() {
            Kind::Struct(it) => scan(0, None, &mut it.offsets(target)),
            Kind::Enum(it) => it.variants().iter().for_each(|variant| {
                scan(it.tag().size(), Some(variant), &mut it.offsets(variant, target));
            }),
            Kind::Opt(value) => {
                let size = value.layout(target).align - 1;
                gaps.push(Gap { offset: 1, size, before: None, variant: None });
            }
            _ => {}
        }
        gaps.retain(|gap| gap.size > 0);
        gaps
    }
}

/// Returns `ty`, or stops the compilation if the struct has a gap on one of `targets`.
#[track_caller]
pub const fn assert_no_gaps(ty: Type, targets: &[Target]) -> Type {
    let Kind::Struct(it) = ty.kind() else { panic!("only a struct can have explicit padding") };
    let mut t = 0;
    while t < targets.len() {
        let target = targets[t];
        let (mut placer, mut i) = (Placer::new(0), 0);
        while i < it.members().len() {
            let (member, end) = (&it.members()[i], placer.end());
            let gap = placer.place(member.ty().layout(target)) - end;
            refuse_gap(&ty, gap, Some(member), target);
            i += 1;
        }
        refuse_gap(&ty, ty.layout(target).size - placer.end(), None, target);
        t += 1;
    }
    ty
}

#[track_caller]
const fn refuse_gap(ty: &Type, size: usize, before: Option<&Member>, target: Target) {
    if size == 0 {
        return;
    }
    let mut message = Message { bytes: [0; 512], len: 0 };
    message.text("`").text(ty.name()).text("` has ").number(size);
    message.text(if size == 1 { " byte" } else { " bytes" }).text(" of implicit padding ");
    match before {
        Some(member) => message.text("before `").text(member.name()).text("`"),
        None => message.text("at its end"),
    };
    message.text(" on ").number(target.pointer().bytes() * 8).text("-bit targets: ");
    message.text("reorder its members, or put a `Padding` there");
    match core::str::from_utf8(message.bytes.split_at(message.len).0) {
        Ok(text) => panic!("{}", text),
        Err(_) => panic!("this struct has implicit padding"),
    }
}

/// Text put together at compile time, where `format!` is not available.
struct Message {
    bytes: [u8; 512],
    len: usize,
}

impl Message {
    const fn byte(&mut self, byte: u8) -> &mut Self {
        if self.len < self.bytes.len() {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        self
    }

    const fn text(&mut self, text: &str) -> &mut Self {
        let mut i = 0;
        while i < text.len() {
            self.byte(text.as_bytes()[i]);
            i += 1;
        }
        self
    }

    const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.byte(b'0' + (number % 10) as u8)
    }
}
