//! Breaks each assertion whose error quotes `lip`'s own source, when it is built with `--cfg refused`.

#![allow(unexpected_cfgs, unsafe_code)]

#[cfg(refused)]
fn main() {
    use lip::{Array, Block, Lip, SmartMember, Str};

    #[derive(Clone, Copy, Lip)]
    #[lip(validate = |_| Ok::<_, String>(()))]
    #[repr(C)]
    struct Checked(u32);

    unsafe impl bytemuck::Zeroable for Checked {}
    unsafe impl bytemuck::Pod for Checked {}

    struct TooSmall(u8);

    unsafe impl SmartMember for TooSmall {
        type Stored = u32;

        fn store<R>(&self, write: impl FnOnce(&u32) -> R) -> R {
            write(&self.0.into())
        }

        fn check(_: &u32) -> Result<(), String> {
            Ok(())
        }

        fn restore(_: u32) -> Self {
            Self(0)
        }
    }

    #[derive(Lip)]
    #[lip(explicit_padding)]
    #[repr(C)]
    struct Tagged<T>(u8, T);

    // Stands for a macro that gives another number each time: generated code has a constant of
    // this name, which hides this one.
    const __LIP_TAG_1: u8 = 0;

    #[derive(Lip)]
    #[repr(u8)]
    enum Shifty<T> {
        Number(T) = __LIP_TAG_1,
        Text(Str) = 0 + 1,
    }

    #[derive(Lip)]
    #[repr(u8)]
    enum Either<T> {
        Left(T),
    }

    fn loaded<T: Lip>() -> lip::Loaded<T> {
        lip::load(Vec::new()).unwrap()
    }

    // What the derive would assert of a type that a later attribute macro had changed.
    fn misdescribed<T: Lip>() -> [lip::schema::Type; 3] {
        [
            const { lip::schema::Type::new::<u8>("u8", &[], *T::TYPE.kind()) },
            const { T::TYPE.with_offsets(&[1]) },
            const { Either::<T>::TYPE.with_offsets(&[8]) },
        ]
    }

    misdescribed::<mint::Vector2<u8>>();
    lip::to_bytes(&Tagged(1, 2u16)).unwrap();
    loaded::<Tagged<u32>>();
    loaded::<mint::Vector2<bool>>();
    loaded::<Array<()>>();
    loaded::<Block<3>>();
    loaded::<Block<4, bool>>();
    loaded::<TooSmall>();
    loaded::<Shifty<u64>>();
    loaded::<Str>().edit().set(Str::new());
    loaded::<Checked>().edit().set(Checked(1));
    loaded::<Checked>().edit().get_mut().0 = 1;
}

#[cfg(not(refused))]
fn main() {}
