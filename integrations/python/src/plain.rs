//! Plain data: the types that are nothing but numbers, and so can be the elements of a buffer.

use lip::{
    Target,
    schema::{MemberNode, NodeId, Scalar, Schema, Shape},
};

/// A type with more parts than this is not taken as plain, which bounds the work on any schema.
const MAX_PARTS: usize = 4096;

/// Neighbouring numbers of one type, within one element.
#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    pub(crate) scalar: Scalar,
    pub(crate) offset: usize,
    pub(crate) count: usize,
}

/// Those of `members` that Python sees: all but padding, `Runtime` slots and empty types.
pub(crate) fn data_members<'a>(
    schema: &'a Schema,
    members: &'a [MemberNode],
) -> impl Iterator<Item = &'a MemberNode> + Clone {
    members.iter().filter(|member| schema[member.ty].holds_data())
}

/// The letter of `scalar` in the formats of Python's module `struct`.
fn letter(scalar: Scalar) -> Option<char> {
    use Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    let scalars = [U8, U16, U32, U64, I8, I16, I32, I64, F16, F32, F64];
    "BHIQbhiqefd".chars().zip(scalars).find(|&(_, it)| it == scalar).map(|(letter, _)| letter)
}

/// All numbers of a `ty` on `target`, in order, unless the type is not plain. The lists of two
/// targets differ only in their offsets.
pub(crate) fn numbers(schema: &Schema, ty: NodeId, target: Target) -> Option<Vec<Numbers>> {
    let (mut found, mut unvisited, mut part_count) = (Vec::new(), vec![(ty, 0)], 0);
    while let Some((ty, offset)) = unvisited.pop() {
        let node = &schema[ty];
        if let Some(scalar) = node.uniform_scalar() {
            letter(scalar)?;
            found.push(Numbers { scalar, offset, count: node.layout(target).size / scalar.size() });
            continue;
        }
        let parts: Vec<_> = match node.shape {
            Shape::Struct { ref members, .. } => {
                let is_runtime =
                    |member: &MemberNode| matches!(schema[member.ty].shape, Shape::Runtime);
                if members.iter().any(is_runtime) {
                    return None;
                }
                data_members(schema, members)
                    .map(|it| (it.ty, offset + it.offset(target)))
                    .collect()
            }
            Shape::FixedArray { element, len: len @ ..MAX_PARTS } => {
                let stride = schema[element].layout(target).size;
                (0..len).map(|index| (element, offset + index * stride)).collect()
            }
            _ => return None,
        };
        part_count += parts.len();
        if part_count > MAX_PARTS {
            return None;
        }
        unvisited.extend(parts.into_iter().rev());
    }
    found.iter().any(|numbers| numbers.count > 0).then_some(found)
}

/// How the buffer protocol describes one element for this machine.
pub(crate) struct Description {
    /// The format of one of the buffer's items: a number, or a struct with its members' names.
    pub(crate) format: String,
    pub(crate) item_size: usize,
    /// The dimensions within one element, such as the 3 of a position.
    pub(crate) shape: Vec<usize>,
}

impl Description {
    /// `None` unless `ty` is plain.
    pub(crate) fn of(schema: &Schema, ty: NodeId) -> Option<Self> {
        numbers(schema, ty, Target::HOST)?;
        let mut description = Self::of_plain(schema, ty)?;
        if description.format.starts_with('T') {
            // All padding is spelled out, so the reader must add none.
            description.format.insert(0, '=');
        }
        Some(description)
    }

    fn of_plain(schema: &Schema, mut ty: NodeId) -> Option<Self> {
        let mut shape = Vec::new();
        while let Shape::FixedArray { element, len } = schema[ty].shape {
            shape.push(len);
            ty = element;
        }
        let (node, host) = (&schema[ty], Target::HOST);
        let size = node.layout(host).size;
        if let Some(scalar) = node.uniform_scalar() {
            shape.extend(Some(size / scalar.size()).filter(|&count| count != 1));
            return Some(Self { format: letter(scalar)?.into(), item_size: scalar.size(), shape });
        }
        let (mut format, mut end) = (String::from("T{"), 0);
        let padding = |size| if size == 0 { String::new() } else { format!("{size}x") };
        for member in data_members(schema, node.shape.struct_members()) {
            if member.name.contains([':', '\0']) {
                return None;
            }
            let inner = Self::of_plain(schema, member.ty)?;
            let lengths: Vec<_> = inner.shape.iter().map(ToString::to_string).collect();
            format += &padding(member.offset(host) - end);
            if !lengths.is_empty() {
                format += &format!("({})", lengths.join(","));
            }
            format += &format!("{}:{}:", inner.format, member.name);
            end = member.offset(host) + schema[member.ty].layout(host).size;
        }
        format += &(padding(size - end) + "}");
        Some(Self { format, item_size: size, shape })
    }
}

/// The names of all members within the plain type `ty`, in order.
pub(crate) fn member_names(schema: &Schema, ty: NodeId) -> Vec<&str> {
    let (mut names, mut unvisited) = (Vec::new(), vec![ty]);
    while let Some(ty) = unvisited.pop().filter(|_| names.len() < MAX_PARTS) {
        unvisited.extend(schema[ty].shape.element());
        for member in data_members(schema, schema[ty].shape.struct_members()) {
            names.push(&*member.name);
            unvisited.push(member.ty);
        }
    }
    names
}
