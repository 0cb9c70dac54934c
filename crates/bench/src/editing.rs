//! The language server's workloads: what a keystroke in a behavior of 2,000 nodes waits for, through real pipes.

use std::io::{BufReader, PipeReader, PipeWriter, pipe};
use std::time::{Duration, Instant};

use etho_compiler::{MemorySources, Session, stack};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::harness::{Contest, Figure, Settings, Side, Unit, Workload};

const NODES: usize = 2000;
const PATH: &str = "/etho-bench/large.ron";
const URI: &str = "file:///etho-bench/large.ron";
/// The behavior starts with this, and the keystrokes add and remove an `x` after `hp`.
const EDITED: &str = "root: Guard(when: \"hp";

pub fn workloads() -> Vec<Workload> {
    let unit = Unit { label: "ms", scale: 1e3 };
    vec![
        Workload { name: "edit", about: "from a keystroke in 2,000 nodes to their diagnostics", unit, run: edit },
        Workload { name: "edit-complete", about: "complete a name in 2,000 nodes", unit, run: complete },
    ]
}

/// A keystroke that leaves an error is the cheaper kind, since the checker's analyses need a sound behavior. So only
/// those that leave the behavior sound are timed.
fn edit(settings: &Settings) -> Result<Vec<Figure>, String> {
    let text = behavior()?;
    let sources = MemorySources::new().with(PATH, text.as_str());
    let mut contest = Contest::new(settings, 2);
    contest.side("check-only", || {
        Timed::new(|| {
            let began = Instant::now();
            (etho_compiler::check(&sources, &[PATH]).diagnostics().len(), began.elapsed())
        })
    });
    contest.side("etho", || {
        let mut editor = Editor::open(&text);
        Timed::new(move || {
            assert_eq!(editor.type_over(0, "x")[0]["code"], "unknown-name");
            let began = Instant::now();
            (editor.type_over(1, "").len(), began.elapsed())
        })
    });
    contest.run()
}

fn complete(settings: &Settings) -> Result<Vec<Figure>, String> {
    let text = behavior()?;
    let mut contest = Contest::new(settings, 1);
    contest.side("etho", || {
        let mut editor = Editor::open(&text);
        Timed::new(move || {
            let (began, params) = (Instant::now(), json!({"textDocument": {"uri": URI}, "position": position(0)}));
            let items = editor.request("textDocument/completion", params);
            (items.as_array().expect("there are completions").len(), began.elapsed())
        })
    });
    contest.run()
}

/// A machine whose states hold trees, utility and planners in turn, over 200 keys and 100 actions.
fn behavior() -> Result<String, String> {
    const STATES: usize = 74;
    let list = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(",\n");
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
        "({EDITED} > 0\", run: Machine(states: [\n{}])),\ninputs: {{\"hp\": \"float\", \"target\": \"entity\", {}}},\n\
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
struct Timed<F> {
    work: F,
    count: usize,
}

impl<F: FnMut() -> (usize, Duration)> Timed<F> {
    fn new(work: F) -> Self {
        Self { work, count: 0 }
    }
}

impl<F: FnMut() -> (usize, Duration)> Side for Timed<F> {
    fn step(&mut self) {
        self.count = (self.work)().0;
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        vec![self.count as u32]
    }

    fn time(&mut self, steps: u32, _: &Settings) -> Duration {
        (0..steps).map(|_| (self.work)().1).sum()
    }
}

/// The server ends when this is dropped.
struct Editor {
    to: PipeWriter,
    from: BufReader<PipeReader>,
    version: i32,
}

impl Editor {
    fn open(text: &str) -> Self {
        let ((input, to), (from, output)) = (pipe().unwrap(), pipe().unwrap());
        let serve = move || etho_lsp::serve(&MemorySources::new(), Default::default(), BufReader::new(input), output);
        std::thread::spawn(move || stack::with_room(true, serve));
        let mut editor = Self { to, from: BufReader::new(from), version: 0 };
        editor.request("initialize", json!({"capabilities": {}}));
        let document = json!({"uri": URI, "languageId": "ron", "version": 0, "text": text});
        editor.diagnosed("textDocument/didOpen", json!({"textDocument": document}));
        editor
    }

    /// Replaces so many characters after [`EDITED`], and gives the diagnostics of the result.
    fn type_over(&mut self, length: usize, text: &str) -> Vec<Value> {
        self.version += 1;
        let change = json!({"range": {"start": position(0), "end": position(length)}, "text": text});
        let params = json!({"textDocument": {"uri": URI, "version": self.version}, "contentChanges": [change]});
        self.diagnosed("textDocument/didChange", params)
    }

    fn diagnosed(&mut self, method: &str, params: Value) -> Vec<Value> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.to).unwrap();
        match Message::read(&mut self.from).unwrap() {
            Some(Message::Notification(mut published)) if published.params["version"] == self.version => {
                std::mem::take(published.params["diagnostics"].as_array_mut().unwrap())
            }
            other => panic!("no diagnostics, but {other:?}"),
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

fn position(after: usize) -> Value {
    json!({"line": 0, "character": 1 + EDITED.len() + after})
}
