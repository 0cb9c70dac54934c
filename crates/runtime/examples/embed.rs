//! Three soldiers, from a pack that `etho build behaviors/soldier.ron -o soldier.etho` wrote:
//! `cargo run --example embed -- soldier.etho`.

use etho_runtime::{Batch, Call, Crowd, Entity, Game, Pack, Spawn, Status, Type};

struct Battle {
    attack: Call,
}

impl Game for Battle {
    fn start(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            println!("{:?} starts {}", batch.entity(row), batch.name());
            if batch.call() == self.attack {
                println!("  and hits {:?}", batch.arg::<Entity>(row, 0));
                batch.answer(row, Status::Success);
            }
        }
    }

    fn abort(&mut self, batch: &mut Batch) {
        batch.rows().for_each(|row| println!("{:?} stops {}", batch.entity(row), batch.name()));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a pack")?;
    let mut crowd = Crowd::new(&Pack::load(&std::fs::read(path)?)?);
    let soldier = crowd.behavior("soldier")?;
    let (target, distance) = (crowd.key::<Entity>("target")?, crowd.key::<f32>("target_distance")?);
    let mut battle = Battle { attack: crowd.action("attack", &[Type::Entity])? };

    for entity in 1..=3 {
        let agent = crowd.spawn(soldier, &Spawn::new().entity(Entity::new(entity)))?;
        crowd.set(agent, target, Entity::new(99))?;
    }
    for frame in 0..3 {
        let distances = [6.0, 9.0, 12.0].map(|start: f32| start - 3.0 * frame as f32);
        crowd.set_column(soldier, distance, 0, &distances)?;
        crowd.tick(frame * 100_000, &mut battle);
    }
    Ok(())
}
