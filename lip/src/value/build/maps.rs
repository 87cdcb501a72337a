//! Puts the entries of a map in the order of their keys, however they come.

use super::{Builder, Content, Job, Sequence, Source};
use crate::{
    ErrorKind, ItemId,
    schema::{NodeId, Shape},
    value::{data::Place, number, parts::Key},
};
use alloc::{borrow::Cow, format, string::String, vec::Vec};

impl<'a> Builder<'a> {
    /// The `len` entries of the map of `job`, in the order of their keys.
    pub(super) fn sort_entries(
        &mut self,
        job: Job<'a>,
        entry: NodeId,
        len: usize,
        mut sources: Sequence<'a>,
    ) -> Result<Sequence<'a>, ErrorKind> {
        let mut entries = Vec::new();
        for _ in 0..len {
            let source = sources.next();
            let key = self.key(job, entry, source)?;
            self.budget.spend(key.text_len())?;
            entries.push((key, source, self.json));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some([_, (key, _, json)]) = entries.array_windows().find(|[a, b]| a.0 == b.0) {
            self.json = *json;
            let key = match key {
                Key::Integer(number) => format!("{number} twice"),
                Key::Text(text) => format!("{:?} twice", String::from_utf8_lossy(text)),
                Key::Item(id) => format!("{id} twice"),
            };
            return Err(ErrorKind::mismatch("each key once", key));
        }
        Ok(entries.into_iter().map(|entry| entry.1).collect())
    }

    /// The key that `source` gives to an `entry` of the map of `job`.
    fn key(
        &mut self,
        job: Job<'a>,
        entry: NodeId,
        source: Source<'a>,
    ) -> Result<Key<'a>, ErrorKind> {
        let member = self.schema[entry].shape.members().next().expect("an entry has a key");
        // The entry is read again when it is written, which sets right what is noted here.
        let job = |ty, member| Job { place: Place::new(ty, job.place.at()), member, ..job };
        let source = match self.settle(job(entry, None), source, &mut Vec::new())? {
            Content::Members(_, mut sources) => sources.next(),
            _ => Source::Default,
        };
        let content = self.settle(job(member.ty, Some(member)), source, &mut Vec::new())?;
        Ok(match (content, &self.schema[member.ty].shape) {
            (Content::Bits(bits), &Shape::Scalar(scalar)) => {
                Key::Integer(number::integer(scalar, bits))
            }
            (Content::Text(Cow::Borrowed(text)), _) => Key::Text(text.as_bytes().into()),
            (Content::Text(Cow::Owned(text)), _) => Key::Text(text.into_bytes().into()),
            (Content::Item(id), _) => Key::Item(id),
            (_, Shape::Scalar(_)) => Key::Integer(0),
            (_, Shape::Str) => Key::Text(Cow::default()),
            _ => Key::Item(ItemId::NULL),
        })
    }
}
