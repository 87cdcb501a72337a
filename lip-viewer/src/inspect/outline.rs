//! Which rows of the tree are open. Finding a row costs the same in an array of any length.

use super::{
    Address,
    spot::{part, part_count},
};
use lip::value::Value;
use std::{
    collections::{BTreeSet, VecDeque},
    ops::Range,
};

/// How many rows an item may start with.
const FIRST_ROWS: usize = 24;

/// The addresses of the open rows, whose order is that of the tree. The root is always open.
#[derive(Clone, Default)]
pub(crate) struct Outline(BTreeSet<Address>);

/// Siblings that follow each other with no other row between them.
struct Run<'o> {
    parent: &'o [usize],
    parts: Range<usize>,
    first_row: usize,
}

/// The rows of one value under one outline.
pub(crate) struct Rows<'o> {
    runs: Vec<Run<'o>>,
    len: usize,
}

impl Outline {
    /// Opens rows from the top down while all fit a small window. A vector's own row says it all.
    pub(crate) fn first(root: Value<'_>) -> Self {
        let (mut outline, mut rows) = (Self::default(), part_count(root));
        let mut open = VecDeque::from([(Address::new(), root)]);
        while let Some((parent, value)) = open.pop_front().filter(|_| rows < FIRST_ROWS) {
            for (index, (_, value)) in (0..).map_while(|index| part(value, index)).enumerate() {
                let count = part_count(value);
                if count > 0 && rows + count <= FIRST_ROWS && !value.innermost().ty().is_uniform() {
                    let address = [&parent[..], &[index]].concat();
                    rows += count;
                    outline.0.insert(address.clone());
                    open.push_back((address, value));
                }
            }
        }
        outline
    }

    pub(crate) fn is_open(&self, address: &[usize]) -> bool {
        address.is_empty() || self.0.contains(address)
    }

    pub(crate) fn toggle(&mut self, address: &[usize]) {
        if !address.is_empty() && !self.0.remove(address) {
            self.0.insert(address.into());
        }
    }

    /// Opens every row above `address`.
    pub(crate) fn reveal(&mut self, address: &[usize]) {
        self.0.extend((1..address.len()).map(|depth| address[..depth].to_vec()));
    }

    pub(crate) fn rows(&self, root: Value<'_>) -> Rows<'_> {
        let mut rows = Rows { runs: Vec::new(), len: 1 };
        // Each open row on the way to the present one, with its parts that have no row yet.
        let mut way: Vec<(&[usize], _, _)> = vec![(&[], root, 0..part_count(root))];
        for address in &self.0 {
            while let Some((parent, _, rest)) = way.pop_if(|it| !address.starts_with(it.0)) {
                rows.push(parent, rest);
            }
            if let Some((parent, value, rest)) = way.last_mut()
                && let [index] = address[parent.len()..]
                && let Some((_, value)) = part(*value, index)
            {
                rows.push(parent, rest.start..index + 1);
                rest.start = index + 1;
                way.push((address, value, 0..part_count(value)));
            }
        }
        way.into_iter().rev().for_each(|(parent, _, rest)| rows.push(parent, rest));
        rows
    }
}

impl<'o> Rows<'o> {
    fn push(&mut self, parent: &'o [usize], parts: Range<usize>) {
        if !parts.is_empty() {
            let first_row = self.len;
            self.len += parts.len();
            self.runs.push(Run { parent, parts, first_row });
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn address(&self, row: usize) -> Address {
        let before = &self.runs[..self.runs.partition_point(|run| run.first_row <= row)];
        let address =
            |run: &Run<'_>| [run.parent, &[run.parts.start + row - run.first_row]].concat();
        before.last().map(address).unwrap_or_default()
    }

    /// The row of `address`, or the first one if it has none.
    pub(crate) fn row_of(&self, address: &[usize]) -> usize {
        let Some((index, parent)) = address.split_last() else { return 0 };
        let run = self.runs.iter().find(|run| run.parent == parent && run.parts.contains(index));
        run.map_or(0, |run| run.first_row + index - run.parts.start)
    }
}
