//! Sorts the entries of a map by key, whatever order the source has them in.

use super::{
    Builder, Content, PendingValue, Sequence, TOO_LARGE, ValueSource,
    source::{Destination, LostData},
};
use crate::{
    ErrorKind, ItemId,
    limits::MAX_ITEM_SIZE,
    schema::{MemberNode, NodeId, Shape},
    value::{key::Key, number},
};
use alloc::{borrow::Cow, format, string::String, vec::Vec};

impl<'a> Builder<'a> {
    /// Sorts the `len` entries for the map of `pending` by key, and leaves out those that cannot be
    /// converted.
    pub(super) fn sort_entries(
        &mut self,
        pending: PendingValue<'a>,
        entry: NodeId,
        len: usize,
        mut sources: Sequence<'a>,
    ) -> Result<Vec<ValueSource<'a>>, ErrorKind> {
        let mut entries = Vec::new();
        // Keys that are copied for the sort take memory, unlike borrowed ones, so limit their total
        // size.
        let mut size = len.saturating_mul(self.schema[entry].layout(self.data.target).size);
        let copies_keys = !matches!(sources, Sequence::Values(..) | Sequence::Spliced(..));
        for _ in 0..len {
            if copies_keys && size > MAX_ITEM_SIZE {
                return Err(TOO_LARGE);
            }
            let source = sources.next();
            match self.entry_key(entry, source)? {
                Ok(key) => {
                    self.budget.spend(key.text_len())?;
                    size = size.saturating_add(key.text_len());
                    entries.push((key, source, self.json));
                }
                Err(why) => self.drop_entry(pending, why)?,
            }
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let mut kept = Vec::new();
        for same_key in entries.chunk_by(|a, b| a.0 == b.0) {
            kept.push(same_key[0].1);
            for (key, _, json) in &same_key[1..] {
                if self.redirects.is_none() {
                    self.json = *json;
                    return Err(ErrorKind::mismatch("each key once", format!("{key} twice")));
                }
                self.drop_entry(pending, format!("two keys become {key}"))?;
            }
        }
        Ok(kept)
    }

    fn drop_entry(&mut self, pending: PendingValue<'a>, mut why: String) -> Result<(), ErrorKind> {
        if self.losses.is_some() {
            why.push_str(", so the entry is dropped");
        }
        self.record_loss(pending.place, (None, why))
    }

    /// The key of the `entry` that `source` gives, or why the entry cannot be converted. A key must
    /// convert exactly, because a changed key would mean something else.
    fn entry_key(
        &mut self,
        entry: NodeId,
        source: ValueSource<'a>,
    ) -> Result<Result<Key<'a>, String>, ErrorKind> {
        let [key, value] = self.schema[entry].shape.struct_members() else {
            unreachable!("an entry has a key and a value")
        };
        let (mut lost, destination) =
            (Vec::new(), Destination { ty: entry, member: None, place: None });
        let found = self.resolve_source(destination, source, &mut lost).and_then(|content| {
            let Content::Members(_, mut sources) = content else { unreachable!("it is a struct") };
            // Losing a member other than the key and the value does not drop the entry. That loss
            // is reported when the entry is written.
            lost.retain(|(member, _)| member.is_none());
            let key = self.key(key.ty, Some(key), sources.next(), &mut lost)?;
            Ok(self.why_unconvertible(value.ty, sources.next())?.map_or(Ok(key), Err))
        });
        lost.pop().map_or(found, |(_, why)| Ok(Err(why)))
    }

    /// Converts `source` to a key of the type `ty`. The recursion is bounded, because keys nest no
    /// deeper than types do.
    fn key(
        &mut self,
        ty: NodeId,
        member: Option<&'a MemberNode>,
        source: ValueSource<'a>,
        lost: &mut Vec<LostData>,
    ) -> Result<Key<'a>, ErrorKind> {
        self.budget.spend(1)?;
        let content = self.resolve_source(Destination { ty, member, place: None }, source, lost)?;
        Ok(match (content, &self.schema[ty].shape) {
            (Content::Bits(bits), &(Shape::Scalar(scalar) | Shape::NonZero(scalar))) => {
                Key::Integer(number::integer(scalar, bits))
            }
            (Content::Text(Cow::Borrowed(text)), _) => Key::Text(text.as_bytes().into()),
            (Content::Text(Cow::Owned(text)), _) => Key::Text(text.into_bytes().into()),
            (Content::Item(id, _), _) => Key::Item(id),
            (Content::Members(Some(variant), _), _) => Key::Integer(variant.tag),
            (Content::Members(None, mut sources), shape) => {
                let members = shape.struct_members().iter();
                let parts = members.map(|it| self.key(it.ty, Some(it), sources.next(), lost));
                Key::Parts(parts.collect::<Result<_, _>>()?)
            }
            #[cfg(feature = "json")]
            (Content::Elements(_, Sequence::Bytes(bytes)), _) => {
                Key::Parts(bytes.into_iter().map(|byte| Key::Integer(byte.into())).collect())
            }
            (Content::Elements(_, mut sources), &Shape::FixedArray { element, len }) => {
                let parts = (0..len).map(|_| self.key(element, None, sources.next(), lost));
                Key::Parts(parts.collect::<Result<_, _>>()?)
            }
            (_, Shape::Scalar(_)) => Key::Integer(0),
            (_, Shape::Str) => Key::Text(Cow::default()),
            _ => Key::Item(ItemId::NULL),
        })
    }
}
