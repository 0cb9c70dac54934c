//! The drill of `hosts/README.md`, which every other host must match.

use etho_runtime::{Agent, Batch, Crowd, Entity, Error, Game, Load, Options, Pack, Spawn, Squad, Status, Type, Value};

const AGENTS: u64 = 1000;
const CALLS: [&[&str]; 8] =
    [&["approach", "strike"], &["throw"], &["slam"], &["lift_rock"], &["drink"], &["play"], &["go"], &["shout"]];

fn draw(a: u64, b: u64, c: u64) -> u64 {
    let x = (a * 7919 + b * 104_729 + c * 1_299_709 + 12345) % 65521;
    (x * x + a + 3 * b) % 65521
}

struct Drill {
    tick: u64,
    digests: Vec<u64>,
}

fn code(batch: &Batch) -> u64 {
    (1..).zip(CALLS).find(|(_, names)| names.contains(&batch.name())).map_or(0, |(code, _)| code)
}

impl Drill {
    fn note(&mut self, kind: u64, batch: &Batch) {
        for row in batch.rows() {
            let argument = match batch.args(row).next() {
                Some(Value::Entity(entity)) => entity.get().map_or(0, |number| number + 1),
                Some(Value::Text(text)) => batch.text_of(text).len() as u64,
                Some(Value::Vec3([x, _, z])) => (x + z) as u64,
                Some(Value::Int(count)) => count as u64,
                _ => 0,
            };
            let digest = &mut self.digests[row.index()];
            *digest = (*digest * 31 + 1000 * kind + 100 * code(batch) + argument) % 1_000_003;
        }
    }

    fn print(&mut self, crowd: &Crowd) {
        println!("calls {} hash {:016x}", self.digests.iter().sum::<u64>(), crowd.state_hash());
        self.digests.fill(0);
    }
}

impl Game for Drill {
    fn start(&mut self, batch: &mut Batch) {
        self.note(1, batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        for row in batch.rows().filter(|_| !(200..250).contains(&self.tick)) {
            match draw(row.index() as u64, self.tick, code(batch)) % 8 {
                0 => batch.answer(row, Status::Success),
                1 => batch.answer(row, Status::Failure),
                _ => {}
            }
        }
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.note(2, batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.note(3, batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        let who = batch.arguments::<Entity>(0);
        batch
            .reply_each(|row| !draw(row.index() as u64, self.tick, who.get(row).get().unwrap_or(0)).is_multiple_of(16));
    }
}

fn set(crowd: &mut Crowd, agent: Agent, name: &str, value: impl Into<Value>) -> Result<(), Error> {
    let key = crowd.key(name)?;
    crowd.set(agent, key, value.into())
}

fn feed_boss(crowd: &mut Crowd, agent: Agent, i: u64, d: impl Fn(u64) -> u64) -> Result<(), Error> {
    set(crowd, agent, "hp", (d(10) % 101) as f32)?;
    set(crowd, agent, "player_distance", (d(11) % 41) as f32)?;
    set(crowd, agent, "player", if d(12).is_multiple_of(4) { Entity::NONE } else { Entity::new(5000 + i) })
}

fn feed_squad(crowd: &mut Crowd, agent: Agent, squads: &[Squad], i: u64, d: impl Fn(u64) -> u64) -> Result<(), Error> {
    set(crowd, agent, "position", [(d(10) % 100) as f32, 0.0, (d(11) % 100) as f32])?;
    let mood = crowd.variant(if d(12).is_multiple_of(5) { "angry" } else { "calm" });
    set(crowd, agent, "mood", mood)?;
    let foe = |k| [Entity::new(2000 + (i + k) % 7).into(), Value::Float((d(14 + k) % 51) as f32)];
    let foes = crowd.list("foes", &[Type::Entity, Type::Float])?;
    crowd.set_list(agent, foes, &(0..d(13) % 4).flat_map(foe).collect::<Vec<_>>())?;
    if d(20).is_multiple_of(8) {
        let hit = crowd.event("hit", &[Type::Entity, Type::Float])?;
        crowd.send(agent, hit, &[Entity::new(3000 + i).into(), Value::Float((d(21) % 30) as f32)])?;
    }
    match d(22) % 50 {
        0 => crowd.join(agent, squads[d(23) as usize % 200]),
        1 => crowd.leave(agent),
        _ => Ok(()),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pack, scene, mode, save] = &arguments[..] else {
        return Err("usage: PACK boss|squad write|resume SAVE".into());
    };
    let (pack, is_boss, resumes) = (Pack::load(&std::fs::read(pack)?)?, scene == "boss", mode == "resume");
    let mut crowd = Crowd::with(&pack, Options::new().seed(7));
    let (behavior, bold) = (crowd.behavior(if is_boss { "boss" } else { "drill_squad" })?, crowd.key("bold")?);
    let spawn = |i: u64| {
        let params = [bold.with(i.is_multiple_of(3))];
        crowd.spawn(behavior, &Spawn::new().entity(Entity::new(i)).params(if is_boss { &[] } else { &params }))
    };
    let agents = (0..AGENTS).map(spawn).collect::<Result<Vec<_>, _>>()?;
    let squads: Vec<_> = (0..if is_boss { 0 } else { 200 }).map(|_| crowd.new_squad()).collect();
    agents.iter().zip(squads.iter().cycle()).try_for_each(|(&agent, &squad)| crowd.join(agent, squad))?;

    let mut drill = Drill { tick: 0, digests: vec![0; AGENTS as usize] };
    for t in if resumes { 400 } else { 0 }..600 {
        drill.tick = t;
        match t {
            200 => crowd.set_budget(Some(700)),
            250 => crowd.set_budget(None),
            300 => drop(crowd.reload(&pack, &mut drill)?),
            400 if resumes => drop(crowd.load(&std::fs::read(save)?, &Load::new(), &mut drill)?),
            400 => {
                drill.print(&crowd);
                std::fs::write(save, crowd.save())?;
            }
            _ => {}
        }
        for (i, &agent) in (0..).zip(&agents).filter(|(i, _)| (i + t) % 10 == 0) {
            let d = |c| draw(i, t, c);
            if is_boss { feed_boss(&mut crowd, agent, i, d) } else { feed_squad(&mut crowd, agent, &squads, i, d) }?;
        }
        crowd.tick(t * 50_000, &mut drill);
    }
    drill.print(&crowd);
    Ok(())
}
