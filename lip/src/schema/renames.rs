//! Finds which type of a schema an older type has become.
//!
//! The id of a generic type is a hash over its arguments and cannot be taken apart, so these
//! functions compare names. The *words* of a name are the game's own types in it: `Curve` and `Key`
//! in `Curve<Array<Key>, 4>`.

use super::{Node, NodeId, Scalar, Schema, Shape};
use crate::TypeHash;
use alloc::vec::Vec;

const BUILT_IN: [&str; 14] = [
    "Array",
    "Block",
    "Map",
    "NonZero",
    "Opt",
    "Padding",
    "Poly",
    "Ptr",
    "Ref",
    "Runtime",
    "SoftRef",
    "Str",
    "Weak",
    "WeakArray",
];

/// The types and constants in a name, in order. A trait is left out, because its implementors are
/// matched instead.
fn tokens(name: &str) -> impl Iterator<Item = &str> {
    let tokens = name.split(['<', '>', ',', ';', '[', ']']).map(str::trim);
    tokens.filter(|token| !token.is_empty() && !token.starts_with("dyn "))
}

fn words(name: &str) -> Vec<&str> {
    let is_built_in = |token: &str| {
        BUILT_IN.contains(&token)
            || Scalar::ALL.iter().any(|scalar| scalar.name() == token)
            || token.parse::<i128>().is_ok()
    };
    tokens(name).filter(|token| !is_built_in(token)).collect()
}

/// The name without its arguments.
fn base(name: &str) -> &str {
    name.split_once('<').map_or(name, |(base, _)| base)
}

/// The name of the item type that a reference of this type names.
fn referent(reference: &Node) -> &str {
    let inside = reference.name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
    inside.unwrap_or(&reference.name)
}

/// Whether `few` is a subsequence of `many`, with `matches` as the comparison.
fn is_subsequence(few: &[&str], many: &[&str], matches: impl Fn(&str, &str) -> bool) -> bool {
    let mut rest = many.iter();
    few.iter().all(|one| rest.any(|other| matches(one, other)))
}

impl Node {
    /// The type's name without its arguments.
    pub(crate) fn base_name(&self) -> &str {
        base(&self.name)
    }

    /// Whether one of the type's aliases equals `old`, including any arguments. Spaces are ignored.
    pub(crate) fn was_called(&self, old: &str) -> bool {
        let letters = |name| str::chars(name).filter(|c| !c.is_whitespace());
        self.aliases.iter().any(|alias| letters(alias).eq(letters(old)))
    }
}

impl Schema {
    /// Whether the word `new` is `old`, or a type of this schema that has `old` as an alias.
    fn is_same_word(&self, old: &str, new: &str) -> bool {
        old == new || self.nodes.iter().any(|it| it.was_called(old) && it.base_name() == new)
    }

    /// Whether two names differ only by aliases.
    fn is_renamed(&self, old: &str, new: &str) -> bool {
        tokens(old).count() == tokens(new).count()
            && tokens(old).zip(tokens(new)).all(|(old, new)| self.is_same_word(old, new))
    }

    /// Whether `new` is the same generic type as `old`, with more or fewer arguments, or other
    /// built-in ones. Replacing one of the game's types by another as an argument makes a different
    /// type.
    fn has_other_arguments(&self, old: &str, new: &str) -> bool {
        let (old_words, new_words) = (words(old), words(new));
        self.is_same_word(base(old), base(new))
            && (is_subsequence(&old_words, &new_words, |old, new| self.is_same_word(old, new))
                || is_subsequence(&new_words, &old_words, |new, old| self.is_same_word(old, new)))
    }

    /// The root that the item type or implementor called `old` has become, among the roots for
    /// which `accepts` is true. Returns `None` if several fit equally well.
    pub(crate) fn successor(
        &self,
        id: TypeHash,
        old: &str,
        accepts: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        let roots = || self.roots.iter().map(|root| root.0).filter(|&root| accepts(root));
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut found = roots().filter(|&root| fits(&self[root].name));
            found.next().filter(|_| found.next().is_none())
        };
        (self.root(id).filter(|&root| accepts(root)))
            .or_else(|| {
                roots().find(|&root| self[root].was_called(old) && !self[root].name.contains('<'))
            })
            .or_else(|| only(&|new| self.is_renamed(old, new)))
            .or_else(|| {
                only(&|new| self.root_named(new).is_some_and(|it| self[it].was_called(old)))
            })
            .or_else(|| only(&|new| self.has_other_arguments(old, new)))
    }

    /// Whether a reference of the type `new` refers to the successor of the item type that `old`
    /// referred to. The old item type may still exist beside the new one.
    pub(crate) fn reference_follows(&self, old: &Node, new: &Node) -> bool {
        let (Shape::Ref(id) | Shape::SoftRef(id)) = new.shape else { return false };
        let (old, new) = (referent(old), referent(new));
        self.root(id).is_some_and(|root| self[root].was_called(old))
            || self.has_other_arguments(old, new)
    }

    /// Whether a saved value of the type `old` may be migrated to `new`. The first words of their
    /// names decide, so that a list of enemies is not taken for a list of weapons.
    pub(crate) fn is_successor_of_value(&self, old: &Node, new: &Node) -> bool {
        new.was_called(&old.name)
            || match (words(&old.name).first(), words(&new.name).first()) {
                (Some(old), Some(new)) => self.is_same_word(old, new),
                (old, new) => old == new,
            }
    }
}
