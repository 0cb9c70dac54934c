//! Machines whose events, steps and loops are each within their cap, and together too much for one think.

use etho_format::Op;
use etho_runtime::{Agent, Crowd, Fault, FaultKind, Game, Pack, Type, Value};

use super::crowd_of;

#[derive(Default)]
struct Faults(Vec<(Agent, FaultKind)>);

impl Game for Faults {
    fn fault(&mut self, fault: &Fault) {
        self.0.push((fault.agent(), fault.kind()));
    }
}

/// On each `go`, counts in `n` through `steps` immediate transitions with this condition and these statements.
fn counter(steps: u32, when: &str, statements: &str, more_states: usize) -> String {
    let idle: String = (0..more_states).map(|n| format!(r#"(name: "idle{n}"),"#)).collect();
    format!(
        r#"(records: ["item(v: int)"], inputs: {{"xs": "list(item, 1024)"}}, vars: {{"n": "int", "left": "int"}}, shared: {{"all": "int"}},
            events: ["go"], max_events: 1024,
            root: Machine(states: [(name: "on", transitions: [
                (on: "go", do: ["left = {steps}"]),
                (immediate: true, when: "left > 0 && {when}", do: ["left -= 1", "n += 1", {statements}]),
            ]), {idle}]))"#
    )
}

/// Sends each agent so many events and ticks. Gives the faults, and how far each has counted.
fn flood(crowd: &mut Crowd, agents: &[(Agent, usize)]) -> (Vec<(Agent, FaultKind)>, Vec<i32>) {
    let (go, n, mut faults) = (crowd.event("go", &[]).unwrap(), crowd.key("n").unwrap(), Faults::default());
    for &(agent, events) in agents {
        crowd.set(agent, n, 0).unwrap();
        (0..events).for_each(|_| crowd.send(agent, go, &[]).unwrap());
    }
    crowd.tick(crowd.now() + 1, &mut faults);
    (faults.0, agents.iter().map(|&(agent, _)| crowd.get(agent, n).unwrap()).collect())
}

#[test]
fn loops_over_lists_stop_one_agents_machine_for_one_think() {
    let any = "any(a in xs, any(b in xs, a.v + b.v > 0))";
    let (mut crowd, agents) = crowd_of(&counter(900, &[any; 8].join(" && "), "", 0), 3);
    let xs = crowd.list("xs", &[Type::Int]).unwrap();
    for (&agent, length) in agents.iter().zip([1024, 1024, 1]) {
        crowd.set_list(agent, xs, &vec![Value::Int(1); length]).unwrap();
    }
    crowd.trace(agents[1], true).unwrap();
    let (mut faults, counts) = flood(&mut crowd, &[(agents[0], 1024), (agents[1], 1024), (agents[2], 6)]);
    faults.sort_by_key(|fault| fault.0);
    assert_eq!(faults, [(agents[0], FaultKind::TooMuchWork), (agents[1], FaultKind::TooMuchWork)]);
    // A step counts 16 full lists, itself, and 4 states and transitions. Plain code stops where optimised does.
    let steps = (1 << 26) / (16 * 1024 + 256 + 4) + 1;
    assert_eq!(counts, [steps, steps, 5400]);

    let (faults, counts) = flood(&mut crowd, &[(agents[0], 1)]);
    assert_eq!((faults, counts), (vec![], vec![900]));
}

#[test]
fn long_settlings_of_a_large_machine_are_bounded() {
    let (mut crowd, agents) = crowd_of(&counter(800, "true", "", 4096 - 256 - 4), 1);
    let (faults, counts) = flood(&mut crowd, &[(agents[0], 1024)]);
    assert_eq!((faults, counts), (vec![(agents[0], FaultKind::TooMuchWork)], vec![(1 << 26) / 4096 + 8]));
}

#[test]
fn a_loop_that_shares_is_refused() {
    let source = r#"(records: ["item(v: int)"], inputs: {"xs": "list(item, 4)"}, shared: {"all": "int"},
        root: Do("all += sum(a in xs, a.v)"))"#;
    let mut pack = etho_format::Pack::read(&super::pack_bytes(&[("test.ron", source)])).unwrap();
    let code = &mut pack.behaviors[0].program.code;
    let share = code.iter().find(|op| matches!(op, Op::Share { .. })).unwrap().clone();
    let body = code.iter().position(|op| matches!(op, Op::Each { .. })).unwrap() + 1;
    code[body] = share;
    assert!(Pack::load(&pack.write()).unwrap_err().to_string().contains("a loop sends, shares or claims"));
}

#[test]
fn shared_writes_that_wait_for_the_end_of_the_tick_are_bounded() {
    let (mut crowd, agents) = crowd_of(&counter(7, "true", &r#""all += 1","#.repeat(64), 0), 1);
    let (squad, all) = (crowd.new_squad(), crowd.key::<i32>("all").unwrap());
    crowd.join(agents[0], squad).unwrap();
    let (faults, counts) = flood(&mut crowd, &[(agents[0], 1024)]);
    assert_eq!((faults, counts), (vec![(agents[0], FaultKind::TooMuchWork)], vec![1025]));
    assert_eq!(crowd.get(agents[0], all), Ok(1025 * 64));
}
