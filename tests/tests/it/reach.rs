//! Generated cases really reach every construct and every rule that is easy to get wrong.

use std::collections::{BTreeMap, BTreeSet};

use etho_tests::Script;
use etho_tests::generate::{BRANCHES, Project, Rng, Spelling};
use etho_tests::reference::{Behavior, World};

/// The most that are tried.
const PROJECTS: u64 = 2000;
/// Each construct must come into play in at least this many of them.
const ENOUGH: usize = 3;

/// A prefix, and what may follow it.
const CONSTRUCTS: &[(&str, &str)] = &[
    ("", "Check Success|Check Failure|Wait Success|Wait aborted|Idle aborted|Succeed Success|Fail Failure"),
    ("operator ", "Not|Negate|Select|Or|And|Equal|NotEqual|Less|LessEqual|Greater|GreaterEqual"),
    ("operator ", "Add|Subtract|Multiply|Divide|Remainder"),
    ("function ", "min|max|abs|sqrt|clamp|lerp|floor|ceil|round|vec3|distance|length|dot|normalize|since"),
    ("function ", "random|random_int|chance|got|in|start|len|any|all|count|sum|best"),
    ("function ", "highest|lowest|sin|cos|atan2|exp|pow|radians"),
    (
        "",
        "def|held is zero|held is positive|where is true|where is false|in a list: true|in a list: false|index by an enum",
    ),
    ("", "push, full: true|push, full: false|remove leaves some|remove leaves none|clear leaves none"),
    ("store ", "a record|a field|an element|an element's field|outside its list"),
    ("name ", "now|dt|self|succeeded|failed|ended"),
    ("", "index inside|index outside|query|tree argument"),
    ("assign ", "Set Var|Add Var|Subtract Var|Multiply Var|Set Shared|Add Shared|Subtract Shared|Multiply Shared"),
    ("event ", "Send|Broadcast|Raise"),
    ("call ", "Start|Update|Abort|Command"),
    ("the game sets ", "a var inside a call|an out parameter"),
    ("a think for ", "its spawn|the grid|an event|an end or a token|a deadline|an after"),
    ("", "a commit aborts|a statement commits|Random rests some|Random rests all"),
    ("", "Random rests all that do not fail|an element with twins leaves|an element with twins is followed"),
    ("WaitUntil ", "Success|Running|aborted"),
    ("", "ForEach goes through several|an option keeps an element that has left"),
    ("", "Resume forgets|Guard is locked|a reactive node is locked|Utility is locked|Planner is locked"),
    ("Cooldown refuses, keyed: ", "true|false"),
    ("Claim finds no token left, keyed: ", "true|false"),
    ("Claim holds a token, keyed: ", "true|false"),
    ("a token rests, keyed: ", "true|false"),
    ("claimed is ", "true, held by itself: false|false, held by itself: false|false, held by itself: true"),
    ("an order finds its agent: ", "true|false"),
    ("", "Claim loses its token|a token is contested|a broadcast is heard"),
    ("transition ", "on an event|on done.state|immediate|after|without a target|to several targets|internal"),
    ("transition ", "to its own state|from any state|together with another"),
    ("history ", "Shallow, remembers: true|Shallow, remembers: false|Deep, remembers: true|Deep, remembers: false"),
    ("", "transitions conflict|polled transitions conflict|a polled transition holds|a parallel state is done"),
    ("", "an inner machine starts after the events"),
    ("curve ", "Linear|Power|Logistic|Bell|Step|Smooth|Points|Curve"),
    ("combine ", "Product|Compensated|Geometric|Min"),
    (
        "an option ",
        "stays by margin|stays by min_time|sits out cooldown|sits out retry_after|sits out a failed element",
    ),
    ("", "another option takes over|another element takes over|a winner is drawn|a consideration is NaN"),
    ("a search finds ", "0 steps|1 steps|2 steps|3 steps"),
    ("", "a plan is kept|a goal is searched for again|another goal takes over|a step fails|an action is left out"),
    ("a goal ", "has no score|outscores an earlier one|leads by margin"),
    ("a goal's needs are ", "true|false"),
    (
        "",
        "another goal's element takes over|a step loses its when|a where rules a step out|an action's element is left out",
    ),
    ("", "a running step keeps an element that has left|a later step's element leaves|a later step's element moves"),
    ("a new search finds a cheaper plan: ", "true|false"),
    ("plans tie, by reward too: ", "true|false"),
    ("", "more events wait than max_events"),
    ("fault ", "List|Settling|Raised|Search"),
];

#[test]
fn every_construct_is_reached() {
    let outcomes = ["Success", "Failure", "Running", "aborted"];
    let nodes = BRANCHES.iter().chain(&["Do"]).flat_map(|node| outcomes.map(|outcome| format!("{node} {outcome}")));
    let nodes = nodes.filter(|what| !["ForceSuccess Failure", "ForceFailure Success"].contains(&what.as_str()));
    let others =
        CONSTRUCTS.iter().flat_map(|(prefix, rest)| rest.split('|').map(move |rest| format!("{prefix}{rest}")));
    let mut lacking: BTreeMap<String, usize> = nodes.chain(others).map(|what| (what, ENOUGH)).collect();
    for seed in 0..PROJECTS {
        let rng = &mut Rng::new(seed);
        // The rarest rules are those of these nodes.
        let project = match ["Utility", "Machine", "Planner", "Claim", "Random", "Resume"].get(seed as usize % 12) {
            Some(&"Resume") => Project::resumed(rng),
            Some(kind) => Project::rooted_in(kind, rng),
            None => Project::generate(rng),
        };
        let reached = reached(&project, rng);
        lacking.retain(|what, count| {
            *count -= usize::from(reached.contains(what));
            *count > 0
        });
        if lacking.is_empty() {
            return println!("{} projects reach every construct", seed + 1);
        }
    }
    panic!("how many more projects should have reached these: {lacking:?}");
}

#[test]
fn every_kind_of_node_is_resumed() {
    for kind in BTreeSet::from_iter(BRANCHES) {
        let is_resumed = |seed: &u64| {
            let rng = &mut Rng::new(*seed);
            reached(&Project::resumed_in(kind, rng), rng).contains(&format!("{kind} is resumed"))
        };
        assert_eq!((0..40).filter(is_resumed).take(ENOUGH).count(), ENOUGH, "{kind}");
    }
}

/// What comes into play when a few agents run a project.
fn reached(project: &Project, rng: &mut Rng) -> BTreeSet<String> {
    let sources = project.sources(Spelling::Ron);
    let behaviors: Vec<_> = project.behaviors().iter().map(|name| Behavior::load(name, &sources)).collect();
    let script = Script::for_crowd(3, 16, rng);
    let mut world = World::new(&behaviors);
    world.reached = Some(Default::default());
    for step in &script.steps {
        world.play(step);
        if (0..3).any(|agent| world.record(agent).ran_away()) {
            break;
        }
    }
    world.reached.unwrap()
}
