//! Mistakes with `#[lip::poly]`.

#[lip::poly(id = 3)]
trait Unknown {}

#[lip::poly(name = "A", name = "B")]
trait Twice {}

#[lip::poly]
trait Generic<T> {}

#[lip::poly]
trait Shape {}

#[lip::poly(name = "Ball")]
impl Shape for u8 {}

#[lip::poly]
struct NoTrait;

#[lip::poly]
impl NoTrait {}

fn main() {}
