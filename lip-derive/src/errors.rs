//! Collects diagnostics, so that users see all their mistakes at once.

use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub(crate) struct Errors(Option<syn::Error>);

impl Errors {
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.record(Err(syn::Error::new_spanned(tokens, message)));
    }

    pub(crate) fn record(&mut self, result: syn::Result<()>) {
        match (&mut self.0, result) {
            (Some(all), Err(error)) => all.combine(error),
            (None, Err(error)) => self.0 = Some(error),
            (_, Ok(())) => {}
        }
    }

    pub(crate) fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
