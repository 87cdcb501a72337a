//! `uuid::Uuid`.

use crate::{
    Lip, TypeHash,
    error::Fault,
    schema::{Kind, Member, Struct, Type},
    write::Writer,
};
use uuid::Uuid;

// SAFETY: uuid promises the layout of `[u8; 16]`, and any bytes are a `Uuid`.
unsafe impl Lip for Uuid {
    const ID: TypeHash = TypeHash::named("Uuid");
    const TYPE: &'static Type = &Type::new::<Self>(
        "Uuid",
        &[],
        Kind::Struct(Struct::new(&[Member::new("0", <[u8; 16]>::TYPE, "")], 1)),
    );

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.put_bytes(at, this.as_bytes());
        Ok(())
    }

    duplicate_by!(|this, _| *this);
}
