//! List vars, their defaults, records and `held` through saves, reloads and recordings.

use etho_runtime::{Batch, Crowd, ErrorKind, Game, List, Load, Spawn, Type, Value};

use super::{CallLog, SECOND, pack};
use crate::runtime::crowd_of;

fn ints(values: &[i32]) -> Vec<Value> {
    values.iter().map(|&value| value.into()).collect()
}

#[test]
fn a_list_that_is_shorter_than_its_default_loads_with_nothing_past_its_end() {
    let source = r#"(vars: {"ns": "list(int, 3) = [4, 5, 6]"}, commands: ["say(n: int)"],
        root: Sequence([Do("remove(n in ns, n > 4)"), Do("say(ns[0] + ns[1] + ns[2])")]))"#;
    let (mut crowd, _) = crowd_of(source, 1);
    assert_eq!(CallLog::of_tick(&mut crowd, 0, &[]), ["say Int(4)"]);
    let mut loaded = Crowd::new(&pack(source));
    loaded.load(&crowd.save(), &Load::new(), &mut ()).unwrap();
    assert_eq!(CallLog::of_tick(&mut loaded, SECOND, &[]), ["say Int(4)"]);
}

#[test]
fn a_reload_gives_new_lists_their_defaults_and_params_follow_theirs() {
    let (mut crowd, agents) =
        crowd_of(r#"(params: {"p": "list(int, 3) = [1, 2, 3]"}, vars: {"v": "list(int, 2) = [1]"}, root: Idle)"#, 1);
    let (test, p) = (crowd.behavior("test").unwrap(), crowd.list("p", &[Type::Int]).unwrap());
    let own = crowd.spawn(test, &Spawn::new().params(&[p.with(&ints(&[1, 2]))])).unwrap();
    let edited = r#"(params: {"p": "list(int, 3) = [9]"}, vars: {"v": "list(int, 2) = [8]", "w": "list(text, 2) = ['hi']"}, root: Idle)"#;
    crowd.reload(&pack(edited), &mut ()).unwrap();
    let (v, w, hi) =
        (crowd.list("v", &[Type::Int]).unwrap(), crowd.list("w", &[Type::Text]).unwrap(), crowd.text("hi"));
    let lists =
        [(agents[0], p), (own, p), (own, v), (own, w)].map(|(agent, list)| crowd.get_list(agent, list).unwrap());
    assert_eq!(lists, [ints(&[9]), ints(&[1, 2]), ints(&[1]), vec![hi.into()]]);
}

#[test]
fn a_record_keeps_its_fields_and_held_its_time_through_a_reload() {
    let (mut crowd, _) = crowd_of(
        r#"(records: ["pair(a: int, b: int)"], vars: {"r": "pair"}, inputs: {"on": "bool = true"},
        root: Sequence([Do("r = pair(1, 2)"), Check("held(on) > 99")]))"#,
        1,
    );
    crowd.tick(SECOND, &mut ());
    let edited = r#"(records: ["pair(c: int(5..9), b: int)"], vars: {"r": "pair"}, inputs: {"also": "bool", "on": "bool = true"},
        commands: ["say(n: int)"], root: Do("say(r.c * 100 + r.b * 10 + floor(held(on)))"))"#;
    let mut loaded = Crowd::new(&pack(edited));
    loaded.load(&crowd.save(), &Load::new(), &mut ()).unwrap();
    assert_eq!(CallLog::of_tick(&mut loaded, 4 * SECOND, &[]), ["say Int(523)"]);
}

#[test]
fn a_callback_writes_a_list_var_and_no_other() {
    struct Listener(List, List);
    impl Game for Listener {
        fn command(&mut self, batch: &mut Batch) {
            let row = batch.rows().next().unwrap();
            assert_eq!(batch.set_list(row, self.1, &[]).unwrap_err().kind(), ErrorKind::ReadOnly);
            assert_eq!(batch.set_list(row, self.0, &ints(&[1, 2, 3])).unwrap_err().kind(), ErrorKind::Limit);
            batch.set_list(row, self.0, &ints(&[1, 2])).unwrap();
        }
    }
    let (mut crowd, agents) = crowd_of(
        r#"(vars: {"v": "list(int, 2)"}, inputs: {"i": "list(int, 2)"}, commands: ["listen"],
        root: Sequence([Do("listen"), Do("push(v, 3)")]))"#,
        1,
    );
    let [v, i] = ["v", "i"].map(|name| crowd.list(name, &[Type::Int]).unwrap());
    crowd.tick(0, &mut Listener(v, i));
    assert_eq!(crowd.get_list(agents[0], v).unwrap(), ints(&[2, 3]));
}
