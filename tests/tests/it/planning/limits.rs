//! Legal sources whose searches would take hours or all memory, were `max_nodes` their only limit.

use etho_runtime::{PlanOutcome, Planning, SearchLimit, Type, Value};
use etho_tests::fuzz::SEARCH_BYTES;

use super::Stage;

/// Each action counts up a fact of its own, so the first expansions alone would fill the memory several times over.
#[test]
fn wide_states_stop_at_the_limit_of_memory() {
    let each = |write: &dyn Fn(usize) -> String, between| (0..200).map(write).collect::<Vec<_>>().join(between);
    let source = format!(
        r#"(vars: {{{}}}, root: Planner(max_nodes: 4000000000, goals: [(name: "never", want: "{}")], actions: [{}]))"#,
        each(&|n| format!(r#""f{n}": "int""#), ","),
        each(&|n| format!("f{n} % 2 == 2"), " && "),
        each(&|n| format!(r#"(name: "a{n}", effects: ["f{n} += 1"], cost: {})"#, 1000 + n), ","),
    );
    let mut stage = Stage::new(&source, Planning::immediate());
    let counted = allocation_counter::measure(|| assert_eq!(stage.tick(), "SearchTooLarge at line 1"));
    assert!((200 << 20..=SEARCH_BYTES).contains(&counted.bytes_max), "{} bytes", counted.bytes_max);
}

/// Each state costs a million rounds of a long expression. It is mostly skipped, which keeps the test quick.
fn costly(planning: Planning) -> Stage {
    let long = vec!["a.v * b.v != n"; 200].join(" && ");
    let long = vec![format!("({long})"); 10].join(" || ");
    let source = format!(
        r#"(records: ["item(v: int)"], inputs: {{"xs": "list(item, 1024)"}}, vars: {{"n": "int"}}, root: Planner(
            goals: [(name: "far", want: "n == 30")],
            actions: [(name: "up", effects: ["n += 1"],
                needs: "all(a in xs, all(b in xs, n >= 0 || {long}))")]))"#
    );
    Stage::new(&source, planning)
}

fn fill(stage: &mut Stage, length: usize) {
    let list = stage.crowd.list("xs", &[Type::Int]).unwrap();
    stage.crowd.set_list(stage.agent, list, &vec![Value::Int(1); length]).unwrap();
}

#[test]
fn costly_states_stop_at_the_limit_of_work_however_the_search_is_sliced() {
    let mut stage = costly(Planning::immediate());
    fill(&mut stage, 256);
    let report = stage.report(None);
    assert_eq!((report.outcome, report.limit), (PlanOutcome::SearchTooLarge, Some(SearchLimit::Work)));
    assert!((2..30).contains(&report.expanded), "{} states", report.expanded);

    let mut spread = costly(Planning::spread(1));
    fill(&mut spread, 256);
    assert_eq!(spread.wait(), (report.expanded as usize, "SearchTooLarge at line 2".into()));

    // The next search has all its work to do again.
    fill(&mut stage, 16);
    assert_eq!(stage.report(None).steps.len(), 30);
}
