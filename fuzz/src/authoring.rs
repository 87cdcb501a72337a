//! Designers' files. Each text is tried in every format.

use crate::ok;
use lip::{Array, Block, FileRef, Lip, Map, Opt, Poly, Ptr, Ref, Str, Weak};

type Table = Map<Str, Row>;

#[derive(Lip)]
#[repr(C)]
struct Row {
    #[lip(alias = "title")]
    name: Str,
    #[lip(default)]
    weight: f32,
    at: Opt<Point>,
    icon: Opt<Ref<Block<16>>>,
    sound: Opt<FileRef>,
    #[lip(default)]
    orders: Array<Order>,
    #[lip(default)]
    cells: Map<[i8; 2], bool>,
    charm: Opt<Poly<dyn Charm>>,
    next: Opt<Ptr<Row>>,
    twin: Opt<Weak<Row>>,
}

#[derive(Lip)]
#[repr(C)]
struct Point {
    x: i16,
    y: u64,
}

#[derive(Lip)]
#[repr(u8)]
enum Order {
    Wait,
    Say(char),
    Go { to: Point },
}

#[lip::poly]
trait Charm {}

#[lip::poly]
impl Charm for Point {}

pub fn run(text: &[u8]) -> Option<()> {
    let readers = [lip::from_csv::<Table>, lip::from_json, lip::from_ron, lip::from_toml];
    let tables: Vec<Table> = readers.into_iter().filter_map(|read| ok(read(text))).collect();
    for table in &tables {
        lip::load::<Table>(lip::to_bytes(table).unwrap()).unwrap();
    }
    tables.first().map(drop)
}

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "Rows\r\nId;Title;Weight;at.x;at.y;icon;orders;#\r\n\r\na;\"A;\";2,5;-1;7;i/a;Wait|Wait;\r\n",
        "name,sound,charm,twin\na,a.ogg,\"{\"\"Point\"\": [1, 2]}\",[0].value\n",
        r#"{"a": {"name": "A", /* */ "orders": [{"Say": "x"}], "cells": [{"key": [1, 2], "value": true}],}}"#,
        r#"{"a": Row(name: "A", orders: [Go(to: (x: 1, y: 2))], charm: Point(x: 1, y: 2), next: (name: "B"))}"#,
        "[a]\ntitle = 'A'\nweight = 1e3\nicon = 'i/a'\norders = ['Wait']\ncharm.Point = { x = 1, y = 2 }\n",
    ]
    .map(Vec::from)
    .into()
}
