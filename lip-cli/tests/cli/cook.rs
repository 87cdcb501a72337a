//! `lip cook`: what it prints, kills, and steps under Ninja.

use crate::folder::Folder;
use fastrand::Rng;
use lip_testing::{files_in, nginx::Nginx};
use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

/// A TGA image of one grey.
fn image(side: u8, grey: u8) -> Vec<u8> {
    let header = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, side, 0, side, 0, 8, 0];
    [&header[..], &vec![grey; usize::from(side).pow(2)]].concat()
}

/// A triangle with these two files, whose image is its colour or its normal map.
fn model(buffer: &str, image: &str, is_normal: bool) -> String {
    let material = if is_normal {
        r#""normalTexture": {"index": 0}"#
    } else {
        r#""emissiveTexture": {"index": 0}"#
    };
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": {buffer:?}, "byteLength": 36}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
        "materials": [{{{material}}}], "textures": [{{"source": 0}}], "images": [{{"uri": {image:?}}}]}}"#
    )
}

impl Folder {
    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn cooked(&self, output: &str) -> Vec<(String, Vec<u8>)> {
        files_in(&self.path(output)).into_iter().filter(|it| it.0 != ".lip-cook").collect()
    }
}

#[test]
fn a_cook_says_what_it_has_done_and_why_and_fails_for_one_bad_source() {
    let folder = Folder::new();
    folder.put("art/a.tga", image(4, 9));
    folder.put("art/b.txt", "b");
    let cook = ["cook", "art", "-o", "out", "-j1"];
    assert_eq!(
        folder.ok(&cook),
        "cooked  a.tga: it has no output yet\ncopied  b.txt: it has no output yet\n1 cooked, 1 copied\n"
    );
    folder.put("art/a.tga", image(4, 10));
    fs::remove_file(folder.path("art/b.txt")).unwrap();
    assert_eq!(
        folder.ok(&cook),
        "cooked  a.tga: a.tga has changed\nremoved b.txt\n1 cooked, 1 removed\n"
    );
    assert_eq!(folder.json(&cook)["steps"][0]["outcome"], "up_to_date");
    assert_eq!(folder.ok(&["cook", "art", "-o", "out", "--list"]), "a.tga\ta.tga.lip\n");

    folder.put("art/c.vox", "VOX ");
    assert_eq!(folder.error(&cook), "error: c.vox: it ends within the header of a chunk\n");
    assert!(folder.error(&["cook", "nowhere", "-o", "out"]).starts_with("error: nowhere: "));
    assert!(folder.path("out/a.tga.lip").exists());
}

const NAMES: [&str; 4] = ["a", "b_mask", "deep/c", "deep/er/d"];
const RULES: [&str; 7] = [
    "texture.mips = false",
    "texture.usage = 'normal'",
    "texture.format = 'plain'",
    "gltf.quantize = false",
    "unit.compression = 'none'",
    "importer = 'raw'",
    "importer = 'skip'",
];

fn change_at_random(folder: &Folder, random: &mut Rng) {
    let name = |random: &mut Rng| random.choice(NAMES).unwrap();
    let any = |random: &mut Rng| {
        format!("art/{}.{}", name(random), random.choice(["tga", "gltf", "bin", "txt"]).unwrap())
    };
    let own = name(random);
    match random.u8(..12) {
        0..=2 => folder.put(&format!("art/{own}.tga"), image(8 << random.u8(..5), random.u8(..3))),
        3..=4 => {
            let mut other = |extension| {
                format!("{}{}.{extension}", "../".repeat(own.matches('/').count()), name(random))
            };
            let (buffer, image) = (other("bin"), other("tga"));
            folder.put(&format!("art/{own}.gltf"), model(&buffer, &image, random.bool()));
        }
        5..=6 => folder.put(&format!("art/{own}.bin"), [random.u8(..3); 36]),
        7 => folder.put(&any(random), "not what its name says"),
        8 => _ = fs::rename(folder.path(&any(random)), folder.path(&any(random))),
        9 => _ = fs::remove_file(folder.path(&any(random))),
        10 => _ = fs::remove_file(folder.path(&(any(random).replace("art/", "out/") + ".lip"))),
        _ => {
            let rule = |_| {
                format!(
                    "[[rule]]\nfiles = '{}'\n{}\n",
                    random.choice(["*", "deep", "*.tga", "a.*"]).unwrap(),
                    random.choice(RULES).unwrap()
                )
            };
            folder.put("art/lip-cook.toml", (0..2).map(rule).collect::<String>());
        }
    }
}

#[test]
fn after_any_edits_and_kills_a_cook_equals_a_clean_one() {
    let (seeds, mut kills) =
        (std::env::var("LIP_MODEL_SEEDS").map_or(4, |it| it.parse().unwrap()), 0);
    for seed in 0..seeds {
        let (folder, mut random) = (Folder::new(), Rng::with_seed(seed));
        folder.put("art/first.txt", "");
        (0..20).for_each(|_| change_at_random(&folder, &mut random));
        for round in 0..25 {
            (0..random.u8(1..6)).for_each(|_| change_at_random(&folder, &mut random));
            let target = if random.u8(..8) == 0 { "ps3" } else { "host" };
            let cache = if random.bool() { "cache" } else { "" };
            let cook = ["cook", "art", "-o", "out", "--target", target, "--cache", cache];
            if random.bool() {
                // The kill comes a moment after some step has ended, while others are being written.
                let mut child = folder
                    .command(&cook)
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .spawn()
                    .unwrap();
                BufReader::new(child.stdout.as_mut().unwrap())
                    .lines()
                    .take(random.usize(..3))
                    .for_each(drop);
                std::thread::sleep(std::time::Duration::from_micros(random.u64(..1500)));
                child.kill().unwrap();
                kills += usize::from(child.wait().unwrap().code().is_none_or(|code| code == 1));
                continue;
            }
            let status = folder.run(&cook).status;
            _ = fs::remove_dir_all(folder.path("clean"));
            assert_eq!(
                status,
                folder.run(&["cook", "art", "-o", "clean", "--target", target]).status
            );
            let [found, expected] = ["out", "clean"].map(|it| folder.cooked(it));
            let names =
                |files: &[(String, Vec<u8>)]| Vec::from_iter(files.iter().map(|it| it.0.clone()));
            assert_eq!(names(&found), names(&expected), "seed {seed}, round {round}");
            assert!(found == expected, "seed {seed}, round {round}");
        }
    }
    assert!(kills > 0);
}

#[cfg(unix)]
#[test]
fn what_a_cook_has_left_when_it_died_in_a_write_is_cleared_away() {
    let folder = Folder::new();
    folder.put("art/deep/long.ogg", vec![7; 1 << 20]);
    let script = r#"ulimit -c 0; ulimit -f 64; exec "$0" cook art -o out"#;
    let status = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_lip")])
        .current_dir(folder.path(""))
        .status();
    assert!(status.unwrap().code().is_none() && folder.cooked("out")[0].0.ends_with(".tmp"));
    fs::remove_dir_all(folder.path("art/deep")).unwrap();
    folder.ok(&["cook", "art", "-o", "out"]);
    assert!(folder.cooked("out").is_empty() && !folder.path("out/deep").exists());
}

#[cfg(unix)]
#[test]
fn ninja_runs_just_the_steps_whose_depfiles_name_what_has_changed() {
    if !lip_testing::has_program("ninja") {
        return;
    }
    let folder = Folder::new();
    let odd = "art/my $5 #1 é (copy).bin";
    folder.put("art/models/a b.gltf", model("../my $5 %231 é (copy).bin", "wall.tga", false));
    folder.put(odd, [0; 36]);
    folder.put("art/models/wall.tga", image(4, 1));
    folder.put("art/lip-cook.toml", "[[rule]]\nfiles = '*.bin'\nimporter = 'skip'");
    let mut plan = format!(
        "rule cook\n  command = '{}' cook art -o out --only \"$source\" --depfile $out.d --quiet\n  depfile = $out.d\n  \
         deps = gcc\n  restat = true\n  description = $source\n",
        env!("CARGO_BIN_EXE_lip")
    );
    for line in folder.ok(&["cook", "art", "-o", "out", "--list"]).replace(' ', "$ ").lines() {
        let (source, output) = line.split_once('\t').unwrap();
        plan += &format!("build out/{output}: cook art/{source}\n  source = {source}\n");
    }
    folder.put("build.ninja", plan);
    let ninja = || {
        let output =
            std::process::Command::new("ninja").current_dir(folder.path("")).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{printed}");
        let mut ran = Vec::from_iter(
            printed.lines().filter_map(|it| Some(it.split_once("] ")?.1.to_owned())),
        );
        ran.sort();
        // Ninja goes by dates, which move in ticks.
        std::thread::sleep(std::time::Duration::from_millis(30));
        ran
    };
    assert_eq!(ninja(), ["models/a b.gltf", "models/wall.tga"]);
    assert_eq!(ninja(), [""; 0]);
    folder.put(odd, [1; 36]);
    assert_eq!(ninja(), ["models/a b.gltf"]);
    folder.put(
        "art/lip-cook.toml",
        "[[rule]]\nfiles = '*.bin'\nimporter = 'skip'\n[[rule]]\nfiles = '*'\ntexture.mips = false",
    );
    assert_eq!(ninja(), ["models/a b.gltf", "models/wall.tga"]);
    assert_eq!(ninja(), [""; 0]);
    folder.ok(&["cook", "art", "-o", "whole"]);
    assert!(folder.cooked("out") == folder.cooked("whole"));
}

#[test]
fn a_cache_over_tls_is_used_only_if_it_is_trusted() {
    let Some((nginx, certificate)) = Nginx::start_tls("dav_methods PUT; create_full_put_path on;")
    else {
        return;
    };
    let (folder, url) = (Folder::new(), format!("https://{}", nginx.address()));
    folder.put("art/a.tga", image(4, 9));
    folder.put("ca.pem", certificate);
    let cook = |output, trust: &[&str]| {
        folder.json(&[&["cook", "art", "-o", output, "--cache", &url], trust].concat())
    };
    assert!(cook("1", &[])["warnings"][0].as_str().unwrap().contains("UnknownIssuer"));
    for (output, outcome) in [("2", "cooked"), ("3", "fetched")] {
        assert_eq!(
            cook(output, &["--cache-certificates", "ca.pem"])["steps"][0]["outcome"],
            outcome
        );
    }
}
