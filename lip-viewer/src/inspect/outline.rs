//! Which rows of the tree are open. Finding a row costs the same in an array of any length.

use super::{
    Address,
    member_row::{child_at, child_count},
};
use lip::value::Value;
use std::{
    collections::{BTreeSet, VecDeque},
    ops::Range,
};

/// When an item is first shown, rows are opened only while there are at most this many.
const FIRST_ROWS: usize = 24;

/// The addresses of the open rows, which sort in the order of the tree. The root is always open.
#[derive(Clone, Default)]
pub(crate) struct Outline(BTreeSet<Address>);

/// Siblings that follow each other with no other row between them.
struct SiblingRun<'o> {
    parent: &'o [usize],
    parts: Range<usize>,
    first_row: usize,
}

/// The rows of one value under one outline.
pub(crate) struct Rows<'o> {
    runs: Vec<SiblingRun<'o>>,
    len: usize,
}

impl Outline {
    /// The initial outline, which opens rows from the top down while they fit a small window. A
    /// vector stays closed, since its own row shows all its numbers.
    pub(crate) fn first(root: Value<'_>) -> Self {
        let (mut outline, mut rows) = (Self::default(), child_count(root));
        let mut open = VecDeque::from([(Address::new(), root)]);
        while let Some((parent, value)) = open.pop_front().filter(|_| rows < FIRST_ROWS) {
            for (index, (_, value)) in (0..).map_while(|index| child_at(value, index)).enumerate() {
                let count = child_count(value);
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
        // A stack of the open ancestors of the current row, each with the children that have no row
        // yet.
        let mut stack: Vec<(&[usize], _, _)> = vec![(&[], root, 0..child_count(root))];
        for address in &self.0 {
            while let Some((parent, _, rest)) = stack.pop_if(|it| !address.starts_with(it.0)) {
                rows.push(parent, rest);
            }
            if let Some((parent, value, rest)) = stack.last_mut()
                && let [index] = address[parent.len()..]
                && let Some((_, value)) = child_at(*value, index)
            {
                rows.push(parent, rest.start..index + 1);
                rest.start = index + 1;
                stack.push((address, value, 0..child_count(value)));
            }
        }
        stack.into_iter().rev().for_each(|(parent, _, rest)| rows.push(parent, rest));
        rows
    }
}

impl<'o> Rows<'o> {
    fn push(&mut self, parent: &'o [usize], parts: Range<usize>) {
        if !parts.is_empty() {
            let first_row = self.len;
            self.len += parts.len();
            self.runs.push(SiblingRun { parent, parts, first_row });
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn address(&self, row: usize) -> Address {
        let before = &self.runs[..self.runs.partition_point(|run| run.first_row <= row)];
        let address =
            |run: &SiblingRun<'_>| [run.parent, &[run.parts.start + row - run.first_row]].concat();
        before.last().map(address).unwrap_or_default()
    }

    /// The row of `address`, or 0 if it is not shown.
    pub(crate) fn row_of(&self, address: &[usize]) -> usize {
        let Some((index, parent)) = address.split_last() else { return 0 };
        let run = self.runs.iter().find(|run| run.parent == parent && run.parts.contains(index));
        run.map_or(0, |run| run.first_row + index - run.parts.start)
    }
}
