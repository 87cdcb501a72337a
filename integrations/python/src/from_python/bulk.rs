//! Reads arrays of plain data through the buffer protocol.

use super::objects::{Object, Refusal, is_list_or_tuple};
use crate::{
    error::mismatch,
    plain::{Description, Numbers, data_members, numbers},
    to_python::Buffer,
};
use lip::{
    __private::{spelling, swap_numbers},
    ErrorKind, Target,
    schema::{Endian, NodeId, Scalar, Schema, Shape},
};
use pyo3::{
    buffer::PyBuffer,
    intern,
    prelude::*,
    types::{PyBytes, PyMemoryView},
};

/// A buffer whose format and shape suit the elements of an array.
pub(super) struct Bulk<'py> {
    view: Bound<'py, PyMemoryView>,
    len: usize,
    /// The size of one element in the buffer, once that is contiguous.
    source_size: usize,
    /// The size of one element in the item.
    size: usize,
    spans: Vec<Span>,
}

/// Bytes that go from each element of the buffer to that element in the item.
struct Span {
    from: usize,
    to: usize,
    size: usize,
    /// The size of its numbers if their byte order changes, and otherwise 1.
    swapped_size: usize,
}

/// The type of a buffer's numbers.
#[derive(Clone, Copy)]
struct Number {
    scalar: Scalar,
    endian: Endian,
}

impl Number {
    /// `format` is a letter of Python's module `struct`, perhaps after a byte order.
    fn of(format: &str, size: usize) -> Option<Self> {
        use Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let endian = match format.chars().next()? {
            '<' => Endian::Little,
            '>' | '!' => Endian::Big,
            _ => Target::HOST.endian(),
        };
        let family: &[_] = match format.trim_start_matches(['<', '>', '!', '=', '@', '|']) {
            "B" | "H" | "I" | "L" | "Q" | "N" | "c" => &[U8, U16, U32, U64],
            "b" | "h" | "i" | "l" | "q" | "n" => &[I8, I16, I32, I64],
            "e" | "f" | "d" => &[F16, F32, F64],
            _ => return None,
        };
        family.iter().find(|scalar| scalar.size() == size).map(|&scalar| Self { scalar, endian })
    }
}

impl<'py> Bulk<'py> {
    /// `None` if `value` has no buffer of numbers or `element` is not plain. The elements are then
    /// read one by one.
    pub(super) fn of(
        value: &Object<'py>,
        schema: &Schema,
        element: NodeId,
        target: Target,
    ) -> Result<Option<Self>, Refusal> {
        // Where the members have moved since the buffer was read, only their names match them up.
        let has_moved =
            |buffer: &Bound<'_, Buffer>| buffer.get().has_other_members(schema, element);
        if is_list_or_tuple(value) || value.cast().is_ok_and(has_moved) {
            return Ok(None);
        }
        let (Some(wanted), Ok(view)) =
            (numbers(schema, element, target), PyMemoryView::from(value))
        else {
            return Ok(None);
        };
        let py = value.py();
        let format: String = view.getattr(intern!(py, "format"))?.extract()?;
        let shape: Vec<usize> = view.getattr(intern!(py, "shape"))?.extract()?;
        let item_size: usize = view.getattr(intern!(py, "itemsize"))?.extract()?;

        let mut plan = Plan { schema, target, spans: Vec::new() };
        // How many of the buffer's items make one element.
        let item_count = if let Some(number) = Number::of(&format, item_size) {
            plan.add_numbers(number, &wanted, 0, 0, "a buffer")?
        } else if let Some(own) = Description::of(schema, element)
            && (&own.format, own.item_size) == (&format, item_size)
        {
            plan.add_from_host(element, &wanted);
            own.shape.iter().product()
        } else if format.contains('{')
            && let Some(dtype) = value.getattr_opt(intern!(py, "dtype"))?
        {
            plan.add_records(&dtype, element, 0, 0)?
        } else {
            return Ok(None);
        };
        let len = element_count(&shape, item_count).ok_or_else(|| {
            let expected =
                format!("a buffer of the shape (n, {item_count}) or (n * {item_count},)");
            let lengths: Vec<_> = shape.iter().map(ToString::to_string).collect();
            mismatch(expected, format!("the shape ({})", lengths.join(", ")))
        })?;
        let size = schema[element].layout(target).size;
        let source_size = item_count * item_size;
        if plan.spans.iter().any(|span| span.from + span.size > source_size) {
            return Err(mismatch("a `dtype` that describes the buffer", "a larger one").into());
        }
        Ok(Some(Self { view, len, source_size, size, spans: plan.spans }))
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Writes all elements into `bytes`, whose padding stays as it is.
    pub(super) fn copy_to(&self, bytes: &mut [u8]) -> PyResult<()> {
        let py = self.view.py();
        if bytes.is_empty() {
            return Ok(());
        }
        if let [span] = &self.spans[..]
            && [self.source_size, self.size] == [span.size; 2]
            && self.view.getattr(intern!(py, "c_contiguous"))?.is_truthy()?
        {
            PyBuffer::<u8>::get(&self.view.call_method1(intern!(py, "cast"), ("B",))?)?
                .copy_to_slice(py, bytes)?;
            swap_numbers(bytes, span.swapped_size);
            return Ok(());
        }
        // Python follows the strides.
        let contiguous = self.view.call_method0(intern!(py, "tobytes"))?.cast_into::<PyBytes>()?;
        let sources = contiguous.as_bytes().chunks_exact(self.source_size);
        let Self { size, spans, .. } = self;
        for (source, element) in sources.zip(bytes.chunks_exact_mut(*size)) {
            for span in spans {
                let copy = &mut element[span.to..][..span.size];
                copy.copy_from_slice(&source[span.from..][..span.size]);
                swap_numbers(copy, span.swapped_size);
            }
        }
        Ok(())
    }
}

/// How many elements of `item_count` items a buffer of this `shape` has. Either its last dimensions
/// are those of one element, or it has only one.
fn element_count(shape: &[usize], item_count: usize) -> Option<usize> {
    let product =
        |lengths: &[usize]| lengths.iter().try_fold(1, |all: usize, &it| all.checked_mul(it));
    if let [len] = *shape {
        return len.is_multiple_of(item_count).then(|| len / item_count);
    }
    let mut splits = (1..=shape.len()).map(|at| shape.split_at(at));
    product(splits.find(|(_, inner)| product(inner) == Some(item_count))?.0)
}

/// Works out the spans of one element. Each `from` is an offset in the buffer's element, and each
/// `to` one in the item's.
struct Plan<'a> {
    schema: &'a Schema,
    target: Target,
    spans: Vec<Span>,
}

impl Plan<'_> {
    fn add(&mut self, endian: Endian, numbers: Numbers, from: usize, to: usize) {
        let (to, size) = (to + numbers.offset, numbers.count * numbers.scalar.size());
        let swapped_size = if endian == self.target.endian() { 1 } else { numbers.scalar.size() };
        match self.spans.last_mut() {
            Some(last)
                if (last.from + last.size, last.to + last.size) == (from, to)
                    && last.swapped_size == swapped_size =>
            {
                last.size += size;
            }
            _ => self.spans.push(Span { from, to, size, swapped_size }),
        }
    }

    /// Takes the `wanted` numbers from neighbouring ones, and returns how many those are.
    fn add_numbers(
        &mut self,
        number: Number,
        wanted: &[Numbers],
        from: usize,
        to: usize,
        source: &str,
    ) -> Result<usize, ErrorKind> {
        let mut count = 0;
        for &numbers in wanted {
            if numbers.scalar != number.scalar {
                let is_mixed = wanted.iter().any(|other| other.scalar != numbers.scalar);
                let expected = if is_mixed { "structs" } else { numbers.scalar.name() };
                let advice = match number.scalar {
                    _ if is_mixed => "",
                    Scalar::U8 => {
                        ": give raw bytes their type with `memoryview.cast`, or convert numbers with NumPy's `astype`"
                    }
                    _ => ": convert it, as NumPy's `astype` does",
                };
                let found = format!("one of {}{advice}", number.scalar.name());
                return Err(mismatch(format!("{source} of {expected}"), found));
            }
            self.add(number.endian, numbers, from + count * number.scalar.size(), to);
            count += numbers.count;
        }
        Ok(count)
    }

    /// Takes the `wanted` numbers from an `element` that is laid out for this machine.
    fn add_from_host(&mut self, element: NodeId, wanted: &[Numbers]) {
        let on_host = numbers(self.schema, element, Target::HOST).expect("the type is plain");
        for (source, &numbers) in on_host.iter().zip(wanted) {
            self.add(Target::HOST.endian(), numbers, source.offset, 0);
        }
    }

    /// Takes a `ty` from records of a structured NumPy `dtype`, and returns how many records that
    /// takes. The buffer's format would not do: NumPy leaves some padding out of it.
    fn add_records(
        &mut self,
        dtype: &Object<'_>,
        ty: NodeId,
        from: usize,
        to: usize,
    ) -> Result<usize, Refusal> {
        let (schema, target) = (self.schema, self.target);
        let members = match schema[ty].shape {
            Shape::Struct { ref members, .. } => members,
            Shape::FixedArray { element, len } if schema[ty].holds_data() => {
                let record_size: usize = dtype.getattr("itemsize")?.extract()?;
                let (stride, mut count) = (schema[element].layout(target).size, 0);
                for index in 0..len {
                    count += self.add_records(
                        dtype,
                        element,
                        from + count * record_size,
                        to + index * stride,
                    )?;
                }
                return Ok(count);
            }
            _ => {
                return Err(
                    mismatch(format!("numbers for a `{}`", schema[ty].name), "structs").into()
                );
            }
        };
        let mut missing: Vec<_> = data_members(schema, members).collect();
        for name in dtype.getattr("names")?.extract::<Vec<String>>()? {
            let member = &members[spelling::member(&schema[ty], members, &name, 0)?];
            let position = missing.iter().position(|other| other.name == member.name);
            missing.remove(
                position.ok_or_else(|| mismatch("each member once", format!("also `{name}`")))?,
            );
            let field = dtype.getattr("fields")?.get_item(&name)?;
            let from = from + field.get_item(1)?.extract::<usize>()?;
            self.add_field(
                &name,
                &field.get_item(0)?,
                member.ty,
                from,
                to + member.offset(target),
            )?;
        }
        match missing.first() {
            Some(member) => Err(mismatch(format!("a field `{}`", member.name), "none").into()),
            None => Ok(1),
        }
    }

    /// Takes a `ty` from the field `name` of a record, which has this `dtype`.
    fn add_field(
        &mut self,
        name: &str,
        dtype: &Object<'_>,
        ty: NodeId,
        from: usize,
        to: usize,
    ) -> Result<(), Refusal> {
        let found_count =
            dtype.getattr("shape")?.extract::<Vec<usize>>()?.iter().product::<usize>();
        let base = dtype.getattr("base")?;
        let count = if base.getattr("names")?.is_none() {
            let source = format!("a field `{name}`");
            let format = format!("{}{}", base.getattr("byteorder")?, base.getattr("char")?);
            let number = Number::of(&format, base.getattr("itemsize")?.extract()?);
            let number = number.ok_or_else(|| {
                mismatch(format!("{source} of numbers"), format!("one of {base}"))
            })?;
            let wanted = numbers(self.schema, ty, self.target).unwrap_or_default();
            self.add_numbers(number, &wanted, from, to, &source)?
        } else {
            self.add_records(&base, ty, from, to)?
        };
        if count != found_count {
            return Err(
                mismatch(format!("{count} values in `{name}`"), found_count.to_string()).into()
            );
        }
        Ok(())
    }
}
