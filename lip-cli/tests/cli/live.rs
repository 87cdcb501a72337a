//! `lip live` in one process, and a game that streams in this one.

use crate::folder::Folder;
use lip::{Array, Lip, Ref, Storage, Str, Target, UnitWriter};
use lip_stream::{
    Budget, Handle, Loader, Mount,
    live::{Server, ServerOptions},
};
use serde_json::{Value, json};
use std::{fs, io::Write, net::TcpStream, process::Output, thread, time::Duration};

const TILES: u32 = 24;
const HEIGHTS: u32 = 25_000;
const TOKEN: &str = "a token of some length";

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Tile {
    title: Str,
    heights: Array<u32>,
    beside: Array<Ref<Tile>>,
}

fn save(folder: &Folder, file: &str, target: Target, tiles: &[(&str, std::ops::Range<u32>)]) {
    let mut unit = UnitWriter::new(target);
    for (name, heights) in tiles {
        let (heights, beside) = (heights.clone().collect(), Array::default());
        unit.add(name, &Tile { title: (*name).into(), heights, beside }).unwrap();
    }
    unit.save(folder.path(file)).unwrap();
}

/// It keeps "home", and streams tiles without end through a storage that holds half of them.
struct Game {
    folder: Folder,
    loader: Loader,
    server: Server,
    home: Handle<Tile>,
    tile: Handle<Tile>,
    streamed: u32,
}

impl Game {
    fn new() -> Self {
        let folder = Folder::new();
        fs::create_dir(folder.path("world")).unwrap();
        save(&folder, "world/home.lip", Target::HOST, &[("home", 0..3), ("shed", 0..1)]);
        for n in 0..TILES {
            save(
                &folder,
                &format!("world/{n}.lip"),
                Target::HOST,
                &[(&n.to_string(), n..n + HEIGHTS)],
            );
        }
        let mut loader = Loader::new(Storage::with_capacity(1_200_000)).unwrap();
        loader.mount(Mount::open(folder.path("world")).unwrap());
        let (home, tile) = (loader.load("home"), loader.load("0"));
        loader.finish();
        let options = ServerOptions::new().address(([127, 0, 0, 1], 0)).token(TOKEN);
        let server = Server::bind(options.max_unit_size(4 << 20).max_clients(8)).unwrap();
        Self { folder, loader, server, home, tile, streamed: 0 }
    }

    fn frame(&mut self) {
        self.server.update(&mut self.loader);
        self.loader.update(Budget::FRAME);
        assert!(self.loader.take_errors().is_empty());
        assert!(self.loader.storage().contains(self.home.reference()));
        if let Some(tile) = self.loader.get(&self.tile) {
            let n = self.streamed % TILES;
            assert_eq!((tile.heights[0], tile.heights.len()), (n, HEIGHTS as usize));
            self.streamed += 1;
            self.tile = self.loader.load(&(self.streamed % TILES).to_string());
        }
        thread::sleep(Duration::from_millis(1));
    }

    fn stream(&mut self, tiles: u32) {
        let goal = self.streamed + tiles;
        while self.streamed < goal {
            self.frame();
        }
    }

    fn live(&mut self, arguments: &[&str]) -> Output {
        let mut command =
            self.folder.command(&["live", "--address", &self.server.address().to_string()]);
        command.args(arguments).env("LIP_LIVE_TOKEN", TOKEN);
        let tool = thread::spawn(move || command.output().unwrap());
        while !tool.is_finished() {
            self.frame();
        }
        tool.join().unwrap()
    }

    #[track_caller]
    fn ok(&mut self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.live(arguments);
        assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn json(&mut self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    fn home(&self) -> &Tile {
        self.loader.storage().get(self.home.reference()).unwrap()
    }
}

#[test]
fn another_process_makes_an_item_larger_while_the_game_streams_and_a_client_stalls() {
    let mut game = Game::new();
    let mut stalled = TcpStream::connect(game.server.address()).unwrap();
    let hello = [b"\x89LIPLNK\x01\x01", &(TOKEN.len() as u32).to_le_bytes()[..], TOKEN.as_bytes()];
    stalled.write_all(&[&hello.concat()[..], b"\x04\0\0\x10\0half"].concat()).unwrap();

    let title = "A far grander home. ".repeat(500);
    assert_eq!(game.ok(&["set", "home", "title", &title]), "1 replaced, 0 added\n");
    assert_eq!((&*game.home().title, &game.home().heights[..]), (&*title, &[0, 1, 2][..]));

    save(&game.folder, "ps3.lip", Target::BE32, &[("home", 0..100_000), ("0", 0..0)]);
    assert_eq!(
        game.json(&["send", "ps3.lip", "home"]),
        json!({ "replaced_count": 1, "added_count": 0 })
    );
    game.stream(TILES);
    assert!(game.home().heights.iter().copied().eq(0..100_000));

    assert_eq!(game.ok(&["revert"]), "1 reverted\n");
    game.loader.finish();
    assert_eq!(game.home().heights[..], [0, 1, 2]);
}

#[test]
fn list_get_and_memory_show_the_game() {
    let mut game = Game::new();
    game.ok(&["set", "home", "beside", r#"["shed"]"#]);
    game.loader.finish();
    let expected = json!({ "title": "home", "heights": [0, 1, 2], "beside": ["shed"] });
    assert_eq!(game.json(&["get", "Tile:HOME"]), expected);
    assert_eq!(game.ok(&["get", "home", "heights[2]"]), "2\n");
    game.ok(&["get", "home", "-o", "home.lip"]);
    assert!(game.folder.ok(&["tree", "home.lip"]).contains("heights: Array<u32> = [0, 1, 2]"));

    let items = game.json(&["list"]);
    let home =
        items["items"].as_array().unwrap().iter().find(|item| item["name"] == "home").unwrap();
    assert_eq!(home["id"], game.home.reference().id().to_string());
    assert_eq!((&home["type"], &home["class"]), (&json!("Tile"), &json!("main")));
    assert!(game.ok(&["list"]).lines().any(|line| line.starts_with("shed  Tile")));

    let pool = &game.json(&["memory"])["pools"][0];
    let spans = pool["spans"].as_array().unwrap();
    assert_eq!(pool["used"], spans.iter().map(|span| span["size"].as_u64().unwrap()).sum::<u64>());
    assert!(spans.iter().any(|span| span["id"] == home["id"] && span["kind"] == "loaded"));
    assert!(game.ok(&["memory"]).contains("main   1200000"));
}

#[test]
fn why_and_loads_show_what_keeps_an_item() {
    let mut game = Game::new();
    game.ok(&["set", "home", "beside", r#"["shed"]"#]);
    game.loader.finish();
    let why = game.json(&["why", "shed"]);
    assert_eq!((&why["keeper"], &why["load"]), (&json!("handle"), &json!("home")));
    assert_eq!([&why["chain"][0]["name"], &why["chain"][1]["name"]], ["home", "shed"]);
    assert!(game.ok(&["why", "shed"]).starts_with("The handle of \"home\" keeps it.\n"));

    let loads = game.json(&["loads"]);
    let home = loads["loads"].as_array().unwrap().iter().find(|it| it["name"] == "home").unwrap();
    assert_eq!([&home["exclusive"]["item_count"], &home["shared"]["item_count"]], [2, 0]);
    assert!(game.ok(&["loads"]).lines().any(|line| line.starts_with("home ")));
}

#[test]
fn what_the_game_cannot_take_is_an_error_that_leaves_it_streaming() {
    let mut game = Game::new();
    save(&game.folder, "large.lip", Target::HOST, &[("home", 0..400_000)]);
    save(&game.folder, "huge.lip", Target::HOST, &[("home", 0..1_100_000)]);
    let cases: [(&[&str], _); 7] = [
        (&["list", "--token", "wrong"], "token is missing or wrong"),
        (&["get", "castle"], "has not loaded an item called \"castle\""),
        (&["set", "home", "heights[0]", "high"], "heights[0]"),
        (&["set", "home", "beside", r#"["castle"]"#], "which the game cannot load"),
        (&["send", "large.lip"], "large.lip"),
        (&["send", "huge.lip"], "max_unit_size"),
        (&["send", "large.lip", "castle"], "no item is called"),
    ];
    for (arguments, cause) in cases {
        let Output { status, stderr, .. } = game.live(arguments);
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && message.contains(cause), "{message}");
    }
    game.stream(3);
    assert_eq!(game.home().heights[..], [0, 1, 2]);
}
