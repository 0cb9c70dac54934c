//! The language server's workloads: what a keystroke waits for, through real pipes, in a behavior of 2,000 nodes and
//! in a project of 300 behaviors that share a library.

use std::io::{BufReader, PipeReader, PipeWriter, pipe};
use std::time::{Duration, Instant};

use etho_compiler::{MemorySources, Session, stack};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::behaviors::Disk;
use crate::harness::{Contest, Figure, Settings, Side, Unit, Workload, self_timed};

const NODES: usize = 2000;
const BEHAVIORS: usize = 300;
const TREES: usize = 500;
/// The file of the large behavior.
const PATH: &str = "large.ron";
/// Every file has this on its first line, and the keystrokes add and remove an `x` after it.
const EDITED: &str = "Guard(when: \"hp";

pub fn workloads() -> Vec<Workload> {
    let unit = Unit { label: "ms", scale: 1e3 };
    vec![
        Workload { name: "edit", about: "from a keystroke in 2,000 nodes to their diagnostics", unit, run: edit },
        Workload { name: "edit-complete", about: "complete a name in 2,000 nodes", unit, run: complete },
        Workload {
            name: "edit-project",
            about: "the same among 300 behaviors on a 500-tree library",
            unit,
            run: project,
        },
    ]
}

/// A keystroke that leaves an error is the cheaper kind, since the checker's analyses need a sound behavior. So only
/// those that leave the behavior sound are timed.
fn edit(settings: &Settings) -> Result<Vec<Figure>, String> {
    let text = behavior()?;
    let sources = MemorySources::new().with(PATH, text.as_str());
    let mut contest = Contest::new(settings, 2);
    contest.side("check-only", || {
        timed(|| {
            let began = Instant::now();
            (etho_compiler::check(&sources, &[PATH]).diagnostics().len(), began.elapsed())
        })
    });
    contest.side("etho", || keystrokes(Editor::open(&[(PATH.into(), text.clone())], PATH)));
    contest.run()
}

fn complete(settings: &Settings) -> Result<Vec<Figure>, String> {
    let text = behavior()?;
    let mut contest = Contest::new(settings, 1);
    contest.side("etho", || completions(Editor::open(&[(PATH.into(), text.clone())], PATH)));
    contest.run()
}

/// Each side is timed by itself, since a server goes on checking a library's users after it has answered.
fn project(settings: &Settings) -> Result<Vec<Figure>, String> {
    let (files, mut figures) = (project_files(), Vec::new());
    for (side, file) in [("behavior", "behavior7.ron"), ("library", "library.ron")] {
        let mut contest = Contest::new(settings, 1);
        contest.side(side, || keystrokes(Editor::open(&files, file)));
        figures.extend(contest.run()?);
    }
    let mut contest = Contest::new(settings, 1);
    contest.side("complete", || completions(Editor::open(&files, "behavior7.ron")));
    figures.extend(contest.run()?);
    Ok(figures)
}

fn keystrokes(mut editor: Editor) -> impl Side {
    timed(move || {
        assert_eq!(editor.type_over(0, "x")[0]["code"], "unknown-name");
        let began = Instant::now();
        (editor.type_over(1, "").len(), began.elapsed())
    })
}

fn completions(mut editor: Editor) -> impl Side {
    timed(move || {
        let params = json!({"textDocument": {"uri": editor.uri}, "position": editor.position(0)});
        let began = Instant::now();
        let items = editor.request("textDocument/completion", params);
        (items.as_array().expect("there are completions").len(), began.elapsed())
    })
}

fn list(count: usize, item: &dyn Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",\n")
}

/// A library whose trees have a key and an action each, and behaviors that use ten of those trees.
fn project_files() -> Vec<(String, String)> {
    let tree = |at: usize| {
        let strike = format!("Sequence([Check(\"target != none\"), Do(\"act{at}(target)\"), Wait(1)])");
        format!("\"tree{at}\": {EDITED} > 0 && level{at} > 50\", run: Cooldown(seconds: 2, run: {strike}))")
    };
    let library = format!(
        "(trees: {{{}}},\ninputs: {{\"hp\": \"float\", \"target\": \"entity\", {}}},\nactions: [{}])",
        list(TREES, &tree),
        list(TREES, &|at| format!("\"level{at}\": \"float(0..100)\"")),
        list(TREES, &|at| format!("\"act{at}(who: entity)\"")),
    );
    let behavior = |number: usize| {
        let trees = list(10, &|at| format!("Do(\"tree{}\")", (number * 7 + at) % TREES));
        let text = format!("(use: [\"library.ron\"], root: {EDITED} < 900\", run: ReactiveSelector([{trees}, Idle])))");
        (format!("behavior{number}.ron"), text)
    };
    (0..BEHAVIORS).map(behavior).chain([("library.ron".into(), library)]).collect()
}

/// A machine whose states hold trees, utility and planners in turn, over 200 keys and 100 actions.
fn behavior() -> Result<String, String> {
    const STATES: usize = 74;
    let state = |state: usize| {
        let (key, done) = (|at: usize| (state * 7 + at) % 100, |at: usize| format!("done{}", (state + at) % 100));
        let act = |at: usize| format!("Do(\"act{}(target)\")", key(at));
        let tree =
            |at: usize| format!("Sequence([Check(\"level{} < {} && !{}\"), {}])", key(at), 10 + at, done(at), act(at));
        let run = match state % 3 {
            0 => format!("ReactiveSelector([{}, Wait(1), Idle])", list(8, &tree)),
            1 => {
                let option = |at: usize| {
                    let consider = format!("[(of: \"level{}\", range: (0, 100), curve: Smooth)]", key(at + 1));
                    format!("(name: \"o{at}\", consider: {consider}, run: {})", tree(at))
                };
                format!("Timeout(seconds: 9, run: Repeat(run: Utility(options: [{}])))", list(8, &option))
            }
            _ => {
                let step = |at: usize| {
                    let needs = if at == 0 { "target != none".to_owned() } else { done(at - 1) };
                    format!(
                        "(name: \"s{at}\", needs: \"{needs}\", effects: [\"{} = true\"], run: {})",
                        done(at),
                        tree(at)
                    )
                };
                let goals = format!("[(name: \"g\", want: \"{}\")]", done(7));
                format!("Timeout(seconds: 9, run: Repeat(run: Planner(goals: {goals}, actions: [{}])))", list(8, &step))
            }
        };
        let (next, far) = ((state + 1) % STATES, (state * 5 + 3) % STATES);
        let ways = format!(
            "(to: \"s{next}\", when: \"level{} > 90\"), (to: \"s{far}\", on: \"hit\", when: \"event.damage > hp\")",
            key(9)
        );
        format!("(name: \"s{state}\", enter: [\"{} = false\"], run: {run}, transitions: [{ways}])", done(3))
    };
    let text = format!(
        "(root: {EDITED} > 0\", run: Machine(states: [\n{}])),\ninputs: {{\"hp\": \"float\", \"target\": \"entity\", {}}},\n\
         vars: {{{}}},\nactions: [{}],\nevents: [\"hit(damage: float)\"])",
        list(STATES, &state),
        list(100, &|at| format!("\"level{at}\": \"float(0..100)\"")),
        list(100, &|at| format!("\"done{at}\": \"bool\"")),
        list(100, &|at| format!("\"act{at}(who: entity)\"")),
    );
    let sources = MemorySources::new().with(PATH, text.as_str());
    let mut session = Session::new(&sources);
    let Some(behavior) = session.behavior(PATH) else { return Err(format!("{:#?}", session.finish().diagnostics())) };
    let nodes = behavior.nodes().len();
    if nodes == NODES { Ok(text) } else { Err(format!("the behavior has {nodes} nodes, not {NODES}")) }
}

/// Work that times itself on the wall clock, since the server has threads of its own. It gives a count to compare.
fn timed(mut work: impl FnMut() -> (usize, Duration)) -> impl Side {
    self_timed(move |steps| {
        (0..steps)
            .map(|_| work())
            .fold((Duration::ZERO, [0]), |(total, _), (count, time)| (total + time, [count as u32]))
    })
}

/// An editor with one file open. The server ends when this is dropped.
struct Editor {
    to: PipeWriter,
    from: BufReader<PipeReader>,
    uri: String,
    /// Where [`EDITED`] ends in the first line.
    column: usize,
    version: i32,
    _folder: TempDir,
}

impl Editor {
    /// Writes `files` to a folder, waits until the server has checked them all, and opens one.
    fn open(files: &[(String, String)], name: &str) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        // Files are checked in the order of their names, so this one's warning comes last.
        std::fs::write(folder.path().join("zz.ron"), r#"(actions: ["unused"], root: Idle)"#).unwrap();
        let root = format!("file:///{}", folder.path().to_string_lossy().replace('\\', "/").trim_start_matches('/'));
        let text = &files.iter().find(|(own, _)| own == name).expect("the file is among them").1;
        let column = text.find(EDITED).expect("every file has it") + EDITED.len();

        let ((input, to), (from, output)) = (pipe().unwrap(), pipe().unwrap());
        let serve = move || etho_lsp::serve(&Disk, Default::default(), BufReader::new(input), output);
        std::thread::spawn(move || stack::with_room(true, serve));
        let (from, uri) = (BufReader::new(from), format!("{root}/{name}"));
        let mut editor = Self { to, from, uri, column, version: 0, _folder: folder };
        editor.request("initialize", json!({"rootUri": root, "capabilities": {}}));
        editor.notify("initialized", json!({}));
        editor.published(|params| params["uri"].as_str().is_some_and(|uri| uri.ends_with("/zz.ron")));
        let document = json!({"uri": editor.uri, "languageId": "ron", "version": 0, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        editor.published(|params| params["version"] == 0);
        editor
    }

    /// Replaces so many characters after [`EDITED`], and gives the diagnostics of the result.
    fn type_over(&mut self, length: usize, text: &str) -> Vec<Value> {
        self.version += 1;
        let (version, range) = (self.version, json!({"start": self.position(0), "end": self.position(length)}));
        let (document, change) = (json!({"uri": self.uri, "version": version}), json!({"range": range, "text": text}));
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        self.published(|params| params["version"] == version)
    }

    fn position(&self, after: usize) -> Value {
        json!({"line": 0, "character": self.column + after})
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.to).unwrap();
    }

    /// The next diagnostics that are published with such parameters.
    fn published(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Vec<Value> {
        loop {
            match Message::read(&mut self.from).unwrap() {
                Some(Message::Notification(mut sent)) if is_awaited(&sent.params) => {
                    return std::mem::take(sent.params["diagnostics"].as_array_mut().unwrap());
                }
                Some(Message::Notification(sent)) if sent.method == "textDocument/publishDiagnostics" => {}
                other => panic!("no diagnostics, but {other:?}"),
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(0.into(), method.to_owned(), params)).write(&mut self.to).unwrap();
        match Message::read(&mut self.from).unwrap() {
            Some(Message::Response(response)) => response.response_result.unwrap(),
            other => panic!("no response, but {other:?}"),
        }
    }
}
