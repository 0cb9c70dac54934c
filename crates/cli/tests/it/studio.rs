//! `etho studio`, through its socket. The page itself is tested in a browser, from `crates/studio/web/tests`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::folder::{Folder, repository};

pub const CAT: &str = r#"(inputs: {"hp": "float(0..100) = 100"}, actions: ["nap", "run"],
    root: ReactiveSelector([Guard(when: "hp < 50", run: Do("run")), Do("nap")]))"#;

pub struct Studio {
    child: Child,
    address: String,
    token: String,
}

impl Studio {
    pub fn start(folder: &Folder, path: &str) -> Self {
        Self::start_with(folder, &["studio", path])
    }

    pub fn start_with(folder: &Folder, args: &[&str]) -> Self {
        let mut child = folder.command(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let parts: Vec<_> = url.split('/').collect();
        Self { child, address: parts[2].into(), token: parts[3].into() }
    }

    fn send(&self, start: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let head = format!("{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Type: application/json\r\n");
        stream.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let body = reply.split_off(reply.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        (str::from_utf8(&reply[9..12]).unwrap().parse().unwrap(), body)
    }

    pub fn recording(&self) -> Vec<u8> {
        self.send(&format!("GET /{}/recording", self.token), &format!("Host: {}\r\n", self.address), "").1
    }

    pub fn post(&self, route: &str, body: Value) -> Result<Value, String> {
        let (start, host) = (format!("POST /{}/{route}", self.token), format!("Host: {}\r\n", self.address));
        match self.send(&start, &host, &body.to_string()) {
            (200, body) => Ok(serde_json::from_slice(&body).unwrap()),
            (_, body) => Err(String::from_utf8(body).unwrap()),
        }
    }

    #[track_caller]
    pub fn order(&self, order: Value) -> Value {
        self.post("engine", order).unwrap()
    }

    /// The play, once its replay has caught up.
    pub fn play(&self) -> Value {
        self.look(json!({}))
    }

    pub fn look(&self, at: Value) -> Value {
        let mut looks = std::iter::repeat_with(|| self.order(json!({"ask": "look", "at": at}))["play"].take());
        looks.find(|play| play["progress"].is_null()).unwrap()
    }

    pub fn parts(&self) -> Vec<Value> {
        let play = self.play();
        let chart =
            self.order(json!({"ask": "chart", "version": play["newest"], "behavior": play["think"]["behavior"]}));
        chart["parts"].as_array().unwrap().clone()
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let folder = Folder::with(&[("cat.ron", CAT)]);
    let studio = Studio::start(&folder, ".");
    let (port, token) = (studio.address.strip_prefix("127.0.0.1:").unwrap(), &studio.token);
    let own = format!("Host: {}\r\n", studio.address);
    for (method, route) in [("GET", ""), ("GET", "studio.js"), ("GET", "news/0"), ("POST", "files"), ("POST", "engine")]
    {
        let body = json!({"ask": if route == "files" { "list" } else { "refresh" }}).to_string();
        let body = if method == "POST" { &body } else { "" };
        let status = |token: &str, headers: &str| studio.send(&format!("{method} /{token}/{route}"), headers, body).0;
        assert_eq!(status(token, &own), 200);
        assert_eq!(status(token, &format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n")), 200);
        for wrong in ["", &token[1..], &"0".repeat(32)] {
            assert_eq!(status(wrong, &own), 403);
        }
        for host in [format!("other.invalid:{port}"), format!("127.0.0.1.invalid:{port}"), "127.0.0.1:1".into()] {
            assert_eq!(status(token, &format!("Host: {host}\r\n")), 403);
            assert_eq!(status(token, &format!("{own}Origin: http://{host}\r\n")), 403);
        }
        assert_eq!(status(token, &format!("{own}Origin: null\r\n")), 403);
    }
    assert_ne!(*token, Studio::start(&folder, ".").token);
}

#[cfg(unix)]
#[test]
fn only_behavior_files_under_the_folder_are_touched() {
    let secret = "(about: \"secret\")";
    let others = ["outside.ron", "ai/notes.txt", "ai/.hidden/own.ron"];
    let folder = Folder::with(&[("ai/cat.ron", CAT), ("ai/package.json", r#"{"version": "1.0.0", "secret": 1}"#)]);
    others.iter().for_each(|path| folder.write(path, secret));
    for (link, target) in [
        ("out.ron", "../outside.ron"),
        ("up", ".."),
        ("notes.ron", "notes.txt"),
        ("gone.ron", "../new.ron"),
        ("twin.ron", "cat.ron"),
    ] {
        std::os::unix::fs::symlink(target, folder.path("ai").join(link)).unwrap();
    }
    let studio = Studio::start(&folder, "ai");
    let listed = studio.post("files", json!({"ask": "list"})).unwrap();
    assert_eq!(listed, json!([{"path": "cat.ron", "kind": "behavior"}, {"path": "twin.ron", "kind": "behavior"}]));

    let absolute = folder.path("outside.ron");
    let paths = ["../outside.ron", absolute.to_str().unwrap(), "out.ron", "up/outside.ron", "up/new.ron", "gone.ron"];
    for path in paths.into_iter().chain(["notes.txt", "notes.ron", ".hidden/own.ron", "package.json", "new.sh"]) {
        let read = studio.post("files", json!({"ask": "read", "path": path}));
        assert!(read.as_ref().is_err() || read == Ok(Value::Null), "{path}: {read:?}");
        let saved = studio.post("files", json!({"ask": "save", "path": path, "text": "{}", "stamp": null}));
        assert!(saved.is_err() || saved == Ok(Value::Null), "{path}: {saved:?}");
        let user = json!({"ask": "check", "path": "cat.ron", "text": format!("(use: [{path:?}])")});
        let problems = studio.post("files", user).unwrap();
        assert!(
            ["unreadable-file", "unknown-format"].contains(&problems[0]["code"].as_str().unwrap()),
            "{path}: {problems}"
        );
    }
    others.iter().for_each(|path| assert_eq!(folder.read(path), secret));
    assert!(!folder.path("new.ron").exists() && !folder.path("ai/new.sh").exists());

    let stamp = studio.post("files", json!({"ask": "read", "path": "twin.ron"})).unwrap()["stamp"].take();
    studio.post("files", json!({"ask": "save", "path": "twin.ron", "text": "(root: Idle)", "stamp": stamp})).unwrap();
    assert!(folder.path("ai/twin.ron").is_symlink() && folder.read("ai/cat.ron") == "(root: Idle)");
}

#[test]
fn a_save_keeps_the_encoding_and_spares_a_newer_edit() {
    let windows = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let folder = Folder::with(&[]);
    folder.write("cat.ron", windows(CAT));
    let studio = Studio::start(&folder, "cat.ron");
    let read = studio.post("files", json!({"ask": "read", "path": "cat.ron"})).unwrap();
    assert_eq!(read["text"], CAT);
    let save = |text: &str, stamp: &Value| {
        studio.post("files", json!({"ask": "save", "path": "cat.ron", "text": text, "stamp": stamp}))
    };

    let edited = CAT.replace("hp < 50", "hp > 50");
    let stamp = save(&edited, &read["stamp"]).unwrap();
    assert_eq!(fs::read(folder.path("cat.ron")).unwrap(), windows(&edited));
    assert_eq!(studio.play()["think"]["running"][0]["name"], "run");

    folder.write("cat.ron", "(root: Idel)");
    assert_eq!((save(CAT, &stamp), save(CAT, &Value::Null)), (Ok(Value::Null), Ok(Value::Null)));
    assert_eq!(folder.read("cat.ron"), "(root: Idel)");
    studio.order(json!({"ask": "set", "key": "hp", "value": "10"}));
    let play = studio.play();
    assert_eq!(
        (&play["think"]["running"][0]["name"], &play["unbuilt"]["errors"][0]["place"]["from"]),
        (&json!("nap"), &json!([1, 8]))
    );
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_drag_rewrites_only_its_numbers() {
    let ron = |[a, b, c, d]: [&str; 4]| {
        format!(
            "(inputs: {{\"x\": \"float\"}}, root: Utility(options: [(name: \"é 0.5\", run: Idle, consider: [\r\n\
             (of: \"x * 0.5\", curve: Logistic(midpoint: {a} /* 0.5 */, steepness: {b}), range: (0,   {c})),\r\n\
             (of: \"x\", curve: Points([(0, 0), (0.5, {d}), (1, 1)]))])]))"
        )
    };
    let json = |[a, b, c, d]: [&str; 4]| {
        format!(
            r#"{{"inputs": {{"x": "float"}}, "root": {{"Utility": {{"options": [{{"name": "o", "run": "Idle", "consider": [
            {{"of": "x", "range": [0, {c}], "curve": {{"Logistic": {{"midpoint": {a}, "steepness": {b}}}}}}},
            {{"of": "x + 1", "curve": {{"Points": [[0, 0], [0.5, {d}], [1, 1]]}}}}]}}]}}}}}}"#
        )
    };
    for (name, text) in [("a.ron", &ron as &dyn Fn([&str; 4]) -> String), ("a.json", &json)] {
        let folder = Folder::with(&[(name, &text(["0.5", "1e1", "2.0", "0.5"]))]);
        let studio = Studio::start(&folder, name);
        let parts = Vec::from_iter(studio.parts().into_iter().filter(|part| part["kind"] == "consideration"));
        let set_curve = |curve: usize, range: Value, numbers: Value| {
            let read = studio.post("files", json!({"ask": "read", "path": name}))?;
            let part = json!({"file": name, "path": parts[curve]["path"]});
            let gesture = json!({"do": "setCurve", "behavior": name, "part": part, "range": range, "curve": numbers});
            let request = json!({"texts": {name: read["text"]}, "request": {"ask": "gesture", "gesture": gesture}});
            let change = studio.post("edit", request)?["changes"][0].take();
            let mut lines = Vec::from_iter(read["text"].as_str().unwrap().split_inclusive('\n'));
            let [from, to] = [0, 1].map(|end| lines.len().min(change["lines"][end].as_u64().unwrap() as usize));
            lines.splice(from..to, change["text"].as_str());
            studio.post("files", json!({"ask": "save", "path": name, "text": lines.concat(), "stamp": read["stamp"]}))
        };
        set_curve(0, json!([]), json!([null, 0.25])).unwrap();
        set_curve(0, json!([null, 30]), json!([])).unwrap();
        set_curve(1, json!([]), json!([null, null, null, 0.875, null, null])).unwrap();
        assert_eq!(folder.read(name), text(["0.25", "1e1", "30.0", "0.875"]));
        assert!(set_curve(1, json!([]), json!([1])).unwrap_err().contains("another shape"));
    }
}

#[test]
fn files_are_created_and_renamed_with_the_paths_in_them() {
    let (base, user) = (r#"(use: ["lib/x.ron"], root: Idle)"#, "(\r\nextends: \"../base.ron\" /* kept */)");
    let folder = Folder::with(&[("base.ron", base), ("lib/x.ron", "(vars: {})"), ("more/user.ron", user)]);
    let studio = Studio::start(&folder, "base.ron");
    let create = |path| studio.post("files", json!({"ask": "create", "path": path, "template": "machine"}));
    let rename = |from, to| studio.post("files", json!({"ask": "move", "from": from, "to": to}));
    create("lib/new.json").unwrap();
    assert!(create("base.ron").unwrap_err().contains("already") && !folder.path("base.test.ron").exists());
    assert!(create("../out.ron").unwrap_err().contains("outside") && create("a.test.ron").is_err());
    rename("lib/new.json", "night.json").unwrap();
    rename("base.ron", "more/root.ron").unwrap();
    assert_eq!(folder.read("more/root.ron"), base.replace("lib/", "../lib/"));
    assert_eq!(folder.read("more/user.ron"), user.replace("../base", "root"));
    assert!(rename("more/root.ron", "lib/x.ron").unwrap_err().contains("already"));
    assert!(rename("more/root.ron", "root.json").unwrap_err().contains("convert"));
    folder.etho(&["test", "."]).exits(0).says("1 passed");
}

#[test]
fn every_example_plays_is_explained_and_gives_a_test_that_passes() {
    let folder = Folder::with(&[]);
    for inner in ["", "arena/", "arena/library/"] {
        for entry in fs::read_dir(repository().join("behaviors").join(inner)).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_file() && !name.contains(".test.") && !name.starts_with("battle") {
                folder.write(&format!("{inner}{name}"), fs::read(entry.path()).unwrap());
            }
        }
    }
    let studio = Studio::start(&folder, ".");
    let files = studio.post("files", json!({"ask": "list"})).unwrap();
    let playable: Vec<_> = files.as_array().unwrap().iter().filter(|file| file["kind"] != "library").collect();
    assert!(playable.len() > 20);
    for (number, file) in playable.into_iter().enumerate() {
        studio.order(json!({"ask": "open", "path": file["path"]}));
        (0..3).for_each(|_| drop(studio.order(json!({"ask": "step"}))));
        let think = studio.play()["think"]["number"].take();
        assert_eq!(think, 3, "{file}");
        for part in studio.parts() {
            let why = studio.order(json!({"ask": "why", "think": think, "key": part["key"]}));
            assert_ne!(why["headline"], "", "{file}: {part}");
        }
        let keep = json!({"ask": "transcribe", "path": format!("saved/{number}.test.ron"), "name": "it \"works\"", "think": think});
        fs::create_dir_all(folder.path("saved")).unwrap();
        assert_eq!(studio.post("engine", keep.clone()).map(drop), Ok(()), "{file}");
        assert!(studio.post("engine", keep).unwrap_err().contains("exists already"));
    }
    folder.etho(&["test", "saved"]).exits(0);
}

#[test]
fn what_cannot_be_opened_is_refused_by_name() {
    let folder = Folder::with(&[("cat.ron", CAT), ("notes.txt", ""), ("other/dog.ron", "(root: Idle)")]);
    folder.etho(&["studio", "gone"]).exits(2).says("`gone`");
    folder.etho(&["studio", "notes.txt"]).exits(2).says("not a folder, a behavior or a scene");
    folder.etho(&["studio", ".", "--attach", "nonsense"]).exits(1).says("etho://127.0.0.1:PORT/TOKEN");
    folder.etho(&["run", "cat.ron", "--agents", "2", "--ticks", "2", "--record", "cat.rec"]).exits(0);
    folder.etho(&["studio", "other", "--recording", "cat.rec"]).exits(1).says("no source of `cat`");
    let studio = Studio::start(&folder, ".");
    folder.etho(&["studio", ".", "--port", studio.address.rsplit(':').next().unwrap()]).exits(2).says("address in use");
}

#[test]
fn a_result_ends_one_running_call() {
    let volley = r#"Sequence([Do("shoot(1)"), Do("shoot(2)")])"#;
    let gunner = format!(r#"(actions: ["shoot(n: int)"], root: Parallel([Do("shoot(0)"), {volley}]))"#);
    let folder = Folder::with(&[("gunner.ron", &gunner)]);
    let studio = Studio::start(&folder, "gunner.ron");
    studio.order(json!({"ask": "end", "action": "shoot", "position": 1, "status": "success"}));
    let running = studio.play()["think"]["running"].take();
    assert_eq!((&running[0]["text"], &running[1]["text"]), (&json!("shoot(0)"), &json!("shoot(2)")));
}

#[test]
fn going_on_from_the_past_keeps_that_past_and_takes_the_edits() {
    let folder = Folder::with(&[("cat.ron", CAT)]);
    let studio = Studio::start(&folder, "cat.ron");
    studio.order(json!({"ask": "set", "key": "hp", "value": "40"}));
    folder.write("cat.ron", CAT.replace("hp < 50", "hp < 20"));
    studio.order(json!({"ask": "refresh"}));
    studio.order(json!({"ask": "rewind", "think": 1}));
    let play = studio.play();
    assert_eq!((&play["think"]["running"][0]["name"], &play["think"]["version"]), (&json!("nap"), &play["newest"]));
    assert_eq!(studio.look(json!({"think": 1}))["think"]["running"][0]["name"], "run");
}

#[test]
fn of_two_sources_with_one_name_the_recorded_one_is_taken() {
    for (recorded, other) in [("cat.ron", "backup/cat.ron"), ("z/cat.ron", "cat.ron")] {
        let folder = Folder::with(&[(recorded, CAT), (other, "(root: Idle)")]);
        folder.etho(&["run", recorded, "--agents", "1", "--ticks", "2", "--record", "cat.rec"]).exits(0);
        let studio = Studio::start_with(&folder, &["studio", ".", "--recording", "cat.rec"]);
        assert_eq!(studio.parts()[0]["place"]["file"], recorded);
    }
}

#[test]
fn a_scene_keeps_its_seed_through_an_edit_and_the_dead_do_nothing() {
    let scene = r#"(map: Rows(["....", "....", "...."]), teams: ["a", "b"], spawns: [
        (name: "a", behavior: "prey.ron", team: "a", at: (1, 1), hp: 1), (name: "b", behavior: "wolf.ron", team: "b", at: (2, 1), view: 360)])"#;
    let wolf = r#"(inputs: {"foe": "entity"}, actions: ["attack(who: entity)"], root: Do("attack(foe)"))"#;
    let folder = Folder::with(&[("hunt.scene.ron", scene), ("prey.ron", "(root: Idle)"), ("wolf.ron", wolf)]);
    let studio = Studio::start(&folder, "hunt.scene.ron");
    studio.order(json!({"ask": "restart", "seed": 5}));
    folder.write("hunt.scene.ron", format!("// A comment.\n{scene}"));
    studio.order(json!({"ask": "refresh"}));
    assert_eq!(studio.play()["source"]["seed"], "5");
    assert_ne!(studio.play()["think"]["marks"], json!({}));

    (0..100).for_each(|_| drop(studio.order(json!({"ask": "step"}))));
    let play = studio.play();
    assert!(play["gone"].as_f64().is_some_and(|gone| gone < play["seconds"].as_f64().unwrap()), "{}", play["gone"]);
    assert_eq!(play["think"]["marks"], json!({}));
}

#[test]
fn the_list_leaves_out_ignored_and_foreign_files() {
    let files = [("cat.ron", CAT), ("old/cat.ron", CAT), (".gitignore", "old/"), ("settings.ron", "(volume: 1)")];
    let folder = Folder::with(&files);
    let listed = Studio::start(&folder, ".").post("files", json!({"ask": "list"})).unwrap();
    assert_eq!(listed, json!([{"path": "cat.ron", "kind": "behavior"}]));
}

#[test]
fn it_plots_a_curve_that_is_being_dragged() {
    let folder = Folder::with(&[]);
    folder.write("cat.ron", CAT);
    let studio = Studio::start(&folder, "cat.ron");
    let curve = |shape: &str, numbers: Value| {
        studio.post("engine", json!({"ask": "curve", "shape": shape, "numbers": numbers}))
    };
    assert!(curve("Power", json!([2])).unwrap().as_array().unwrap().contains(&json!([0.5, 0.25])));
    assert!(curve("Points", json!([0, 1, 0.333, 0.25])).unwrap().as_array().unwrap().contains(&json!([0.333, 0.25])));
    assert!(curve("Bell", json!([1])).unwrap_err().contains("count of numbers"));
}
