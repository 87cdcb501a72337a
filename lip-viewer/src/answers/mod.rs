//! Listings, reports, size maps and tables: results that need more than one value. Background jobs
//! compute them, and the views draw them.

mod changes;
mod listing;
mod mounts;
mod name_tree;
mod problems;
mod references;
mod report;
mod search;
mod size_map;
mod storage;
mod table;
mod treemap;

pub(crate) use changes::{Changes, Comparison};
pub(crate) use listing::{Filter, Listing, ListingQuery, SortOrder};
pub(crate) use mounts::Mounts;
pub(crate) use problems::Problems;
pub(crate) use references::References;
pub(crate) use report::{Line, LineTarget, Report, Toggled, Tone, Topic};
pub(crate) use search::{NameSearch, ValueSearch};
pub(crate) use size_map::{Measure, SizeMap, SizeQuery, SizeSubject};
pub(crate) use storage::Storage;
pub(crate) use table::{Cell, Sort, Table, TableQuery, is_table};
pub(crate) use treemap::{Tile, lay_out};
