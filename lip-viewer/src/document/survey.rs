//! The survey, which reads the whole document in the background to find all references and all
//! damage.

use super::{Catalog, Damage, Edits, Key, Snapshot, is_wrong_schema};
use crate::{
    Failure,
    jobs::{Derived, Jobs, Progress, Shared, discard, lower_thread_priority},
    source::Source,
};
use lip::ErrorKind;
use lip_tools::{Build, DanglingEdge, Graph, Reference};
use self_cell::self_cell;
use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
};

/// What the survey has found so far.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Findings {
    pub(crate) links: Option<Shared<Links>>,
    pub(crate) damage: Shared<Damage>,
}

/// The jobs of the survey. It first reads each item for its references, and then verifies every
/// copy.
#[derive(Default)]
pub(crate) struct Survey {
    /// A game is surveyed only on request.
    request: Option<SurveyInput>,
    scan: Derived<SurveyInput, Shared<ItemScan>>,
    links: Derived<(Shared<ItemScan>, Shared<Edits>), Shared<Links>>,
    copies: Derived<Shared<ItemScan>, Shared<Damage>>,
    pub(crate) findings: Findings,
}

type SurveyInput = (Shared<dyn Source>, Shared<Catalog>);

/// The result of reading every item once.
struct ItemScan {
    graph: BuildGraph,
    unreadable: Shared<Damage>,
    without_schema: usize,
    is_game: bool,
}

self_cell!(
    struct BuildGraph {
        owner: Shared<Build>,
        #[covariant]
        dependent: Graph,
    }
);

type GraphIfEdited<'a> = Option<Graph<'a>>;

self_cell!(
    struct EditedGraph {
        owner: Shared<ItemScan>,
        #[covariant]
        dependent: GraphIfEdited,
    }
);

/// The graph of all references, with the edits applied.
pub(crate) struct Links {
    graph: EditedGraph,
    /// The items that have a dangling reference. `dangling_count` counts the references.
    pub(crate) with_dangling: HashSet<Key>,
    pub(crate) dangling_count: usize,
}

impl Survey {
    pub(super) fn start(&mut self, snapshot: &Snapshot) {
        *self = Self::default();
        self.request = Some((snapshot.source.clone(), snapshot.catalog.clone()));
    }

    pub(crate) fn is_started(&self) -> bool {
        self.request.is_some()
    }

    pub(crate) fn error(&self) -> Option<&Failure> {
        self.scan.error().or(self.links.error()).or(self.copies.error())
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.copies.is_current()
    }

    pub(super) fn update(&mut self, jobs: &Jobs, edits: &Shared<Edits>) {
        let Some(request) = self.request.clone() else { return };
        self.scan.update(jobs, "Reading the references", request, ItemScan::of);
        let Some(scan) = self.scan.value() else { return };
        self.links.update(jobs, "Linking", (scan.clone(), edits.clone()), Links::of);
        self.copies.update(jobs, "Checking every copy", scan.clone(), |scan, progress| {
            let mut damage = Damage::clone(&scan.unreadable);
            damage.add_copies(scan.graph.borrow_owner(), progress)?;
            Ok(damage.into())
        });
        let findings = Findings {
            links: self.links.value().cloned(),
            damage: self.copies.value().unwrap_or(&scan.unreadable).clone(),
        };
        if findings != self.findings {
            discard(std::mem::replace(&mut self.findings, findings));
        }
    }
}

impl ItemScan {
    fn of((source, catalog): &SurveyInput, progress: &Progress) -> Result<Shared<Self>, Failure> {
        let found = Mutex::new((Damage::default(), 0));
        let on_item = |item: lip_tools::BuildItem<'_>, read: Result<(), lip::Error>| {
            if let Err(error) = read {
                let (damage, without_schema) =
                    &mut *found.lock().unwrap_or_else(PoisonError::into_inner);
                if matches!(error.kind(), ErrorKind::NoSchema) || is_wrong_schema(&error) {
                    *without_schema += 1;
                } else {
                    damage.add_lost(Key::of_item(item), &error);
                }
            }
            progress.check()
        };
        let pool =
            rayon::ThreadPoolBuilder::new().start_handler(|_| lower_thread_priority()).build()?;
        let graph = BuildGraph::try_new(source.build(catalog, progress)?, |build| {
            pool.install(|| build.graph_with(&|share| progress.set(share), on_item))
        })?;
        let (unreadable, without_schema) = found.into_inner()?;
        let is_game = source.files().is_none();
        Ok(Self { graph, unreadable: unreadable.into(), without_schema, is_game }.into())
    }
}

impl Links {
    fn of(
        (scan, edits): &(Shared<ItemScan>, Shared<Edits>),
        _: &Progress,
    ) -> Result<Shared<Self>, Failure> {
        let graph = EditedGraph::new(scan.clone(), |scan| {
            let values = edits.iter().map(|(key, edited)| (key.id, key.language, &edited.value));
            (!edits.is_empty()).then(|| scan.graph.borrow_dependent().with_edits(values))
        });
        let mut links = Self { graph, with_dangling: HashSet::new(), dangling_count: 0 };
        let keys: Vec<_> = links.dangling().map(|end| Key::of_item(end.item)).collect();
        links.dangling_count = keys.len();
        links.with_dangling = keys.into_iter().collect();
        Ok(links.into())
    }

    pub(crate) fn graph(&self) -> &Graph<'_> {
        let unedited = self.graph.borrow_owner().graph.borrow_dependent();
        self.graph.borrow_dependent().as_ref().unwrap_or(unedited)
    }

    pub(crate) fn build(&self) -> &Shared<Build> {
        self.graph.borrow_owner().graph.borrow_owner()
    }

    /// The dangling references. In a running game only a `Ref` counts, since other references need
    /// not be loaded.
    pub(crate) fn dangling(&self) -> impl Iterator<Item = DanglingEdge<'_>> {
        let is_game = self.graph.borrow_owner().is_game;
        self.graph()
            .dangling_edges()
            .filter(move |end| !is_game || end.reference == Reference::Hard)
    }

    /// How many items are stripped and have no schema file, so that their references are unknown.
    pub(crate) fn without_schema(&self) -> usize {
        self.graph.borrow_owner().without_schema
    }
}
