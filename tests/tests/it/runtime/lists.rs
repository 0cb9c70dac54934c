//! Lists that are written while sensing, which the runtime collects and writes together.

use etho_runtime::{Game, List, Senses, Type, Value};
use etho_tests::generate::Rng;

use super::{Entity, crowd_of};

const SOURCE: &str = r#"(
    records: ["thing(who: entity, at: vec3, size: float, kind: enum(a, b), lit: bool)"],
    inputs: {"things": "list(thing, 3)", "numbers": "list(int, 5)"},
    root: Idle,
)"#;

/// Writes lists by the agents' indices, and notes which were refused.
struct Writer<'a>(&'a [(usize, List, Vec<Value>)], Vec<bool>);

impl Game for Writer<'_> {
    fn sense(&mut self, senses: &mut Senses<'_>) {
        let rows: Vec<_> = senses.rows().collect();
        self.1.extend(self.0.iter().map(|(index, list, values)| senses.set_list(rows[*index], *list, values).is_err()));
    }

    fn fault(&mut self, _: &etho_runtime::Fault<'_>) {}
}

#[test]
fn they_end_up_as_if_each_were_written_at_once_in_any_order() {
    let [(mut sensed, agents), (mut direct, _)] = [(); 2].map(|()| crowd_of(SOURCE, 100));
    let [(things, numbers, kinds), _] = [&mut sensed, &mut direct].map(|crowd| {
        let things = crowd.list("things", &[Type::Entity, Type::Vec3, Type::Float, Type::Enum, Type::Bool]).unwrap();
        (things, crowd.list("numbers", &[Type::Int]).unwrap(), ["a", "b", "unknown"].map(|name| crowd.variant(name)))
    });
    let mut rng = Rng::new(1);
    for tick in 0..50 {
        let (mut writes, mut index) = (Vec::new(), 0);
        for _ in 0..200 {
            // Mostly onwards, as games go, but also to the same agent again, and back.
            index = (index + [1, 1, 1, 2, 7, 0, 0, 98][rng.below(8)]) % agents.len();
            let (length, n) = (rng.below(7), rng.below(30));
            let thing = [
                Entity::new(n as u64).into(),
                Value::Vec3([1.0, 2.0, n as f32]),
                if n % 2 == 0 { Value::Int(n as i32) } else { Value::Float(0.5) },
                kinds[if n == 0 { 2 } else { n % 2 }].into(),
                Value::Bool(n % 3 == 0),
            ];
            writes.push(match rng.below(2) {
                0 => (index, things, thing.repeat(length)),
                _ => (index, numbers, vec![Value::Int(n as i32); length]),
            });
        }
        let refused =
            writes.iter().map(|(index, list, values)| direct.set_list(agents[*index], *list, values).is_err());
        let (refused, mut writer): (Vec<_>, _) = (refused.collect(), Writer(&writes, Vec::new()));
        direct.tick(tick, &mut Writer(&[], Vec::new()));
        sensed.tick(tick, &mut writer);
        assert_eq!(writer.1, refused);
        for (&agent, list) in agents.iter().flat_map(|agent| [(agent, things), (agent, numbers)]) {
            assert_eq!(sensed.get_list(agent, list).unwrap(), direct.get_list(agent, list).unwrap());
        }
        assert_eq!(sensed.state_hash(), direct.state_hash());
    }
}
