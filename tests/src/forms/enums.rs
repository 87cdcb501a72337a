//! Enums of every `repr`, with every kind of discriminant.

#![allow(missing_docs)]

use lip::{Array, Lip, Ptr, Str};

const STEP: i16 = 100;

#[derive(Debug, PartialEq, Lip)]
#[repr(i16)]
pub enum Signed {
    Least = i16::MIN,
    Next,
    MinusOne = -1,
    Zero,
    Computed = 2 * STEP + Self::OFFSET,
    #[cfg(false)]
    Absent,
    AfterComputed,
    Hex = 0x7f_fe,
    Most,
}

impl Signed {
    const OFFSET: i16 = 5;
}

#[derive(Debug, PartialEq, Lip)]
#[repr(u64)]
pub enum Wide {
    Most = u64::MAX,
    Literal = 18_446_744_073_709_551_613,
    After,
}

macro_rules! codes {
    ($tag:ty: $($name:ident = $code:expr),*) => {
        #[derive(Debug, PartialEq, Lip)]
        #[repr($tag)]
        pub enum Code { $($name = $code,)* Last }
    };
}

codes!(u8: Letter = b'a', Number = 7);

/// Each payload follows the tag at its own alignment.
#[derive(Debug, PartialEq, Lip)]
#[repr(u8)]
#[non_exhaustive]
pub enum Primitive {
    Bare = 3,
    Empty(),
    Braces {},
    Small(u8, u16) = 10,
    Large { stamp: u64, text: Str },
    Nested(Ptr<Self>),
}

/// Every payload starts at the strictest alignment.
#[derive(Debug, PartialEq, Lip)]
#[repr(C, u8)]
pub enum Tagged<T> {
    Bare,
    Small(u8, u16),
    Large { stamp: u64, values: Array<T> },
}

#[derive(Debug, PartialEq, Lip)]
#[repr(u8, align(32))]
pub enum Aligned {
    Only(bool),
}

/// Its tags are computed, and zeros are no value of its payloads.
#[derive(Debug, PartialEq, Lip)]
#[repr(i16)]
pub enum Numbered<T> {
    Text(Str) = -STEP,
    Boxed(Ptr<T>, lip::Runtime<T>) = STEP,
}

#[derive(Debug, PartialEq, Lip)]
#[repr(i16)]
pub enum Lone {
    Only(Str) = STEP,
}

#[cfg(test)]
mod tests {
    use super::{super::assert_survives, *};
    use lip::schema::{Kind, Variant};

    fn tags<T: Lip>() -> Vec<i128> {
        let Kind::Enum(it) = T::TYPE.kind() else { unreachable!() };
        it.variants().iter().map(Variant::tag).collect()
    }

    #[test]
    fn tags_are_the_compilers_discriminants() {
        assert_eq!(tags::<Signed>(), [-32768, -32767, -1, 0, 205, 206, 32766, 32767]);
        let most = i128::from(u64::MAX);
        assert_eq!(tags::<Wide>(), [most, most - 2, most - 1]);
        assert_eq!(tags::<Code>(), [97, 7, 8]);
        assert_eq!(tags::<Primitive>(), [3, 4, 5, 10, 11, 12]);
    }

    #[test]
    fn enums_without_payloads_load_as_written() {
        use Signed::{AfterComputed, Computed, Hex, Least, MinusOne, Most, Next, Zero};
        assert_survives(&[Least, Next, MinusOne, Zero, Computed, AfterComputed, Hex, Most]);
        assert_survives(&[Wide::Most, Wide::Literal, Wide::After]);
        assert_survives(&[Code::Letter, Code::Number, Code::Last]);
    }

    #[test]
    fn payloads_load_as_written_in_every_repr() {
        assert_survives(&[
            Primitive::Bare,
            Primitive::Empty(),
            Primitive::Braces {},
            Primitive::Large { stamp: 1 << 40, text: "keep".into() },
            Primitive::Nested(Ptr::new(Primitive::Small(1, 515))),
        ]);
        let large = Tagged::Large { stamp: 9, values: ['a', 'b'].into() };
        assert_survives(&[Tagged::Bare, Tagged::Small(1, 515), large]);
        assert_survives(&[Aligned::Only(true), Aligned::Only(false)]);
        let boxed = Numbered::Boxed(Ptr::new('a'), lip::Runtime::new());
        assert_survives(&[Numbered::Text("moat".into()), boxed]);
        assert_survives(&Lone::Only("keep".into()));
    }
}
