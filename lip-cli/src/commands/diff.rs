//! `lip diff`.

use crate::{
    names::{name_or_id, title},
    output::is_closed_pipe,
    rows::Rows,
    unit_file::{ReportOptions, SchemaOption},
    values::Shown,
};
use anyhow::{Result, bail};
use clap::Args;
use lip::{
    ItemId, Target, UnitWriter,
    value::{self, UnitItem, UnitReader, json::Names},
};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    process::ExitCode,
};

/// The key of the number of changes that `--limit` has left out.
const OMITTED: &str = "omitted_count";

/// Compare two units by value, whatever their targets, compression and versions
///
/// It exits with 1 if they differ. As git's diff driver it exits with 0:
///
///   git config diff.lip.command "lip diff"
///   echo "*.lip diff=lip" >> .gitattributes
#[derive(Args)]
#[command(verbatim_doc_comment)]
pub(crate) struct Diff {
    /// The old unit and the new one, or the arguments that git gives to a driver.
    #[arg(required = true, value_name = "OLD NEW")]
    files: Vec<PathBuf>,
    /// Show at most this many changes of each item, or all with 0.
    #[arg(long, value_name = "COUNT", default_value_t = 100)]
    limit: usize,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    options: ReportOptions,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Added,
    Removed,
    Changed,
    /// The item has another memory class, or is transient on one side only.
    Placement,
    /// The item differs, and there is no schema to say where.
    Bytes,
}

#[derive(Serialize)]
struct Row {
    item: String,
    change: Change,
    /// The value within the item, unless the change is to the item as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<Shown>,
}

impl Row {
    fn whole(id: ItemId, name: Option<&str>, change: Change) -> Self {
        Self { item: name_or_id(id, name), change, path: None, old: None, new: None }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, remark) = match self.change {
            Change::Added => ('+', ""),
            Change::Removed => ('-', ""),
            Change::Changed => ('~', ""),
            Change::Placement => ('~', ": its memory class or transience differs"),
            Change::Bytes => ('~', ": its bytes differ, and there is no schema to say where"),
        };
        write!(f, "{sign} {}{remark}", self.item)?;
        self.path.iter().filter(|it| !it.is_empty()).try_for_each(|path| write!(f, " {path}"))?;
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, ": {old} -> {new}"),
            (Some(only), _) | (_, Some(only)) => write!(f, ": {only}"),
            _ => Ok(()),
        }
    }
}

impl Diff {
    pub(super) fn run(self) -> Result<ExitCode> {
        let (old, new, in_git) = match &self.files[..] {
            [old, new] => (old, new, None),
            [path, old, _, _, new, _, _] | [path, old, _, _, new, _, _, _, _] => {
                (old, new, Some(path))
            }
            [unmerged] if std::env::var_os("GIT_DIFF_PATH_TOTAL").is_some() => {
                return self.options.destination.write(|out| {
                    let mut rows = Rows::start(out, self.options.format, "changes")?;
                    rows.remark(format_args!("* Unmerged path {}", unmerged.display()))?;
                    Ok(rows.finish(&[(OMITTED, 0)]).map(|()| ExitCode::SUCCESS)?)
                });
            }
            _ => bail!("expected two units, the old one and the new one"),
        };
        let (mut old, mut new) = (self.open(old)?, self.open(new)?);
        let mut differ = false;
        let written =
            self.options.destination.spare(self.schema.inputs(&self.files))?.write(|out| {
                let mut rows = Rows::start(out, self.options.format, "changes")?;
                in_git.iter().try_for_each(|path| {
                    rows.remark(format_args!("diff --lip {}", path.display()))
                })?;
                let omitted = self.units(&mut old, &mut new, &mut rows);
                differ = !rows.is_empty();
                Ok(rows.finish(&[(OMITTED, omitted?)])?)
            });
        match written {
            Err(error) if !is_closed_pipe(&error) => Err(error),
            _ => Ok(ExitCode::from(u8::from(differ && in_git.is_none()))),
        }
    }

    fn open(&self, file: &Path) -> Result<UnitReader<'static>, lip::Error> {
        // So git calls the other side of a file that is new or gone, on every system.
        if file == Path::new("/dev/null") {
            return UnitReader::from_bytes(UnitWriter::new(Target::HOST).into_bytes()?);
        }
        self.schema.open(file)
    }

    /// Returns how many changes it has left out.
    fn units(
        &self,
        old: &mut UnitReader<'_>,
        new: &mut UnitReader<'_>,
        rows: &mut Rows<'_>,
    ) -> Result<usize> {
        let (old_head, new_head) = (old.head().clone(), new.head().clone());
        let names = self.options.names.read(&[&old_head, &new_head])?;
        let mut unmatched: BTreeMap<_, _> =
            old_head.items().enumerate().map(|(at, it)| (it.id, at)).collect();
        let mut omitted = 0;
        for (index, entry) in new_head.items().enumerate() {
            match unmatched.remove(&entry.id) {
                Some(before) => {
                    omitted += self.items(&old.item(before)?, &new.item(index)?, &names, rows)?
                }
                None => rows.add(&Row::whole(entry.id, entry.name, Change::Added))?,
            }
        }
        let mut gone = old_head.items().filter(|entry| unmatched.contains_key(&entry.id));
        gone.try_for_each(|entry| rows.add(&Row::whole(entry.id, entry.name, Change::Removed)))?;
        Ok(omitted)
    }

    /// Returns how many changes it has left out.
    fn items(
        &self,
        old: &UnitItem,
        new: &UnitItem,
        names: &Names,
        rows: &mut Rows<'_>,
    ) -> Result<usize> {
        let title = title(if new.name().is_some() { new } else { old });
        let row = |change| Row { item: title.clone(), change, path: None, old: None, new: None };
        if (old.class, old.transient) != (new.class, new.transient) {
            rows.add(&row(Change::Placement))?;
        }
        let (Ok(before), Ok(after)) = (old.value(), new.value()) else {
            if old.bytes() != new.bytes() {
                rows.add(&row(Change::Bytes))?;
            }
            return Ok(0);
        };
        let mut changes =
            value::diff(before.root(), after.root()).map_err(|error| new.blame(error))?;
        for it in changes.by_ref().take(if self.limit == 0 { usize::MAX } else { self.limit }) {
            let change = match (it.old, it.new) {
                (None, _) => Change::Added,
                (_, None) => Change::Removed,
                _ => Change::Changed,
            };
            let [old, new] =
                [it.old, it.new].map(|it| it.map(|it| Shown::new(it, names, self.options.format)));
            rows.add(&Row { path: Some(it.path().to_string()), old, new, ..row(change) })?;
        }
        let more = changes.count();
        if more > 0 {
            rows.remark(format_args!("  and {more} more changes to {title}"))?;
        }
        Ok(more)
    }
}
