use etho_world::{
    Cell, Follower, Grid, GridNavigator, PathError, PathOptions, Pathfinder, Progress, SearchBudget, Vec2,
};

use crate::{at, map};

struct Walker {
    position: Vec2,
    follower: Follower,
}

impl Walker {
    fn new() -> Self {
        Self { position: Vec2::ZERO, follower: Follower::new(0.1) }
    }

    fn step(
        &mut self,
        grid: &Grid,
        target: Vec2,
        budget: &mut SearchBudget,
        stride: f32,
    ) -> Result<Progress, PathError> {
        let mut pathfinder = Pathfinder::new();
        let mut navigator = GridNavigator::new(grid, &mut pathfinder, &PathOptions::new().radius(0.3).smooth(true))?;
        let progress = self.follower.update(self.position, target, 0.1, &mut navigator, budget)?;
        if let Progress::Walk(next) | Progress::NoPath { next, .. } = progress {
            self.position += (next - self.position).limited(stride);
            assert!(grid.is_clear(self.position, self.position, 0.2), "walked into a wall at {:?}", self.position);
        }
        Ok(progress)
    }

    fn walk(&mut self, grid: &Grid, target: Vec2, ticks: usize, stride: f32) -> Progress {
        (0..ticks)
            .map(|_| self.step(grid, target, &mut SearchBudget::new(1), stride).unwrap())
            .fold(Progress::Waiting, |_, last| last)
    }
}

fn two_doors() -> Grid {
    map(&["...@...", ".......", "...@...", "...@...", "......."])
}

#[test]
fn searches_once_when_nothing_changes() {
    let mut walker = Walker::new();
    assert_eq!(walker.walk(&two_doors(), at(6.0, 0.0), 60, 0.2), Progress::Arrived);
    assert_eq!(walker.follower.searches(), 1);
}

#[test]
fn goes_round_when_a_door_shuts_and_says_so_when_both_do() {
    let (mut grid, mut walker, target) = (two_doors(), Walker::new(), at(6.0, 0.0));
    walker.walk(&grid, target, 3, 0.2);
    grid.set(Cell::new(0, 4), None).unwrap();
    walker.walk(&grid, target, 1, 0.2);
    assert_eq!(walker.follower.searches(), 1, "a wall off the path is no reason to search");
    grid.set(Cell::new(3, 1), None).unwrap();
    walker.walk(&grid, target, 1, 0.2);
    assert!(walker.follower.remaining().any(|waypoint| waypoint.position.y == 4.0));
    grid.set(Cell::new(3, 4), None).unwrap();
    let nearest = at(2.0, 0.0);
    assert_eq!(walker.walk(&grid, target, 40, 0.2), Progress::NoPath { nearest, next: nearest });
    assert_eq!(walker.follower.searches(), 3);
    grid.set(Cell::new(3, 1), Some(0)).unwrap();
    assert_eq!(walker.walk(&grid, target, 60, 0.2), Progress::Arrived);
}

#[test]
fn follows_a_target_that_moves() {
    let (grid, mut walker) = (two_doors(), Walker::new());
    walker.walk(&grid, at(6.0, 0.0), 2, 0.2);
    walker.walk(&grid, at(6.0, 0.2), 2, 0.2);
    assert_eq!(walker.follower.searches(), 1);
    assert_eq!(walker.walk(&grid, at(4.0, 3.0), 60, 0.2), Progress::Arrived);
    assert!(walker.position.distance(at(4.0, 3.0)) <= 0.1);
}

#[test]
fn searches_again_when_stuck() {
    let mut walker = Walker::new();
    walker.walk(&two_doors(), at(6.0, 0.0), 9, 0.0);
    assert_eq!(walker.follower.searches(), 1);
    walker.walk(&two_doors(), at(6.0, 0.0), 6, 0.0);
    assert_eq!(walker.follower.searches(), 2);
}

#[test]
fn the_budget_holds_and_starves_nobody() {
    let (grid, mut budget) = (two_doors(), SearchBudget::new(2));
    let mut walkers: Vec<_> = (0..10).map(|_| Walker::new()).collect();
    for tick in 0..20 {
        budget.begin_tick();
        // The target jumps about, so everyone wants a search on every tick.
        let target = at(4.0 + (tick % 3) as f32, 0.0);
        let progress: Vec<_> =
            walkers.iter_mut().map(|walker| walker.step(&grid, target, &mut budget, 0.0).unwrap()).collect();
        assert_eq!(budget.used(), 2);
        assert_eq!(progress[9] == Progress::Waiting, tick < 4);
    }
    assert!(walkers.iter().all(|walker| (3..=5).contains(&walker.follower.searches())));
}

#[test]
fn a_nan_target_is_an_error() {
    assert_eq!(
        Walker::new().step(&two_doors(), at(f32::NAN, 0.0), &mut SearchBudget::new(1), 0.1),
        Err(PathError::NotFinite)
    );
}
