//! A stand-in for a game with its debug link on: `cargo run --example linked -- PACK`, for a pack of `boss.ron`.

use std::time::Duration;

use etho_link::Link;
use etho_runtime::{Crowd, Entity, Key, Pack, Spawn};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a pack that has `boss`")?;
    let mut crowd = Crowd::new(&Pack::load(&std::fs::read(path)?)?);
    let (boss, distance): (_, Key<f32>) = (crowd.behavior("boss")?, crowd.key("player_distance")?);
    let agent = crowd.spawn(boss, &Spawn::new().entity(Entity::new(7)))?;

    let mut link = Link::open()?;
    println!("etho studio behaviors --attach {}", link.url());
    for frame in 0u64.. {
        crowd.set(agent, distance, 6.0 + 5.0 * (frame as f32 / 20.0).cos())?;
        crowd.tick(frame * 50_000, &mut ());
        if link.poll(&mut crowd, &mut ()).is_some() {
            println!("reloaded");
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
