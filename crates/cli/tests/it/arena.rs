//! The arena as a tool drives it: a tick at a time, with picking, tracing and reloading.

use etho_arena::{Arena, Cast, Observer, Scene, Stage};
use etho_compiler::{MemorySources, Options, compile};
use etho_runtime::{Pack, TraceEvent};

fn cast(action: &str, call: &str) -> Cast {
    let sources = MemorySources::new().with("it.ron", format!(r#"(actions: ["{action}"], root: Do("{call}"))"#));
    Cast::new(Pack::load(compile(&sources, &["it.ron"], &Options::new()).pack().unwrap()).unwrap())
}

struct Traced(Vec<usize>);

impl Observer for Traced {
    fn trace(&mut self, id: usize, _: &TraceEvent<'_>) {
        self.0.push(id);
    }
}

#[test]
fn a_match_can_be_inspected_and_reloaded_while_it_runs() {
    let spawn = r#"{"name": "x", "team": "a", "behavior": "it.ron", "at": [1, 1], "count": 2}"#;
    let scene: Scene =
        serde_json::from_str(&format!(r#"{{"map": {{"Open": [9, 4]}}, "teams": ["a"], "spawns": [{spawn}]}}"#))
            .unwrap();
    let mut arena = Arena::new(&Stage::new(&scene, None).unwrap(), &cast("look_around", "look_around"), 0).unwrap();
    assert_eq!((arena.pick([1.0, 2.1], 0.0), arena.pick([7.0, 2.0], 1.0)), (Some(1), None));
    let mut traced = Traced(Vec::new());
    assert!(arena.trace(1, true) && !arena.trace(2, true));
    arena.step_with(&mut traced);
    traced.0.dedup();
    assert_eq!(traced.0, [1]);

    assert!(arena.reload(&cast("fly", "fly")).unwrap_err()[0].message.contains("`fly`"));
    arena.step();
    assert_eq!(arena.mind(0).unwrap().actions, ["look_around"]);
    arena.reload(&cast("move_to(point: vec3)", "move_to(vec3(8, 1, 0))")).unwrap();
    (0..20).for_each(|_| arena.step());
    let mind = arena.mind(0).unwrap();
    assert_eq!((mind.actions, mind.path), (vec!["move_to".to_owned()], vec![[8.0, 1.0]]));
    assert!(arena.frame().agents[0].position[0] > 3.0);
}
