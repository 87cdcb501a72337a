//! The shared cache, as a folder and on nginx.

use crate::{
    fixtures::swatch,
    importers::{Script, scripts},
    project::{Project, files_in, named, sound},
};
use lip_cook::{Cache, Outcome, Report};
use lip_testing::nginx::Nginx;
use sha2::{Digest, Sha256};
use std::{fs, path::Path};

const WRITABLE: &str = "dav_methods PUT; create_full_put_path on; client_max_body_size 0;";

/// A checkout on one more machine, cooked.
fn checkout(cache: &Cache, included: &str) -> (Project, Report) {
    let project = Project::new();
    project
        .write("a.script", "include b.txt\nfr salut")
        .write("b.txt", included)
        .write("c.png", swatch(128, [1, 2, 3, 255]));
    let report = sound(project.cooker().importer(scripts(1)).cache(cache.clone()).cook().unwrap());
    assert_eq!(named::<Script>(&first_unit(&project), "a.script").lines, [included]);
    (project, report)
}

fn first_unit(project: &Project) -> lip::Storage {
    let mut storage = lip::Storage::with_capacity(1 << 16);
    storage.load_file(project.path("out/a.script.lip")).unwrap();
    storage
}

fn outcomes(report: &Report) -> Vec<Outcome> {
    report.steps.iter().map(|it| it.outcome.clone()).collect()
}

/// `folder` is where the cache keeps its entries.
fn shares_and_checks(cache: &Cache, folder: &Path) {
    use Outcome::{Cooked, Fetched};
    let (first, report) = checkout(cache, "one");
    assert_eq!((outcomes(&report), report.warnings), (vec![Cooked, Cooked], vec![]));
    for (name, bytes) in files_in(&folder.join("cas")) {
        assert!(name.ends_with(&hex::encode(Sha256::digest(bytes))));
    }
    // Two branches differ only in a file that the source names.
    assert_eq!(outcomes(&checkout(cache, "two").1), [Cooked, Fetched]);
    for included in ["two", "one"] {
        assert_eq!(outcomes(&checkout(cache, included).1), [Fetched, Fetched]);
    }

    let mut random = fastrand::Rng::with_seed(1);
    for area in ["cas", "ac"].repeat(4) {
        for (name, mut bytes) in files_in(&folder.join(area)) {
            let at = bytes.len() - 1 - random.usize(..100);
            if random.bool() {
                bytes[at] ^= 1
            } else {
                bytes.truncate(at)
            }
            fs::write(folder.join(area).join(name), bytes).unwrap();
        }
        let (again, report) = checkout(cache, "one");
        assert!(
            outcomes(&report) == [Cooked, Cooked] && report.warnings[0].contains("damaged"),
            "{report:?}"
        );
        let (mended, report) = checkout(cache, "one");
        assert_eq!(outcomes(&report), [Fetched, Fetched]);
        assert!(
            [again, mended]
                .iter()
                .all(|it| files_in(&it.path("out")) == files_in(&first.path("out")))
        );
    }
}

#[test]
fn a_folder_shares_results_and_damage_only_costs_time() {
    let folder = tempfile::tempdir().unwrap();
    shares_and_checks(&Cache::at(folder.path()).unwrap(), folder.path());
}

#[test]
fn nginx_shares_results_and_damage_only_costs_time() {
    let Some(nginx) = Nginx::start(WRITABLE) else { return };
    shares_and_checks(&Cache::at(nginx.url("game/")).unwrap(), &nginx.root().join("game"));
    let is_bazels = |path: &str| {
        path.rsplit_once('/')
            .is_some_and(|it| ["/game/ac", "/game/cas"].contains(&it.0) && it.1.len() == 64)
    };
    assert!(nginx.requests().iter().all(|it| is_bazels(&it.target)));
}

#[test]
fn a_server_that_refuses_or_is_down_gives_one_warning_without_the_password() {
    let guarded = format!(
        "{WRITABLE} limit_except GET {{ auth_basic lip; auth_basic_user_file files/users; }}"
    );
    let Some(nginx) =
        Nginx::start(&format!("location / {{ {guarded} }} location /broken {{ return 503; }}"))
    else {
        return;
    };
    nginx.publish("users", b"wren:{PLAIN}secret\n");
    let cache = |password: &str, path: &str| {
        Cache::at(format!("http://wren:{password}@{}/{path}", nginx.address())).unwrap()
    };
    let warning = |cache: &Cache| {
        let report = checkout(cache, "one").1;
        assert!(
            outcomes(&report) == [Outcome::Cooked, Outcome::Cooked] && report.warnings.len() <= 1
        );
        report.warnings.concat()
    };
    let refused = warning(&cache("guess", "a"));
    assert!(
        refused.contains("cannot be written to: it answers 401") && !refused.contains("guess"),
        "{refused}"
    );
    assert!(warning(&cache("secret", "broken")).contains("went on without it: it answers 503"));
    assert_eq!(warning(&cache("secret", "a").read_only()) + &warning(&cache("secret", "a")), "");
    assert_eq!(
        outcomes(&checkout(&cache("guess", "a"), "one").1),
        [Outcome::Fetched, Outcome::Fetched]
    );
    let down = cache("secret", "a");
    drop(nginx);
    assert!(warning(&down).contains("went on without it"));
}
