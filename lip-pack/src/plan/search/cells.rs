//! The cells in disc order, and the seeks that this order costs.

use super::set::{RegionSet, Weights};

pub(super) type CellId = u32;

/// The cell that no region reads. It closes the order into a ring, and stands for the disc's ends.
pub(super) const ENDS: CellId = 0;

/// A stretch of disc that one set of regions reads.
#[derive(Clone)]
pub(super) struct Cell<const W: usize> {
    pub(super) readers: RegionSet<W>,
    /// The weight of `readers`.
    pub(super) weight: f64,
    /// The groups with a copy here, in ascending order.
    pub(super) groups: Vec<u32>,
    /// Which cell of the previous layout this is.
    pub(super) origin: Option<u32>,
    /// The value of `Cells::clock` when the cell got its readers, or `u64::MAX` if the id is free.
    pub(super) listed_at: u64,
    /// Whether the cell's readers are being tried out, and so differ from those in
    /// `Cells::read_by`.
    pub(super) is_draft: bool,
    /// Set only while two covers are being compared.
    pub(super) is_marked: bool,
}

/// A cell in a region's list, with copies of the fields that a scan reads.
#[derive(Clone, Copy)]
pub(super) struct ListedCell<const W: usize> {
    pub(super) readers: RegionSet<W>,
    pub(super) weight: f32,
    pub(super) id: CellId,
}

/// All cells and their order. Invariant: `order` starts with `ENDS`, and `position` is its inverse.
#[derive(Clone)]
pub(super) struct Cells<const W: usize> {
    pub(super) weights: Weights,
    pub(super) order: Vec<CellId>,
    pub(super) position: Vec<u32>,
    /// The cells that each region reads, in ascending order of weight.
    pub(super) read_by: Vec<Vec<ListedCell<W>>>,
    /// A logical clock, which ticks whenever a cell is added or gets other readers.
    pub(super) clock: u64,
    cells: Vec<Cell<W>>,
    free: Vec<CellId>,
}

impl<const W: usize> std::ops::Index<CellId> for Cells<W> {
    type Output = Cell<W>;

    fn index(&self, id: CellId) -> &Cell<W> {
        &self.cells[id as usize]
    }
}

impl<const W: usize> std::ops::IndexMut<CellId> for Cells<W> {
    fn index_mut(&mut self, id: CellId) -> &mut Cell<W> {
        &mut self.cells[id as usize]
    }
}

impl<const W: usize> Cells<W> {
    pub(super) fn new(weights: &[f64]) -> Self {
        let mut cells = Self {
            weights: Weights::new(weights),
            order: Vec::new(),
            position: Vec::new(),
            read_by: vec![Vec::new(); weights.len()],
            clock: 0,
            cells: Vec::new(),
            free: Vec::new(),
        };
        cells.push(RegionSet::EMPTY, None);
        cells
    }

    /// The number of cells, not counting `ENDS`.
    pub(super) fn len(&self) -> usize {
        self.order.len() - 1
    }

    /// Makes a cell that is in no list yet, to be given to `insert` or `release`.
    pub(super) fn draft(&mut self, readers: RegionSet<W>, origin: Option<u32>) -> CellId {
        let weight = self.weights.of(readers);
        let cell = Cell {
            readers,
            weight,
            groups: Vec::new(),
            origin,
            listed_at: u64::MAX,
            is_draft: false,
            is_marked: false,
        };
        if let Some(id) = self.free.pop() {
            self[id] = cell;
            return id;
        }
        self.cells.push(cell);
        self.position.push(0);
        (self.cells.len() - 1) as CellId
    }

    pub(super) fn release(&mut self, id: CellId) {
        self[id].listed_at = u64::MAX;
        self.free.push(id);
    }

    pub(super) fn insert(&mut self, id: CellId, position: usize) {
        self.list(id);
        self.order.insert(position, id);
        self.renumber(position..self.order.len());
    }

    pub(super) fn push(&mut self, readers: RegionSet<W>, origin: Option<u32>) -> CellId {
        let id = self.draft(readers, origin);
        self.insert(id, self.order.len());
        id
    }

    pub(super) fn remove(&mut self, id: CellId) {
        self.unlist(id, self[id].readers);
        let position = self.position_of(id);
        self.order.remove(position);
        self.renumber(position..self.order.len());
        self.release(id);
    }

    pub(super) fn remove_if_empty(&mut self, id: CellId) {
        if self[id].groups.is_empty() {
            self.remove(id);
        }
    }

    /// Toggles the readers `toggled` as a trial. A second call undoes the first.
    pub(super) fn toggle_draft(&mut self, id: CellId, toggled: RegionSet<W>) {
        let cell = &mut self.cells[id as usize];
        cell.readers = cell.readers ^ toggled;
        cell.weight = self.weights.of(cell.readers);
        cell.is_draft = !cell.is_draft;
    }

    /// Makes the change of `toggle_draft` permanent.
    pub(super) fn commit_draft(&mut self, id: CellId, toggled: RegionSet<W>) {
        self.unlist(id, self[id].readers ^ toggled);
        self[id].is_draft = false;
        self.list(id);
    }

    fn list(&mut self, id: CellId) {
        self.clock += 1;
        self[id].listed_at = self.clock;
        let listed = ListedCell { readers: self[id].readers, weight: self[id].weight as f32, id };
        for region in listed.readers.iter() {
            let list = &mut self.read_by[region];
            list.insert(list.partition_point(|it| it.weight < listed.weight), listed);
        }
    }

    fn unlist(&mut self, id: CellId, readers: RegionSet<W>) {
        let weight = self.weights.of(readers) as f32;
        for region in readers.iter() {
            let list = &mut self.read_by[region];
            let from = list.partition_point(|it| it.weight < weight);
            let index = list[from..].iter().position(|it| it.id == id);
            list.remove(from + index.expect("a cell is listed for each of its readers"));
        }
    }

    pub(super) fn renumber(&mut self, positions: std::ops::Range<usize>) {
        for position in positions {
            self.position[self.order[position] as usize] = position as u32;
        }
    }

    pub(super) fn position_of(&self, id: CellId) -> usize {
        self.position[id as usize] as usize
    }

    /// The readers at a position. One past the last is the first again.
    pub(super) fn at(&self, position: usize) -> RegionSet<W> {
        self[self.order.get(position).copied().unwrap_or(ENDS)].readers
    }

    /// The cell that exactly these regions read.
    pub(super) fn find(&self, readers: RegionSet<W>) -> Option<CellId> {
        let (list, weight) =
            (&self.read_by[readers.iter().next()?], self.weights.of(readers) as f32);
        let from = list.partition_point(|it| it.weight < weight);
        let mut alike = list[from..].iter().take_while(|it| it.weight == weight);
        alike.find(|it| it.readers == readers).map(|it| it.id)
    }

    /// The seeks between two adjacent cells: half a seek for each region that starts or stops
    /// reading there.
    pub(super) fn distance(&self, a: RegionSet<W>, b: RegionSet<W>) -> f64 {
        self.weights.of(a ^ b) / 2.0
    }

    /// The seeks that `middle` adds between two neighbours.
    pub(super) fn detour(
        &self,
        before: RegionSet<W>,
        middle: RegionSet<W>,
        after: RegionSet<W>,
    ) -> f64 {
        self.weights.of((middle ^ before) & (middle ^ after))
    }

    pub(super) fn seeks(&self) -> f64 {
        (0..self.order.len()).map(|at| self.distance(self.at(at), self.at(at + 1))).sum()
    }
}
