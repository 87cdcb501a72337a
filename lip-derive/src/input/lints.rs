//! Finds the lints that a definition is exempt from. Generated code repeats its names, types and
//! expressions, and so needs the same exemptions.

use syn::{
    Attribute, DeriveInput, Meta, Path, Token, parse_quote, punctuated::Punctuated, visit::Visit,
};

struct Allowed(Vec<Path>);

impl Allowed {
    fn add(&mut self, lint: &Path) {
        let names = |path: &Path| path.segments.iter().map(|it| it.ident.to_string()).collect();
        let name: Vec<_> = names(lint);
        if self.0.iter().all(|known| names(known) != name) {
            self.0.push(lint.clone());
        }
    }
}

impl Visit<'_> for Allowed {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        let path = attribute.path();
        if path.is_ident("deprecated") {
            self.add(&parse_quote!(deprecated));
        } else if path.is_ident("allow") || path.is_ident("expect") {
            // rustc reports a malformed list.
            let list = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            for entry in list.into_iter().flatten() {
                if let Meta::Path(lint) = entry {
                    self.add(&lint);
                }
            }
        }
    }
}

/// The lints that the definition allows. Generated code may allow only these, because allowing any
/// other would be an error in a crate that forbids it.
pub(super) fn allowed(input: &DeriveInput) -> Vec<Path> {
    let mut allowed = Allowed(Vec::new());
    allowed.visit_derive_input(input);
    allowed.0
}

/// As [`allowed`], for an item with these attributes.
pub(crate) fn allowed_by(attributes: &[Attribute]) -> Vec<Path> {
    let mut allowed = Allowed(Vec::new());
    attributes.iter().for_each(|attribute| allowed.visit_attribute(attribute));
    allowed.0
}
