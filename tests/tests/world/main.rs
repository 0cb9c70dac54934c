//! The world kit through its public API, against plain reference computations.

mod follow;
mod grid;
mod mesh;
mod sense;
mod steer;

use etho_world::{Grid, Vec2};

/// A seeded stream of test data.
struct Draws(u64);

impl Draws {
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 40) as f32 / 16_777_216.0
    }

    fn below(&mut self, bound: i32) -> i32 {
        (self.unit() * bound as f32) as i32
    }

    fn point(&mut self, side: f32) -> Vec2 {
        at(self.unit() * side, self.unit() * side)
    }
}

fn at(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

fn map(rows: &[&str]) -> Grid {
    Grid::from_map(&format!("type octile\nheight {}\nwidth {}\nmap\n{}", rows.len(), rows[0].len(), rows.join("\n")))
        .unwrap()
}

#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, within: f64) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}
