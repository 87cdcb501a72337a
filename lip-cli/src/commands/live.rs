//! `lip live`.

use crate::{
    input::{Input, class_name},
    output::{Destination, Format},
    table::Table,
};
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use lip::{
    Path, UnitWriter,
    value::json::{self, Names},
};
use lip_stream::{
    Keeper, LoadMemory,
    live::{Chain, Client, DEFAULT_ADDRESS, LoadedItem, Memory, Sent, Total},
};
use lip_tools::ItemReader;
use serde_json::{Value, json};

/// See and edit the items of a running game.
#[derive(Args)]
pub(crate) struct Live {
    /// Where the game listens.
    #[arg(long, global = true, value_name = "HOST:PORT", default_value_t = DEFAULT_ADDRESS.to_string())]
    address: String,
    /// The token that the game asks for. Other users of this machine can see arguments, so prefer
    /// the environment variable.
    #[arg(long, global = true, env = "LIP_LIVE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Report as one JSON object.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the items that are loaded.
    List,
    /// Print an item as JSON, or with -o save it as a unit.
    Get {
        /// The item: its name, TYPE:NAME, or its id.
        item: String,
        /// Print only the value at this path, such as `lods[0].error`.
        #[arg(conflicts_with = "output")]
        path: Option<Path>,
        #[command(flatten)]
        destination: Destination,
    },
    /// Send the items of a unit to the game. It takes either all of them or none.
    Send {
        #[command(flatten)]
        unit: Input,
        /// Send only these items.
        items: Vec<String>,
    },
    /// Change one value of one item.
    Set {
        /// The item: its name, TYPE:NAME, or its id.
        item: String,
        /// The path of the value, such as `lods[0].error`. An empty path means the whole item.
        path: Path,
        /// The new value, in JSON as `get` prints it. A string needs no quotes.
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Undo all that has been sent, so that the game uses its files again.
    Revert,
    /// Show where the game's memory goes. The JSON also has every span.
    Memory,
    /// Show why an item is loaded: the chain of references from a handle to the item.
    Why {
        /// The item: its name, TYPE:NAME, or its id.
        item: String,
    },
    /// Show each handle's memory: what it alone keeps loaded, and what it shares with other
    /// handles.
    Loads,
}

/// A command's output, as text and as JSON.
struct LiveReport(String, Value);

impl Live {
    pub(super) fn run(self) -> Result<()> {
        let game = &mut Client::connect(&*self.address, self.token.as_deref())
            .with_context(|| format!("cannot attach to a game at {}", self.address))?;
        let report = match self.action {
            Action::List => items_report(&game.list()?),
            Action::Get { item, path, destination } => return get(game, &item, path, &destination),
            Action::Send { unit, items } => sent_report(send(game, &unit, &items)?),
            Action::Set { item, path, value } => sent_report(set(game, &item, &path, &value)?),
            Action::Revert => {
                let items = game.revert()?;
                LiveReport(format!("{items} reverted\n"), json!({ "reverted_count": items }))
            }
            Action::Memory => memory_report(&game.memory()?),
            Action::Why { item } => {
                let id = game.find(&item)?.id;
                chain_report(&game.why(id)?)
            }
            Action::Loads => loads_report(&game.memory_by_load()?),
        };
        Format { json: self.json }.print(&report)
    }
}

fn get(game: &mut Client, item: &str, path: Option<Path>, destination: &Destination) -> Result<()> {
    let id = game.find(item)?.id;
    if destination.is_file() {
        let unit = game.fetch_unit(id)?;
        return destination.write(|out| Ok(out.write_all(&unit)?));
    }
    let item = game.fetch(id)?;
    let names: Names = game.list()?.into_iter().filter_map(|item| item.name).collect();
    let value = item.value()?.get(&path.unwrap_or_default()).map_err(|error| item.blame(error))?;
    destination.write(|out| {
        json::write(&mut *out, value, &names)?;
        Ok(writeln!(out)?)
    })
}

fn send(game: &mut Client, file: &Input, names: &[String]) -> Result<Sent> {
    let build = file.open_as_named()?;
    let chosen = names.iter().map(|name| build.find(name).map(|versions| versions[0].id()));
    let chosen: Vec<_> = chosen.collect::<Result<_, _>>()?;
    ensure!(build.items().len() > 0, "{}: it has no items", file.file.display());
    // Every release can read LZ4, so the game's release does not matter.
    let mut writer = UnitWriter::new(game.target()).compression(lip::Compression::Lz4);
    let mut reader = ItemReader::default();
    for item in build.items().filter(|it| names.is_empty() || chosen.contains(&it.id())) {
        writer.copy(&reader.read(item)?).map_err(|error| item.blame(error))?;
    }
    game.send_unit(&writer.into_bytes()?)
        .with_context(|| format!("cannot send {}", file.file.display()))
}

fn set(game: &mut Client, item: &str, path: &Path, text: &str) -> Result<Sent> {
    let id = game.find(item)?.id;
    let item = game.fetch(id)?;
    Ok(game.send(&super::set::edited(&item, path, text).map_err(|error| item.blame(error))?)?)
}

fn sent_report(Sent { replaced, added, .. }: Sent) -> LiveReport {
    let text = format!("{replaced} replaced, {added} added\n");
    LiveReport(text, json!({ "replaced_count": replaced, "added_count": added }))
}

fn items_report(items: &[LoadedItem]) -> LiveReport {
    let mut table = Table::new(["item", "type", "bytes", "class", ""]);
    let rows =
        items.iter().map(|LoadedItem { id, name, type_name, size, class, released, .. }| {
            let remark = if *released { "released" } else { "" };
            table.row([
                &name.clone().unwrap_or_else(|| id.to_string()),
                type_name,
                size,
                &class_name(*class),
                &remark,
            ]);
            json!({
                "id": id.to_string(), "name": name, "type": type_name, "size": size,
                "class": class_name(*class), "released": released,
            })
        });
    let rows: Value = rows.collect();
    LiveReport(table.to_string(), json!({ "items": rows }))
}

fn chain_report(Chain { keeper, load, items, .. }: &Chain) -> LiveReport {
    let name = load.as_deref().unwrap_or_default();
    let (kind, reason) = match keeper {
        Keeper::Handle => ("handle", format!("The handle of {name:?} keeps it.")),
        Keeper::List => ("list", format!("The load list of {name:?} names it.")),
        Keeper::Replacement => ("replacement", "The new version of an item needs it.".into()),
        Keeper::Cache => {
            ("cache", "Nothing needs it. It is cached until its room is needed.".into())
        }
        _ => ("nothing", "Nothing needs it, and it is about to go.".into()),
    };
    let LiveReport(table, json) = items_report(items);
    LiveReport(
        format!("{reason}\n\n{table}"),
        json!({ "keeper": kind, "load": load, "chain": json["items"] }),
    )
}

fn loads_report(loads: &[LoadMemory]) -> LiveReport {
    let mut table =
        Table::new(["load", "exclusive items", "exclusive bytes", "shared items", "shared bytes"]);
    let rows = loads.iter().map(|LoadMemory { load, exclusive, shared, .. }| {
        table.row([load, &exclusive.items, &exclusive.bytes, &shared.items, &shared.bytes]);
        json!({
            "name": load,
            "exclusive": { "item_count": exclusive.items, "size": exclusive.bytes },
            "shared": { "item_count": shared.items, "size": shared.bytes },
        })
    });
    let rows: Value = rows.collect();
    LiveReport(table.to_string(), json!({ "loads": rows }))
}

fn totals(of: &str, totals: &[Total]) -> LiveReport {
    let mut table = Table::new([of, "items", "bytes"]);
    let rows = totals.iter().map(|Total { name, items, bytes, .. }| {
        table.row([name, items, bytes]);
        json!({ "name": name, "item_count": items, "size": bytes })
    });
    let rows = rows.collect();
    LiveReport(table.to_string(), rows)
}

fn memory_report(memory: &Memory) -> LiveReport {
    let mut table = Table::new(["pool", "capacity", "used", "largest hole", "spans"]);
    let pools = memory.pools.iter().map(|pool| {
        table.row([
            &class_name(pool.class),
            &pool.capacity,
            &pool.used,
            &pool.largest_hole,
            &pool.spans.len(),
        ]);
        let spans = pool.spans.iter().map(|span| {
            json!({
                "offset": span.offset, "size": span.size,
                "kind": format!("{:?}", span.kind).to_lowercase(),
                "id": span.item.map(|id| id.to_string()),
            })
        });
        json!({
            "class": class_name(pool.class), "capacity": pool.capacity,
            "used": pool.used, "largest_hole": pool.largest_hole, "spans": spans.collect::<Value>(),
        })
    });
    let pools: Value = pools.collect();
    let (types, units) = (totals("type", &memory.by_type), totals("unit", &memory.by_unit));
    let text = format!("{table}\n{types}\n{units}");
    LiveReport(text, json!({ "pools": pools, "types": types.1, "units": units.1 }))
}

impl std::fmt::Display for LiveReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl serde::Serialize for LiveReport {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.serialize(serializer)
    }
}
