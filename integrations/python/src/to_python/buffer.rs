//! `lip.Buffer`: an array of plain data, lent to Python where it lies in its item.

use super::{Converter, Frozen, Object};
use crate::plain::{Description, member_names};
use lip::{
    schema::{NodeId, Schema},
    value::{Elements, OwnedValue, Value, View, json::Names},
};
use pyo3::{
    exceptions::{PyBufferError, PyIndexError},
    ffi,
    prelude::*,
    types::{PyList, PySlice, PyType},
};
use std::{
    ffi::{CString, c_int},
    ops::Range,
    ptr,
};

/// A read-only array of plain data. It is a sequence, and has the buffer protocol.
#[pyclass(module = "lip", frozen, sequence)]
pub(crate) struct Buffer {
    item: OwnedValue,
    /// The offset of the `Array` or `Block` in the item.
    array_offset: usize,
    element: NodeId,
    /// Where its elements are. Invariant: `shape`, `strides` and `item_size` describe these bytes.
    bytes: Range<usize>,
    format: CString,
    item_size: isize,
    shape: Vec<isize>,
    strides: Vec<isize>,
}

impl Buffer {
    /// The `elements` of `array`, which is a value of `item`, if their type `element` is plain.
    pub(super) fn of(
        item: &OwnedValue,
        array: Value<'_>,
        element: NodeId,
        elements: &Elements<'_>,
    ) -> Option<Self> {
        let Description { format, item_size, shape } = Description::of(array.schema(), element)?;
        // An item has less than 2 GiB, so each size fits.
        let item_size = item_size.cast_signed();
        let shape: Vec<_> =
            [elements.len()].into_iter().chain(shape).map(usize::cast_signed).collect();
        let stride = |axis: usize| item_size * shape[axis + 1..].iter().product::<isize>();
        let strides: Vec<_> = (0..shape.len()).map(stride).collect();
        assert_eq!(shape[0] * strides[0], elements.bytes().len().cast_signed());
        Some(Self {
            item: item.clone(),
            array_offset: array.range().start,
            element,
            bytes: elements.range(),
            format: CString::new(format).ok()?,
            item_size,
            shape,
            strides,
        })
    }

    /// Whether its elements and those of the type `element` are structs with different members.
    pub(crate) fn has_other_members(&self, schema: &Schema, element: NodeId) -> bool {
        let (own, other) =
            (member_names(self.item.schema(), self.element), member_names(schema, element));
        !own.is_empty() && !other.is_empty() && own != other
    }

    fn elements(&self) -> Elements<'_> {
        match self.item.value_at(self.array_offset).map(Value::view) {
            Some(View::Elements(elements)) => elements,
            _ => unreachable!("the buffer was made from the array there"),
        }
    }
}

fn sequence_class(py: Python<'_>) -> PyResult<Object<'_>> {
    py.import("collections.abc")?.getattr("Sequence")
}

#[pymethods]
impl Buffer {
    /// The elements as lists, dicts and numbers, which can be edited.
    fn tolist<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let names = Names::default();
        let mut converter = Converter::new(py, &self.item, &names);
        let list = converter.start_list(self.elements());
        converter.finish().map(|()| list)
    }

    /// The position of the first element that equals `value`.
    #[pyo3(signature = (value, start = 0, stop = isize::MAX, /))]
    fn index<'py>(
        this: Bound<'py, Self>,
        value: Object<'py>,
        start: isize,
        stop: isize,
    ) -> PyResult<Object<'py>> {
        sequence_class(this.py())?.call_method1("index", (this, value, start, stop))
    }

    /// The number of elements that equal `value`.
    #[pyo3(signature = (value, /))]
    fn count<'py>(this: Bound<'py, Self>, value: Object<'py>) -> PyResult<Object<'py>> {
        sequence_class(this.py())?.call_method1("count", (this, value))
    }

    /// It never changes, so a copy can be the same object.
    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(this: Py<Self>, _memo: Object<'_>) -> Py<Self> {
        this
    }

    /// It is pickled as a list.
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyList>,))> {
        Ok((py.get_type::<PyList>(), (self.tolist(py)?,)))
    }

    fn __len__(&self) -> usize {
        self.shape[0].cast_unsigned()
    }

    fn __getitem__<'py>(&self, index: Object<'py>) -> PyResult<Object<'py>> {
        let (py, len, elements, names) =
            (index.py(), self.shape[0], self.elements(), Names::default());
        let mut converter = Converter::new(py, &self.item, &names);
        let mut element = |index: isize| {
            let found = usize::try_from(index).ok().and_then(|index| elements.get(index));
            let found = found.ok_or_else(|| PyIndexError::new_err("buffer index out of range"))?;
            converter.frozen(found, Frozen::BufferElement)
        };
        let Ok(slice) = index.cast::<PySlice>() else {
            let index: isize = index.extract()?;
            return element(if index < 0 { index + len } else { index });
        };
        let slice = slice.indices(len)?;
        let chosen = (0..slice.slicelength.cast_signed())
            .map(|step| element(slice.start + step * slice.step));
        Ok(PyList::new(py, chosen.collect::<PyResult<Vec<_>>>()?)?.into_any())
    }

    fn __eq__(&self, other: Object<'_>) -> PyResult<bool> {
        let list = self.tolist(other.py())?;
        list.eq(if other.hasattr("tolist")? { other.call_method0("tolist")? } else { other })
    }

    fn __repr__(this: Bound<'_, Self>) -> PyResult<String> {
        const SHOWN: isize = 4;
        let (py, buffer, names) = (this.py(), this.get(), Names::default());
        let len = buffer.shape[0];
        let mut converter = Converter::new(py, &buffer.item, &names);
        let shown = buffer.elements().slice(0..len.min(SHOWN).cast_unsigned());
        let list = converter.start_list(shown.expect("it has that many"));
        converter.finish()?;
        Ok(format!("<lip.Buffer of {len}: {list}{}>", if len > SHOWN { " ..." } else { "" }))
    }

    /// # Safety
    /// `view` is null, or points at a `Py_buffer` that this may overwrite.
    #[allow(unsafe_code, reason = "PyO3 has no safe way to export a buffer")]
    unsafe fn __getbuffer__(
        this: Bound<'_, Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        let buffer = this.get();
        let wants = |request: c_int| flags & request == request;
        if view.is_null() || wants(ffi::PyBUF_WRITABLE) {
            return Err(PyBufferError::new_err("the buffer is read-only"));
        }
        if wants(ffi::PyBUF_F_CONTIGUOUS) && buffer.shape.len() > 1 {
            return Err(PyBufferError::new_err("the buffer is in C order"));
        }
        let if_wanted = |request, list: &[isize]| {
            if wants(request) { list.as_ptr().cast_mut() } else { ptr::null_mut() }
        };
        let bytes = &buffer.item.bytes()[buffer.bytes.clone()];
        let mut filled = ffi::Py_buffer::new();
        filled.buf = bytes.as_ptr().cast_mut().cast();
        filled.len = bytes.len().cast_signed();
        filled.readonly = 1;
        filled.itemsize = buffer.item_size;
        filled.ndim = if wants(ffi::PyBUF_ND) { buffer.shape.len() as c_int } else { 1 };
        filled.shape = if_wanted(ffi::PyBUF_ND, &buffer.shape);
        filled.strides = if_wanted(ffi::PyBUF_STRIDES, &buffer.strides);
        if wants(ffi::PyBUF_FORMAT) {
            filled.format = buffer.format.as_ptr().cast_mut();
        }
        filled.obj = this.clone().into_ptr();
        // SAFETY: `view` is not null, so the caller lets this write it. Its pointers lead into the
        // heap memory of `buffer`, which is frozen, and which `obj` keeps alive until the view is
        // released. By the invariant they describe `bytes`, and a read-only view is never written to.
        unsafe { view.write(filled) };
        Ok(())
    }
}
