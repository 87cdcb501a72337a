//! The rules of `lip-cook.toml`: which importer a file gets, and with which settings.

use crate::Importer;
use anyhow::{Context, Result, anyhow, bail, ensure};
use lip::{Compression, UnitWriter};
use lip_pack::__private::Globs;
use serde::{Deserialize, de::DeserializeOwned};
use toml::{Table, Value};

/// The settings file that is looked for in the source folder.
pub(crate) const FILE_NAME: &str = "lip-cook.toml";

/// The table of a rule that says how a step's unit is written.
pub(crate) const UNIT: &str = "unit";

pub(crate) const RAW: &str = "raw";
const SKIP: &str = "skip";

/// The temporary files of editors and file managers. They are skipped unless a rule gives them an
/// importer.
const TEMPORARY_FILES: [&str; 6] = ["*~", "*.tmp", "*.swp", "*.blend1", "Thumbs.db", "desktop.ini"];

/// What is done with a file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FileHandling<'a> {
    Skip,
    Raw,
    Import(&'a Importer),
}

impl<'a> FileHandling<'a> {
    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Skip => SKIP,
            Self::Raw => RAW,
            Self::Import(importer) => &importer.name,
        }
    }
}

struct Rule<'a> {
    choice: Option<FileHandling<'a>>,
    /// Whether the rule is from the user's settings. The other rules hold the built-in patterns and
    /// those of the importers.
    is_from_user: bool,
    /// The rule's settings, with one table for each importer.
    tables: Table,
}

/// All rules, in order. A later rule overrides an earlier one.
pub(crate) struct Settings<'a> {
    rules: Vec<Rule<'a>>,
    /// Each pattern, with the index of its rule.
    patterns: Vec<(String, usize)>,
    globs: Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SettingsFile {
    #[serde(default)]
    rule: Vec<Table>,
}

impl<'a> Settings<'a> {
    pub(crate) fn parse(bytes: &[u8], importers: &'a [Importer]) -> Result<Self> {
        let file: SettingsFile = toml::from_str(&lip::value::json::decode_text(bytes)?)?;
        Self::of_rules(file.rule, importers)
    }

    pub(crate) fn of_rules(user_rules: Vec<Table>, importers: &'a [Importer]) -> Result<Self> {
        let built_in =
            |choice| Rule { choice: Some(choice), is_from_user: false, tables: Table::new() };
        let mut all =
            vec![(TEMPORARY_FILES.map(String::from).to_vec(), built_in(FileHandling::Skip))];
        for importer in importers {
            let is_reserved = [UNIT, RAW, SKIP, "files", "importer"].contains(&&*importer.name);
            ensure!(!is_reserved, "an importer cannot be called {:?}", importer.name);
            all.push((importer.patterns.clone(), built_in(FileHandling::Import(importer))));
        }
        for (index, table) in user_rules.into_iter().enumerate() {
            all.push(
                parse_user_rule(table, importers).with_context(|| format!("rule {}", index + 1))?,
            );
        }
        let (mut patterns, mut rules) = (Vec::new(), Vec::new());
        for (own_patterns, rule) in all {
            patterns.extend(own_patterns.into_iter().map(|pattern| (pattern, rules.len())));
            rules.push(rule);
        }
        let globs = Globs::new(&Vec::from_iter(patterns.iter().map(|it| &it.0)))?;
        Ok(Self { rules, patterns, globs })
    }

    fn rules_for(&self, path: &str) -> impl Iterator<Item = &Rule<'a>> {
        self.globs.matching(path).map(|pattern| &self.rules[self.patterns[pattern].1])
    }

    /// What is done with a file, and whether the user's own rule says so.
    pub(crate) fn choice(&self, path: &str) -> (FileHandling<'a>, bool) {
        let choices =
            self.rules_for(path).filter_map(|rule| Some((rule.choice?, rule.is_from_user)));
        choices.last().unwrap_or((FileHandling::Raw, false))
    }

    /// Merges the tables called `name` from all rules that match a file.
    pub(crate) fn table(&self, path: &str, name: &str) -> Table {
        let tables = self.rules_for(path).filter_map(|rule| rule.tables.get(name)?.as_table());
        tables.flat_map(Table::clone).collect()
    }

    /// The patterns of the user's rules that match none of `paths`.
    pub(crate) fn unused<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Vec<&str> {
        let mut is_unused: Vec<_> =
            self.patterns.iter().map(|it| self.rules[it.1].is_from_user).collect();
        if is_unused.contains(&true) {
            paths.flat_map(|path| self.globs.matching(path)).for_each(|it| is_unused[it] = false);
        }
        self.patterns.iter().zip(is_unused).filter(|it| it.1).map(|it| &*it.0.0).collect()
    }
}

fn parse_user_rule(mut tables: Table, importers: &[Importer]) -> Result<(Vec<String>, Rule<'_>)> {
    let patterns = match tables.remove("files").context("it has no `files`")? {
        Value::String(pattern) => vec![pattern],
        other => other.try_into().ok().context("`files` must be a pattern, or a list of them")?,
    };
    // Search from the end, so that a game's importer replaces a built-in one of the same name.
    let find = |name: &str| {
        importers.iter().rfind(|it| it.name == name).with_context(|| {
            let names: Vec<_> = importers.iter().map(|it| &*it.name).collect();
            format!("there is no importer {name:?}: this cooker has {}", names.join(", "))
        })
    };
    let mut choice = match tables.remove("importer") {
        None => None,
        Some(Value::String(name)) if name == SKIP => Some(FileHandling::Skip),
        Some(Value::String(name)) if name == RAW => Some(FileHandling::Raw),
        Some(Value::String(name)) => Some(FileHandling::Import(find(&name)?)),
        Some(_) => bail!("`importer` must be a name, or {RAW:?} or {SKIP:?}"),
    };
    for (name, table) in &tables {
        let table = table.as_table().with_context(|| {
            format!("`{name}` must be in an importer's table, as in `texture.{name}`")
        })?;
        if name == UNIT {
            read::<UnitSettings>(table).and_then(|it| it.compression()).context(UNIT)?;
            continue;
        }
        let importer = find(name)?;
        (importer.check_settings)(table).with_context(|| name.clone())?;
        // Settings for an importer that has no patterns also select that importer. Otherwise they
        // would have no effect.
        if choice.is_none() && importer.patterns.is_empty() {
            choice = Some(FileHandling::Import(importer));
        }
    }
    Ok((patterns, Rule { choice, is_from_user: true, tables }))
}

/// Deserializes `table`, with the key in any error.
pub(crate) fn read<S: DeserializeOwned>(table: &Table) -> Result<S> {
    table
        .clone()
        .try_into()
        .map_err(|error| anyhow!("{}", error.to_string().trim().replace('\n', " ")))
}

/// How a step's unit is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct UnitSettings {
    compression: Option<String>,
    strip: bool,
}

impl UnitSettings {
    fn compression(&self) -> Result<Compression> {
        let Some(name) = &self.compression else { return Ok(Compression::default()) };
        Compression::ALL.iter().copied().find(|it| it.name() == name).with_context(|| {
            let names: Vec<_> = Compression::ALL.iter().map(|it| it.name()).collect();
            format!("there is no compression {name:?}: choose from {}", names.join(", "))
        })
    }

    pub(crate) fn writer(&self, target: lip::Target) -> Result<UnitWriter> {
        let unit = UnitWriter::new(target).compression(self.compression()?);
        Ok(if self.strip { unit.strip() } else { unit })
    }
}
