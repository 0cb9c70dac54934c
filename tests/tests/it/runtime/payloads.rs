//! Payloads that differ between the events of one transition.

use etho_runtime::{Type, Value};

use super::crowd_of;

#[test]
fn a_field_that_is_an_int_in_one_event_and_a_float_in_another_widens() {
    let source = r#"(events: ["hit.a(d: int)", "hit.b(x: bool, d: float)", "hit.c(d: int)"], vars: {"sum": "float"},
        root: Machine(states: [(name: "on", transitions: [(on: "hit", do: ["sum += event.d"])])]))"#;
    let (mut crowd, agents) = crowd_of(source, 1);
    for (name, payload) in
        [("hit.a", &[Value::Int(2)][..]), ("hit.b", &[true.into(), Value::Float(0.5)]), ("hit.c", &[Value::Int(4)])]
    {
        let event = crowd.event(name, &payload.iter().map(|value| value.ty()).collect::<Vec<Type>>()).unwrap();
        crowd.send(agents[0], event, payload).unwrap();
    }
    crowd.tick(0, &mut ());
    let sum = crowd.key("sum").unwrap();
    assert_eq!(crowd.get(agents[0], sum), Ok(6.5));
}
