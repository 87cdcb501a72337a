//! What the tests across crates need to be in a library, and the examples of the manual.

pub mod engine;
pub mod forms;

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

pages! {
    architecture archives assets authoring builds codec cooking demo devices exporting format http importers layout live migration octrees performance platforms regions safety scheduler storage streaming tools types uploading viewer
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
