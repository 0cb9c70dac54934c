//! No event is lost below the stated limit, whoever sends it and whatever happens before it is heard.

use etho_runtime::{Agent, Crowd, ErrorKind, Load, Pack, Replay, Spawn, Type, Value};

use super::{Log, crowd_of, pack_bytes};

/// `seen` counts the numbers that have come in order, from 1.
fn listener(max_events: u32) -> String {
    format!(
        r#"(max_events: {max_events}, vars: {{"seen": "int", "doomed": "bool", "spared": "bool"}},
        events: ["add(n: int)", "die", "spare", "echo", "shout"],
        root: Machine(states: [(name: "on", run: Sequence([Do("doomed = got('die')"), Do("spared = got('spare')")]),
            transitions: [
                (on: "add", when: "event.n == seen + 1", do: ["seen += 1"]),
                (on: "echo", do: ["send add(1)", "send add(2)", "send add(3)"]),
                (on: "shout", do: ["broadcast add(4)", "broadcast add(5)", "broadcast add(6)"]),
            ])]))"#
    )
}

fn send_numbers(crowd: &mut Crowd, agent: Agent, numbers: std::ops::RangeInclusive<i32>) {
    let add = crowd.event("add", &[Type::Int]).unwrap();
    numbers.for_each(|n| crowd.send(agent, add, &[Value::Int(n)]).unwrap());
}

fn send(crowd: &mut Crowd, agent: Agent, name: &str) -> Result<(), etho_runtime::Error> {
    let event = crowd.event(name, &[]).unwrap();
    crowd.send(agent, event, &[])
}

/// Ticks without a fault, and gives `seen`.
fn seen_after_a_tick(crowd: &mut Crowd, agent: Agent) -> i32 {
    assert_eq!(Log::of_tick(crowd, crowd.now() + 1), [""; 0]);
    let seen = crowd.key("seen").unwrap();
    crowd.get(agent, seen).unwrap()
}

#[test]
fn events_from_every_sender_come_in_order_whatever_the_room() {
    for max_events in [0, 1, 2, 8] {
        let (mut crowd, agents) = crowd_of(&listener(max_events), 2);
        let squad = crowd.new_squad();
        agents.iter().for_each(|&agent| crowd.join(agent, squad).unwrap());
        send(&mut crowd, agents[0], "echo").unwrap();
        send(&mut crowd, agents[1], "shout").unwrap();
        assert_eq!(seen_after_a_tick(&mut crowd, agents[0]), 0);
        send_numbers(&mut crowd, agents[0], 7..=40);
        send(&mut crowd, agents[0], "die").unwrap();
        assert_eq!(seen_after_a_tick(&mut crowd, agents[0]), 40);
        let got = ["doomed", "spared"].map(|name| crowd.key::<bool>(name).unwrap());
        assert_eq!(got.map(|key| crowd.get(agents[0], key).unwrap()), [true, false]);
        assert_eq!(crowd.waiting_events(agents[0]), Ok(0));
    }
}

#[test]
fn surplus_events_are_hashed_saved_snapshotted_and_replayed() {
    let (mut crowd, agents) = crowd_of(&listener(2), 70);
    let agent = agents[69];
    send_numbers(&mut crowd, agent, 1..=29);
    let before_the_last = crowd.state_hash();
    send_numbers(&mut crowd, agent, 30..=30);
    let (hash, save, one, snapshot) = (crowd.state_hash(), crowd.save(), crowd.save_agent(agent), crowd.snapshot());
    assert_ne!(hash, before_the_last);

    crowd.start_recording();
    send_numbers(&mut crowd, agent, 31..=35);
    assert_eq!(seen_after_a_tick(&mut crowd, agent), 35);
    let mut replay = Replay::open(&crowd.stop_recording().unwrap()).unwrap();
    assert_eq!(replay.step(&mut ()).unwrap().unwrap().difference, None);

    crowd.restore(&snapshot).unwrap();
    assert_eq!((crowd.state_hash(), seen_after_a_tick(&mut crowd, agent)), (hash, 30));
    crowd.load(&save, &Load::new(), &mut ()).unwrap();
    assert_eq!((crowd.state_hash(), seen_after_a_tick(&mut crowd, agent)), (hash, 30));
    let (copy, _) = crowd.load_agent(&one.unwrap(), &Load::new(), &mut ()).unwrap();
    assert_eq!(seen_after_a_tick(&mut crowd, copy), 30);
}

#[test]
fn a_reload_or_a_load_with_another_max_events_keeps_them() {
    for (before, after) in [(8, 1), (1, 8), (2, 3)] {
        let (mut crowd, agents) = crowd_of(&listener(before), 1);
        send_numbers(&mut crowd, agents[0], 1..=6);
        let edited = Pack::load(&pack_bytes(&[("test.ron", &listener(after))])).unwrap();
        let mut loaded = Crowd::new(&edited);
        assert!(loaded.load(&crowd.save(), &Load::new(), &mut ()).unwrap().report().kept_everything());
        assert!(crowd.reload(&edited, &mut ()).unwrap().kept_everything());
        assert_eq!([&mut crowd, &mut loaded].map(|crowd| seen_after_a_tick(crowd, agents[0])), [6, 6]);
    }
}

#[test]
fn the_next_agent_in_a_lane_hears_nothing_of_the_last_one() {
    let (mut crowd, agents) = crowd_of(&listener(2), 1);
    send_numbers(&mut crowd, agents[0], 1..=9);
    crowd.despawn(agents[0], &mut ()).unwrap();
    let next = crowd.spawn(agents[0].behavior(), &Spawn::new()).unwrap();
    send_numbers(&mut crowd, next, 1..=1);
    assert_eq!(seen_after_a_tick(&mut crowd, next), 1);
}

#[test]
fn past_the_limit_the_sender_and_the_fault_name_the_event() {
    let (mut crowd, agents) = crowd_of(&listener(2), 1);
    send_numbers(&mut crowd, agents[0], 1..=65_536);
    for name in ["die", "spare", "die"] {
        let error = send(&mut crowd, agents[0], name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert_eq!(error.to_string(), format!("the event `{name}` was refused: 65536 wait for this agent of `test`"));
    }
    let small = Load::new().memory_limit(100_000);
    assert_eq!(crowd.load(&crowd.save(), &small, &mut ()).unwrap_err().kind(), ErrorKind::Limit);
    crowd.sleep(agents[0]).unwrap();
    let fault = |name| {
        let why = "was refused because 65,536 events, or 4 MiB of them, were already waiting";
        format!("test.ron:2: agent 0 of `test` (#0): the event `{name}` {why}")
    };
    assert_eq!(Log::of_tick(&mut crowd, 0), ["die", "spare"].map(fault));
    assert_eq!(crowd.waiting_events(agents[0]), Ok(65_536));
}

#[test]
fn a_machine_hears_hundreds_of_raised_events() {
    let raises: String = (1..=900).map(|n| format!(r#""raise add({n})","#)).collect();
    let source = format!(
        r#"(vars: {{"seen": "int"}}, events: ["add(n: int)"], root: Machine(states: [(name: "on", enter: [{raises}],
            transitions: [(on: "add", when: "event.n == seen + 1", do: ["seen += 1"])])]))"#
    );
    let (mut crowd, agents) = crowd_of(&source, 1);
    assert_eq!(seen_after_a_tick(&mut crowd, agents[0]), 900);
}
