//! Checks a build against the game's types and budgets.

use crate::{
    Build, BuildItem, Graph, Progress, Source, graph::FoundReferences, limits::MAX_LISTED,
    verify::two_versions_of,
};
use lip::{
    Error, MemoryClass, TypeHash,
    schema::{Schema, VersionHash},
    value::UnitItem,
};
use lip_pack::{
    __private::{TwoVersions, two_versions},
    Dangling, Regions,
};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt,
    path::PathBuf,
    sync::Arc,
};

/// A check for what would go wrong in the game, meant for a team's CI.
///
/// It checks only what the player gets, so a fault that a patch has mended is not reported.
///
/// ```standalone_crate
/// use lip::schema::Schema;
/// use lip_tools::{Build, Check, FindingKind};
///
/// # use lip::{Lip, Ref, Target, UnitWriter};
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Material { roughness: f32 }
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Mesh { material: Ref<Material> }
/// # let folder = tempfile::tempdir()?;
/// # let castle = folder.path().join("castle.lip");
/// # let mut unit = UnitWriter::new(Target::HOST);
/// # let material = unit.add("stone", &Material { roughness: 0.5 })?;
/// # unit.add("tower", &Mesh { material })?;
/// # unit.save(&castle)?;
/// let build = Build::open(&castle)?;
/// let check = Check::new().schema(Schema::of_registry()?);
/// assert!(check.clone().budget(1 << 20).run(&build)?.is_empty());
///
/// let findings = check.budget(1).run(&build)?;
/// assert_eq!(findings[0].kind, FindingKind::OverBudget);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Check<'a> {
    schema: Option<Arc<Schema>>,
    /// Each budget in bytes, with its memory class, or `None` for all classes together.
    budgets: Vec<(Option<MemoryClass>, u64)>,
    regions: Option<&'a Regions>,
    progress: Progress<'a>,
}

/// What a [`Check`] looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// An item or a file is damaged or missing, or has no schema to check it with.
    Unreadable,
    /// A type differs from the game's, or the game lacks it.
    Outdated,
    /// Units disagree on a type's version, on their target, or on an item.
    Mixed,
    /// A reference leads to nothing in the build.
    Dangling,
    /// A number is outside the `range` of its member. Each item is reported at most once.
    OutOfRange,
    /// A region needs more memory than its budget.
    OverBudget,
}

/// All faults of one kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of fault.
    pub kind: FindingKind,
    /// The number of faults of this kind.
    pub count: usize,
    /// The messages of the first [`MAX_LISTED`] faults.
    pub messages: Vec<String>,
}

#[derive(Default)]
struct Findings(BTreeMap<FindingKind, Finding>);

impl Findings {
    fn add_all(
        &mut self,
        kind: FindingKind,
        count: usize,
        messages: impl IntoIterator<Item: fmt::Display>,
    ) {
        let finding =
            self.0.entry(kind).or_insert(Finding { kind, count: 0, messages: Vec::new() });
        let room = MAX_LISTED - finding.messages.len();
        finding.messages.extend(messages.into_iter().take(room).map(|it| it.to_string()));
        finding.count += count;
    }

    fn add(&mut self, kind: FindingKind, message: impl fmt::Display) {
        self.add_all(kind, 1, [message]);
    }
}

/// Checks one run of items on one thread, and collects the results.
#[derive(Default)]
struct ItemChecker {
    references: FoundReferences,
    findings: Findings,
    dangling: Dangling,
    /// The schema of the last item, and whether any of its members has a range.
    last_schema: Option<(Arc<Schema>, bool)>,
}

impl<'a> Check<'a> {
    /// A check with no schema and no budget.
    pub fn new() -> Self {
        Self { schema: None, budgets: Vec::new(), regions: None, progress: &|_| () }
    }

    /// Checks the build's types against the game's `schema`, and its numbers against the ranges in
    /// that schema.
    pub fn schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: Some(schema.into()), ..self }
    }

    /// Sets the most memory that each [region](Graph) may need, in any language.
    pub fn budget(mut self, bytes: u64) -> Self {
        self.budgets.push((None, bytes));
        self
    }

    /// Sets the most memory of one `class` that each region may need.
    pub fn class_budget(mut self, class: MemoryClass, bytes: u64) -> Self {
        self.budgets.push((Some(class), bytes));
        self
    }

    /// Uses `regions` instead of the build's load lists.
    pub fn regions(self, regions: &'a Regions) -> Self {
        Self { regions: Some(regions), ..self }
    }

    /// Sets a callback that gets the share of the items that has been read.
    pub fn on_progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// Runs the check, which reads every item of `build` on all cores. The result is empty if the
    /// build has no fault.
    ///
    /// # Errors
    /// If no item has the name of a region's root.
    pub fn run(&self, build: &Build) -> Result<Vec<Finding>, Error> {
        let mut findings = Findings::default();
        for source in build.sources() {
            let errors = source.damage().iter().map(|it| &it.error).chain(&source.absent_languages);
            errors.for_each(|error| findings.add(FindingKind::Unreadable, error));
        }
        let units = build.sources().flat_map(|source| &source.contents().units);
        let units: HashSet<_> = units.map(|unit| &unit.name).collect();
        for source in build.sources() {
            for name in source.absent_in_folder.iter().filter(|name| !units.contains(name)) {
                let path = source.entry_path(name);
                findings.add(
                    FindingKind::Unreadable,
                    format_args!("{}: this language file is missing", path.display()),
                );
            }
        }
        self.check_types(build, &mut findings);
        check_agreement(build, &mut findings);

        let graph = Graph::without_edges(build);
        let visit = |run: &mut ItemChecker, item: BuildItem<'_>, read| {
            run.check(&graph, item, read);
            Ok::<_, Error>(())
        };
        let (mut edges, mut dangling) = (Vec::new(), Dangling::default());
        for run in build.visit_items(self.schema.as_ref(), self.progress, visit)? {
            edges.push(run.references);
            dangling.append(run.dangling);
            run.findings
                .0
                .into_values()
                .for_each(|it| findings.add_all(it.kind, it.count, it.messages));
        }
        dangling.find_names(&build.layers(), &[]);
        findings.add_all(FindingKind::Dangling, dangling.count, &dangling.first);

        if !self.budgets.is_empty() || self.regions.is_some() {
            let mut graph = graph.with_edges(edges);
            if let Some(regions) = self.regions {
                graph = graph.with_regions(regions)?;
            }
            self.check_budgets(build, &graph, &mut findings);
        }
        Ok(findings.0.into_values().filter(|finding| finding.count > 0).collect())
    }

    fn check_types(&self, build: &Build, findings: &mut Findings) {
        let used = used_types(build);
        let name = |ty: TypeHash| {
            let name = build.type_name(ty).or(self.schema.as_ref().and_then(|it| it.type_name(ty)));
            name.map_or_else(|| ty.to_string(), String::from)
        };
        let numbered = used.iter().enumerate().map(|(number, it)| (number, it.ty, it.version));
        for TwoVersions { ty, units } in two_versions(numbered) {
            let [first, second] = units.map(|number| used[number].path());
            findings.add(FindingKind::Mixed, two_versions_of(&name(ty), [&first, &second]));
        }
        let Some(schema) = &self.schema else { return };
        let mut outdated = BTreeMap::<_, Vec<_>>::new();
        for it in used.iter().filter(|it| schema.version(it.ty) != Some(it.version)) {
            outdated.entry((it.ty, it.version.get())).or_default().push(it);
        }
        for ((ty, _), units) in outdated {
            let mut message = format!("{}: `{}` ", units[0].path().display(), name(ty));
            message += if schema.root(ty).is_some() {
                "has another version in the game"
            } else {
                "is not one of the game's types"
            };
            let own = units[0].source.open_unit(units[0].unit).and_then(|mut it| it.schema());
            if let Some(it) = own.ok().flatten().and_then(|own| own.difference_from(schema, ty)) {
                let steps: String = it.path.steps().iter().map(ToString::to_string).collect();
                message += &format!(
                    "; {}{steps}: {} in the file, {} in the game",
                    name(ty),
                    it.in_file,
                    it.here
                );
            }
            if units.len() > 1 {
                message += &format!(" (units with this version: {})", units.len());
            }
            findings.add(FindingKind::Outdated, message);
        }
    }

    fn check_budgets(&self, build: &Build, graph: &Graph<'_>, findings: &mut Findings) {
        let mut languages: Vec<_> = build.languages().into_iter().map(Some).collect();
        if languages.is_empty() {
            languages.push(None);
        }
        // For each region and each budget that it exceeds: the most bytes that the region needs,
        // and in which language.
        let mut worst = BTreeMap::new();
        for language in languages {
            for region in graph.sizes(language, &|_| ()) {
                for (number, &(class, budget)) in self.budgets.iter().enumerate() {
                    let classes = region.total().memory_by_class();
                    let needed: u64 = classes
                        .filter(|it| class.is_none_or(|class| class == it.0))
                        .map(|it| it.1)
                        .sum();
                    if needed > budget {
                        let most = worst
                            .entry((region.name.clone(), number))
                            .or_insert((needed, language));
                        *most = std::cmp::max_by_key((needed, language), *most, |it| it.0);
                    }
                }
            }
        }
        let mut worst: Vec<_> = worst.into_iter().collect();
        worst.sort_by_key(|&(_, (needed, _))| std::cmp::Reverse(needed));
        for ((name, number), (needed, language)) in worst {
            let (class, budget) = self.budgets[number];
            let class = class.map(|class| format!("{class} ")).unwrap_or_default();
            let language = language.map(|it| format!(" in {it}")).unwrap_or_default();
            let message = format_args!(
                "{name:?} needs {needed} bytes of {class}memory{language}, and may have {budget}"
            );
            findings.add(FindingKind::OverBudget, message);
        }
    }
}

impl ItemChecker {
    fn check(&mut self, graph: &Graph<'_>, item: BuildItem<'_>, read: Result<UnitItem, Error>) {
        let checked = read.and_then(|read| {
            let value = read.value()?;
            if !graph.add_edges(item, value, &mut self.references) {
                let targets = value.references().map(|(_, id)| id);
                let found: HashSet<_> = targets.filter(|&id| item.build.has(id)).collect();
                let file = item.source().unit_path(item.placed().unit as usize);
                self.dangling.check(&file.display().to_string(), &read, &found);
            }
            if self.has_ranges(value.schema())
                && let Err(error) = value.root().check_ranges()
            {
                self.findings.add(FindingKind::OutOfRange, item.blame(error));
            }
            Ok(())
        });
        if let Err(error) = checked {
            self.findings.add(FindingKind::Unreadable, item.blame(error));
        }
    }

    fn has_ranges(&mut self, schema: &Arc<Schema>) -> bool {
        self.last_schema.take_if(|(last, _)| !Arc::ptr_eq(last, schema));
        self.last_schema.get_or_insert_with(|| (schema.clone(), schema.has_ranges())).1
    }
}

/// A type that the player gets from a unit.
struct UsedType<'a> {
    source: &'a Source,
    unit: usize,
    ty: TypeHash,
    version: VersionHash,
}

impl UsedType<'_> {
    fn path(&self) -> PathBuf {
        self.source.unit_path(self.unit)
    }
}

/// The types of each unit. A type is left out if all the unit's items of that type are overridden.
fn used_types(build: &Build) -> Vec<UsedType<'_>> {
    let mut used = Vec::new();
    for (layer, source) in build.sources().enumerate() {
        for (unit, entry) in source.contents().units.iter().enumerate() {
            let mut is_supplied = HashMap::new();
            for item in entry.head().items() {
                let known = is_supplied.entry(item.id.type_hash()).or_insert(false);
                *known = *known || build.supplies(layer, entry, item.id);
            }
            // A type with no items of its own is an implementor, which any item of the unit may
            // hold.
            let has_any = is_supplied.values().any(|&it| it);
            let types =
                entry.head().types().filter(|(ty, _)| *is_supplied.get(ty).unwrap_or(&has_any));
            used.extend(types.map(|(ty, version)| UsedType { source, unit, ty, version }));
        }
    }
    used
}

/// Reports units whose target differs from the first unit's, and loose units that hold different
/// contents for one item.
fn check_agreement(build: &Build, findings: &mut Findings) {
    let expected = build.target();
    for (source, number, unit) in build.units() {
        let (path, target) = (source.unit_path(number), unit.head().target());
        if let Some(expected) = expected.filter(|&it| it != target) {
            let message = format_args!(
                "{}: written for a {target} target, but the first unit for {expected}",
                path.display()
            );
            findings.add(FindingKind::Mixed, message);
        }
    }
    for source in build.sources().filter(|source| source.archive().is_none()) {
        for (number, unit) in source.contents().units.iter().enumerate() {
            for own in unit.head().items() {
                let winner = build
                    .item(own.id, unit.language)
                    .filter(|it| std::ptr::eq(it.source(), source));
                if let Some(other) = winner.filter(|it| it.entry().content_hash != own.content_hash)
                {
                    let [first, second] =
                        [number, other.placed().unit as usize].map(|it| source.unit_path(it));
                    let message = format_args!(
                        "\"{other}\" has one content in {} and another in {}",
                        first.display(),
                        second.display()
                    );
                    findings.add(FindingKind::Mixed, message);
                }
            }
        }
    }
}

impl Default for Check<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("budgets", &self.budgets).finish_non_exhaustive()
    }
}
