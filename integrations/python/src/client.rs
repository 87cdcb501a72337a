//! `lip.Client`, a tool's end of the live link.

use crate::{
    error::{LinkError, Result},
    item::Item,
    options::class_name,
    writer::UnitWriter,
};
use lip::{__private::spell, Target};
use lip_stream::live::{self, DEFAULT_ADDRESS, LoadedItem};
use pyo3::{
    call::PyCallArgs, exceptions::PyTypeError, prelude::*, pybacked::PyBackedBytes, types::PyTuple,
};
use std::sync::Mutex;

/// A connection to a running game.
#[pyclass(module = "lip", frozen)]
pub(crate) struct Client {
    target: Target,
    /// `None` once it is closed.
    link: Mutex<Option<live::Client>>,
}

impl Client {
    /// Runs `request` without the GIL.
    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        request: impl FnOnce(&mut live::Client) -> Result<T, live::LinkError> + Send,
    ) -> Result<T> {
        py.detach(|| match &mut *self.link.lock().expect("no request panics") {
            Some(link) => Ok(request(link)?),
            None => Err(LinkError::new_err(("the client is closed", "connection")).into()),
        })
    }
}

/// An instance of one of the dataclasses in `_reports.py`.
fn report<'py>(
    py: Python<'py>,
    class: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("lip._reports")?.getattr(class)?.call1(fields)
}

fn loaded_items<'py>(py: Python<'py>, items: &[LoadedItem]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let loaded_item = |item: &LoadedItem| {
        let (name, class) = (spell(item.id, item.name.as_deref()), class_name(item.class));
        report(py, "LoadedItem", (name, &item.type_name, item.size, class, item.released))
    };
    items.iter().map(loaded_item).collect()
}

#[pymethods]
impl Client {
    #[new]
    #[pyo3(signature = (address = None, token = None))]
    fn new(py: Python<'_>, address: Option<&str>, token: Option<&str>) -> Result<Self> {
        let address = address.map_or_else(|| DEFAULT_ADDRESS.to_string(), |it| it.trim().into());
        let link =
            py.detach(|| live::Client::connect(&address, token)).map_err(|error| match error {
                live::LinkError::Connection(cause) => {
                    std::io::Error::new(cause.kind(), format!("{address}: {cause}")).into()
                }
                refusal => refusal,
            })?;
        Ok(Self { target: link.target(), link: Some(link).into() })
    }

    /// The platform that the game runs on.
    #[getter]
    fn target(&self) -> String {
        self.target.name().to_string()
    }

    /// Every item that the game has loaded.
    fn items<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        Ok(loaded_items(py, &self.ask(py, live::Client::list)?)?)
    }

    /// A loaded item, as the game has it now.
    fn fetch(&self, py: Python<'_>, name: &str) -> Result<Item> {
        self.ask(py, |game| {
            let found = game.find(name)?;
            Ok(Item::of_game(game.fetch(found.id)?, found.type_name))
        })
    }

    /// Puts an item, or all items of a unit, in the game within one frame.
    fn send<'py>(&self, items: Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let py = items.py();
        let sent = if let Ok(item) = items.cast::<Item>() {
            let item = item.get().with_edits(py, self.target, false)?;
            self.ask(py, |game| game.send(&item))?
        } else {
            let unit = match items.cast::<UnitWriter>() {
                Ok(writer) => writer.get().to_bytes(py)?.into_bound(py).into_any(),
                Err(_) => items,
            };
            let bytes: PyBackedBytes = unit.extract().map_err(|_| {
                PyTypeError::new_err("send an `Item`, a `UnitWriter`, or a unit's bytes")
            })?;
            self.ask(py, |game| game.send_unit(&bytes))?
        };
        Ok(report(py, "Sent", (sent.replaced, sent.added))?)
    }

    /// Has the game go back to its files, and returns the number of items that had been sent.
    fn revert(&self, py: Python<'_>) -> Result<u32> {
        self.ask(py, live::Client::revert)
    }

    /// The chain of items by which the game keeps an item loaded.
    fn why<'py>(&self, py: Python<'py>, name: &str) -> Result<Vec<Bound<'py, PyAny>>> {
        let chain = self.ask(py, |game| game.find(name).and_then(|found| game.why(found.id)))?;
        Ok(loaded_items(py, &chain.items)?)
    }

    /// How full each of the game's pools is.
    fn pools<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        let pools = self.ask(py, live::Client::memory)?.pools.into_iter().map(|pool| {
            report(
                py,
                "Pool",
                (class_name(pool.class), pool.capacity, pool.used, pool.largest_hole),
            )
        });
        Ok(pools.collect::<PyResult<_>>()?)
    }

    /// Ends the connection, which frees one of the game's few places for clients.
    fn close(&self, py: Python<'_>) {
        py.detach(|| *self.link.lock().expect("no request panics") = None);
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: Bound<'_, PyTuple>) {
        self.close(py);
    }
}
