//! A game that can play any pack, knowing only what it declares.

use etho_runtime::{
    Batch, Crowd, Entity, FieldInfo, Game, Moment, Role, Spawn, Status, Text, TraceEvent, Type, Value, Variant,
};

use crate::generate::Rng;

/// Writes, sends and answers at random, and from inside its callbacks too.
pub struct RandomGame {
    pub(super) rng: Rng,
}

impl RandomGame {
    /// The same seed and the same calls give the same answers.
    pub fn new(seed: u64) -> RandomGame {
        RandomGame { rng: Rng::new(seed) }
    }

    /// Spawns this many agents of each behavior, most of them into one new squad.
    pub fn populate(&mut self, crowd: &mut Crowd, count: u64) {
        let (pack, squad) = (crowd.pack().clone(), crowd.new_squad());
        for behavior in pack.behaviors() {
            let id = crowd.behavior(behavior.name()).unwrap();
            for entity in 0..count {
                let agent = crowd.spawn(id, &Spawn::new().entity(Entity::new(entity))).unwrap();
                crowd.trace(agent, self.rng.percent(30)).unwrap();
                if self.rng.percent(80) {
                    crowd.join(agent, squad).unwrap();
                }
            }
        }
    }

    /// Runs this many ticks, with new inputs and events before each.
    pub fn play(&mut self, crowd: &mut Crowd, ticks: usize) {
        let pack = crowd.pack().clone();
        for _ in 0..ticks {
            for agent in crowd.agents().collect::<Vec<_>>() {
                let behavior = pack.behavior(crowd.info(agent.behavior()).unwrap().name()).unwrap();
                for key in behavior.keys().filter(|key| key.role() == Role::Input) {
                    if self.rng.percent(60) {
                        continue;
                    }
                    // Behaviors of a mutated pack may disagree on a name's type, so binding can fail.
                    if let Some(field) = key.value() {
                        let value = self.value(field, &mut |text| crowd.text(text));
                        _ = crowd.key(key.name()).and_then(|key| crowd.set(agent, key, value));
                        continue;
                    }
                    let types: Vec<Type> = key.fields().map(FieldInfo::ty).collect();
                    let fields = (0..self.rng.below(5)).flat_map(|_| key.fields());
                    let values: Vec<_> = fields.map(|field| self.value(field, &mut |text| crowd.text(text))).collect();
                    _ = crowd.list(key.name(), &types).and_then(|list| crowd.set_list(agent, list, &values));
                }
                if let Some(event) = behavior.events().nth(self.rng.below(4)) {
                    let payload: Vec<_> =
                        event.params().map(|it| self.value(it, &mut |text| crowd.text(text))).collect();
                    _ = crowd.event(event.name(), &event.types()).and_then(|event| crowd.send(agent, event, &payload));
                }
            }
            crowd.tick(crowd.now() + self.rng.pick(&[0, 100_000, 300_000, 2_000_000]), self);
        }
    }

    fn value(&mut self, field: FieldInfo<'_>, text: &mut dyn FnMut(&str) -> Text) -> Value {
        let (rng, (low, high)) = (&mut self.rng, field.range().unwrap_or((0.0, 10.0)));
        let number = low + (high - low) * rng.below(101) as f64 / 100.0;
        let float = if rng.percent(3) { rng.pick(&[f32::NAN, f32::INFINITY, -0.0]) } else { number as f32 };
        match field.ty() {
            Type::Bool => rng.percent(50).into(),
            Type::Int => (number as i32).into(),
            Type::Float => float.into(),
            Type::Vec3 => [float, rng.below(9) as f32, 0.0].into(),
            Type::Entity => rng.pick(&[Entity::NONE, Entity::new(0), Entity::new(7)]).into(),
            Type::Text => text(rng.pick(&["", "roar"])).into(),
            Type::Moment => rng.pick(&[Moment::NEVER, Moment::at(50_000)]).into(),
            _ => Variant::named(text(&field.variants()[rng.below(field.variants().len())])).into(),
        }
    }

    fn answer(&mut self, batch: &mut Batch<'_>) {
        for row in batch.rows() {
            batch.args(row).for_each(drop);
            batch.set_tag(row, self.rng.roll());
            batch.answer(row, self.rng.pick(&[Status::Running, Status::Running, Status::Success, Status::Failure]));
            if let Some(key) = batch.output(0) {
                _ = batch.set(row, key, Value::Int(self.rng.below(9) as i32));
            }
        }
    }
}

impl Game for RandomGame {
    /// Faults are expected here, so they are not printed.
    fn fault(&mut self, _: &etho_runtime::Fault<'_>) {}

    fn start(&mut self, batch: &mut Batch<'_>) {
        self.answer(batch);
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        self.answer(batch);
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        self.answer(batch);
    }

    fn command(&mut self, batch: &mut Batch<'_>) {
        self.answer(batch);
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        let result = batch.info().result().expect("a query has a result");
        for row in batch.rows() {
            batch.reply(row, self.value(result, &mut |text| batch.find_text(text).unwrap_or_default()));
        }
    }

    fn trace(&mut self, event: &TraceEvent<'_>) {
        _ = (event.place(), event.plan().count());
    }
}
