//! Picks, from how a member's type is spelt, the advice to show if the type does not implement
//! `Lip`.

use syn::{
    PathSegment, Type,
    visit::{self, Visit},
};

#[derive(Default)]
struct AdviceFinder {
    /// The advice for a standard library type, which is nearly always the cause.
    standard: Option<&'static str>,
    /// The advice for a LIP type whose argument needs a stricter bound than `Lip`.
    demanding: Option<&'static str>,
}

impl<'ast> Visit<'ast> for AdviceFinder {
    fn visit_path_segment(&mut self, segment: &'ast PathSegment) {
        let Self { standard, demanding } = self;
        let (slot, advice) = match &*segment.ident.to_string() {
            "Runtime" | "PhantomData" => return,
            "Vec" | "VecDeque" | "LinkedList" => (standard, "UseArray"),
            "String" | "PathBuf" | "CString" | "OsString" => (standard, "UseStr"),
            "Box" => (standard, "UsePtr"),
            "Option" => (standard, "UseOpt"),
            "HashMap" | "BTreeMap" | "HashSet" | "BTreeSet" => (standard, "UseMap"),
            "Arc" | "Rc" => (standard, "UseWeak"),
            "Cell" | "RefCell" | "OnceCell" | "OnceLock" | "Mutex" | "RwLock" => {
                (standard, "UseRuntime")
            }
            "usize" | "isize" => (standard, "UseFixedWidth"),
            "u128" | "i128" => (standard, "UseTwoWords"),
            "Duration" | "Instant" | "SystemTime" => (standard, "UseTicks"),
            "Range" | "RangeInclusive" => (standard, "UseTwoEnds"),
            "Ref" | "SoftRef" => (demanding, "UseItem"),
            "Map" => (demanding, "UseMapKey"),
            "Poly" => (demanding, "UsePolyTrait"),
            _ => return visit::visit_path_segment(self, segment),
        };
        slot.get_or_insert(advice);
        visit::visit_path_segment(self, segment);
    }

    fn visit_expr(&mut self, _: &'ast syn::Expr) {}
}

/// The trait in `lip::__private::refused` whose message suits `ty`.
pub(crate) fn advice(ty: &Type) -> Option<&'static str> {
    let mut finder = AdviceFinder::default();
    finder.visit_type(ty);
    finder.standard.or(finder.demanding)
}
