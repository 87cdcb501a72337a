//! Half floats, and bytemuck's views of arrays and blocks.

use crate::{reloaded, written};
use bytemuck::{Pod, PodCastError, Zeroable};
use half::{bf16, f16};
use lip::{Array, Block, Lip, Padding};

#[derive(Clone, Copy, Debug, PartialEq, Lip, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    uv: [f16; 2],
    weight: bf16,
    padding: Padding<2>,
}

const VERTEX: Vertex =
    Vertex { uv: [f16::ONE, f16::ZERO], weight: bf16::ONE, padding: Padding::new() };

#[test]
fn half_floats_are_plain_scalars() {
    assert_eq!(written(&VERTEX), bytemuck::bytes_of(&[0x3c00u16, 0, 0x3f80, 0]));
    assert_eq!(*reloaded(&VERTEX), VERTEX);
    assert!(Vertex::TYPE.is_plain());
    assert_ne!(f16::TYPE.version(), bf16::TYPE.version());
}

#[test]
fn loaded_bytes_are_viewed_as_other_types_without_a_copy() {
    let block = reloaded(&Block::<256>::from(bytemuck::bytes_of(&[VERTEX; 3])));
    let vertices = block.cast::<Vertex>().unwrap();
    assert_eq!(vertices, [VERTEX; 3]);
    assert_eq!(vertices.as_ptr().addr(), block.as_ptr().addr());
    assert_eq!(block.cast::<[u8; 5]>(), Err(PodCastError::OutputSliceWouldHaveSlop));
    assert_eq!(reloaded(&Array::from([VERTEX; 3])).as_bytes(), &block[..]);
}

#[test]
fn an_empty_array_is_viewed_as_any_type() {
    assert_eq!(reloaded(&Array::<u8>::new()).cast::<u64>(), Ok(&[][..]));
}

#[test]
fn plain_data_is_edited_through_a_slice() {
    let mut block = reloaded(&Block::<16, Vertex>::from([VERTEX; 2]));
    block.edit().as_mut_slice()[1].weight = bf16::ZERO;
    assert_eq!((block[0].weight, block[1].weight), (bf16::ONE, bf16::ZERO));
}
