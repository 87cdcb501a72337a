//! The codec on every instruction set that this machine has. `.ci/run` repeats these on other machines.

mod damage;
mod encoding;
mod format;
mod shapes;

use lip_codec::{Decoder, Error, InstructionSet, Output};

/// What `stored` decodes to. All instruction sets must agree, whatever the output held before.
fn decode(stored: &[u8], len: usize) -> Result<Vec<u8>, Error> {
    let mut fresh = Vec::with_capacity(len);
    let decoded = Output::append(&mut fresh, len, |out| Decoder::default().decode(stored, out));
    let expected = decoded.map(|()| fresh);
    for (instructions, old_byte) in InstructionSet::available().zip(1..) {
        let mut used = vec![old_byte; len];
        let decoded = Decoder::using(instructions).decode(stored, &mut used.as_mut_slice().into());
        assert!(decoded.map(|()| used) == expected, "{instructions:?} differs");
    }
    expected
}

#[test]
fn a_machine_with_vectors_uses_them() {
    let has_vectors = cfg!(any(
        all(target_arch = "x86_64", feature = "std"),
        all(target_arch = "aarch64", target_endian = "little"),
        target_feature = "simd128",
    ));
    assert!(InstructionSet::available().count() > usize::from(has_vectors));
}
