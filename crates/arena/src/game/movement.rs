//! Moves every agent: its task gives a desired velocity, avoidance bends that, and walls stop it.

use etho_world::{
    Avoidance, Body, Cell, FlowField, Follower, Grid, GridNavigator, Mover, Nearby, Pathfinder, Progress, SearchBudget,
    Vec2,
};

use super::{Actor, Aim, Task, World};
use crate::action::Action;
use crate::scene::{Group, MUD};

/// A point is reached within this many cells.
pub(super) const ARRIVED: f32 = 0.25;
/// Seconds that one turn of `look_around` takes.
pub(super) const LOOK_AROUND: f32 = 2.5;
/// Radians a second.
const TURN_RATE: f32 = 9.0;
/// Agents avoid this many neighbours, this many seconds ahead.
const AVOIDED: (usize, f32) = (6, 0.5);
/// Goals beyond this many are searched for agent by agent.
const MOST_FIELDS: usize = 16;

/// What all agents' movement shares.
pub(super) struct MovementState {
    pathfinder: Pathfinder,
    budget: SearchBudget,
    /// Each with the radius that it is for, all for one revision of the grid.
    fields: Vec<(f32, FlowField)>,
    revision: u64,
    /// Every agent as it was before any of them moved.
    bodies: Vec<Body>,
}

impl MovementState {
    pub fn new(searches: usize) -> Self {
        Self {
            pathfinder: Pathfinder::new(),
            budget: SearchBudget::new(searches),
            fields: Vec::new(),
            revision: 0,
            bodies: Vec::new(),
        }
    }
}

/// Where a task wants to go.
enum MoveTarget {
    Velocity(Vec2),
    /// Round the walls, at this share of the top speed. The flags tell whether getting there ends the task with
    /// success, and whether finding no way ends it with failure.
    Path {
        goal: Vec2,
        pace: f32,
        arrives: bool,
        gives_up: bool,
    },
    End(bool),
}

impl World {
    pub(super) fn walk(&mut self) {
        let (layout, seconds) = (self.layout.clone(), self.tick_seconds());
        let mut traffic = std::mem::replace(&mut self.traffic, MovementState::new(0));
        let MovementState { pathfinder, budget, fields, revision, bodies } = &mut traffic;
        budget.begin_tick();
        if std::mem::replace(revision, self.grid.revision()) != self.grid.revision() {
            fields.clear();
        }
        bodies.clear();
        bodies.extend(
            self.actors
                .iter()
                .map(|actor| Body::new(actor.position, actor.velocity, layout.groups[actor.group].radius)),
        );
        self.turn_squads();
        let widest = layout.groups.iter().fold(0f32, |widest, group| widest.max(group.radius));
        let (mut avoidance, mut near) = (Avoidance::new(AVOIDED.1), Vec::<Nearby>::new());

        for id in 0..self.actors.len() {
            let actor = &self.actors[id];
            let group = &layout.groups[actor.group];
            // Of several tasks that move an agent, the latest does.
            let Some(number) = actor.tasks.iter().rposition(|task| task.outcome.is_none() && task.moves()) else {
                self.actors[id].velocity = Vec2::ZERO;
                self.face(id, bodies);
                continue;
            };
            let task = actor.tasks[number];
            let top_speed =
                group.speed / if self.grid.area(Cell::at(actor.position)) == Some(MUD.0) { MUD.1 } else { 1.0 };
            let range = group.radius + widest + group.speed * AVOIDED.1 * 0.6;
            self.everyone.nearest(actor.position.with_z(0.0), range, AVOIDED.0, |other| other != id, &mut near);
            let neighbours = near.iter().map(|other| bodies[other.id]);

            let desired = match self.target(id, &task, top_speed, bodies, fields) {
                MoveTarget::Velocity(velocity) => Ok(velocity),
                MoveTarget::End(success) => Err(success),
                MoveTarget::Path { goal, pace, arrives, gives_up } => {
                    let position = bodies[id].position;
                    // Someone who stands on the goal makes next to it as good as there.
                    let is_taken = neighbours.clone().any(|other| {
                        other.velocity == Vec2::ZERO
                            && other.position.distance(goal) < other.radius + group.radius
                            && other.position.distance(position) < other.radius + group.radius + ARRIVED
                    });
                    let follower = &mut self.actors[id].follower;
                    match follow(follower, (position, goal), seconds, (&self.grid, group), pathfinder, budget) {
                        _ if is_taken && arrives => Err(true),
                        Some(Progress::Arrived) if arrives => Err(true),
                        Some(Progress::NoPath { .. }) | None if gives_up => Err(false),
                        Some(Progress::Walk(next) | Progress::NoPath { next, .. }) => {
                            Ok(((next - position) * (1.0 / seconds)).limited(top_speed * pace))
                        }
                        _ => Ok(Vec2::ZERO),
                    }
                }
            };
            let desired = desired.unwrap_or_else(|success| {
                self.end_task(id, number, success);
                Vec2::ZERO
            });
            let velocity = avoidance.velocity(&Mover::new(bodies[id], top_speed), desired, neighbours, seconds);
            self.step(id, velocity, group.radius);
            self.face(id, bodies);
        }
        self.traffic = traffic;
    }

    fn target(
        &mut self,
        id: usize,
        task: &Task,
        top_speed: f32,
        bodies: &[Body],
        fields: &mut Vec<(f32, FlowField)>,
    ) -> MoveTarget {
        let (actor, group, things) = (&self.actors[id], self.group(id), &self.layout.things);
        let (position, pace, seconds) = (actor.position, actor.pace, self.tick_seconds());
        let mover = Mover::new(bodies[id], top_speed * pace);
        let to_end = |goal| MoveTarget::Path { goal, pace, arrives: true, gives_up: true };
        let towards = |goal| MoveTarget::Path { goal, pace, arrives: false, gives_up: true };
        match (task.action, task.aim) {
            (_, Aim::Actor(other)) if self.living(other).is_none() => MoveTarget::End(false),
            (Action::March, Aim::Point(goal))
                if position.distance(goal) <= 3.0 && self.grid.is_clear(position, goal, 0.0) =>
            {
                MoveTarget::End(true)
            }
            (Action::March, Aim::Point(goal)) => downhill(fields, (&self.grid, group), position, goal)
                .map_or(to_end(goal), |next| MoveTarget::Velocity(mover.seek(next))),
            (Action::MoveTo | Action::Walk, Aim::Point(goal)) => to_end(goal),
            (Action::Walk, Aim::Object(object)) => to_end(self.layout.objects[object].position),
            (Action::GoTo, Aim::Place(place)) => to_end(things.places[place].center),
            (Action::Take, Aim::Item(item)) => {
                things.items[item].cell.map_or(MoveTarget::End(false), |cell| towards(cell.center()))
            }
            (Action::Open, Aim::Door(door)) => {
                // A shut door is a wall, so the way to it ends beside it, unless something else is in the way too.
                let goal = things.doors[door].cell.center();
                let is_far = actor
                    .follower
                    .remaining()
                    .last()
                    .is_some_and(|end| end.position.distance(goal) > group.radius + 0.9);
                let is_stuck = actor.follower.remaining().next().is_none() && task.ticks as f32 * seconds > 2.0;
                if is_far || is_stuck {
                    MoveTarget::End(false)
                } else {
                    MoveTarget::Path { goal, pace, arrives: false, gives_up: false }
                }
            }
            (Action::Chase | Action::Walk, Aim::Actor(other)) => {
                // By where both stood before anyone moved, or whoever moves later would always strike first.
                let gap = position.distance(bodies[other].position) - group.radius - bodies[other].radius;
                let is_there = gap <= group.reach && self.grid.is_clear(position, bodies[other].position, 0.0);
                if is_there { MoveTarget::End(true) } else { towards(bodies[other].position) }
            }
            (Action::Circle, Aim::Actor(other)) => {
                let (center, outward) = (bodies[other].position, (position - bodies[other].position).normalized());
                let error = task.amount - position.distance(center);
                match error < -2.0 {
                    true => towards(center),
                    false => MoveTarget::Velocity(
                        mover.seek(position + outward * error * 2.0 + outward.perpendicular()) * 0.6,
                    ),
                }
            }
            (Action::Flee, Aim::Point(threat)) => {
                let away = if threat == position { actor.facing } else { (position - threat).normalized() };
                MoveTarget::Velocity(mover.seek(position + open_direction(&self.grid, position, away, group.radius)))
            }
            (Action::Wander, _) => {
                let radius = group.radius;
                let wander = &mut self.actors[id].wander;
                let heading = wander.velocity(&mover, 1.5, seconds).normalized();
                let heading = open_direction(&self.grid, position, heading, radius);
                wander.turn_to(heading);
                MoveTarget::Velocity(mover.seek(position + heading))
            }
            (Action::KeepFormation, _) => match self.slot(id, bodies) {
                Some((slot, drift)) if self.grid.is_clear(position, slot, group.radius) => {
                    MoveTarget::Velocity((drift + (slot - position) * 3.0).limited(top_speed))
                }
                Some((goal, _)) => MoveTarget::Path { goal, pace: 1.0, arrives: false, gives_up: false },
                None => MoveTarget::Velocity(Vec2::ZERO),
            },
            _ => MoveTarget::End(false),
        }
    }

    /// Where a follower should stand, and how fast that place moves. A slot in or behind a wall is drawn in to the leader.
    fn slot(&self, id: usize, bodies: &[Body]) -> Option<(Vec2, Vec2)> {
        let leader = bodies[self.leader(id).filter(|&leader| leader != id)?];
        let offset = self.slot_offset(id)?;
        let behind = -self.squads[self.group(id).squad?].heading * offset.length();
        let choices = [offset, (offset + behind) * 0.5, behind, behind * 0.5].map(|offset| leader.position + offset);
        let slot = choices.into_iter().find(|&slot| self.grid.is_clear(leader.position, slot, self.group(id).radius));
        Some((slot.unwrap_or(leader.position), leader.velocity))
    }

    pub fn leader(&self, id: usize) -> Option<usize> {
        self.squad_of(id).first().copied()
    }

    /// From the leader to the agent's slot.
    pub fn slot_offset(&self, id: usize) -> Option<Vec2> {
        let squad = &self.squads[self.group(id).squad?];
        let place = |slot: usize| squad.formation.place(slot, Vec2::ZERO, squad.heading);
        Some(place(self.actors[id].slot)? - place(0)?)
    }

    fn turn_squads(&mut self) {
        let most = 1.5 * self.tick_seconds();
        for squad in &mut self.squads {
            if let Some((_, shape)) = squad.order.take() {
                squad.formation.set_shape(shape);
            }
            if let Some(&leader) = squad.formation.members().first() {
                squad.heading = turned(squad.heading, self.actors[leader].velocity, most);
            }
        }
    }

    /// Moves in hops short enough that no wall is skipped.
    fn step(&mut self, id: usize, velocity: Vec2, radius: f32) {
        let seconds = self.tick_seconds();
        let Actor { position, velocity: actual, group, place, .. } = &mut self.actors[id];
        let (start, hops) = (*position, (velocity.length() * seconds / 0.4) as u32 + 1);
        for _ in 0..hops {
            let next = self.grid.push_out(*position + velocity * (seconds / hops as f32), radius);
            let stays_on_its_side =
                |next: &Vec2| Cell::at(*next) == Cell::at(*position) || self.grid.is_clear(*position, *next, 0.0);
            *position = next.filter(stays_on_its_side).unwrap_or(*position);
        }
        *actual = (*position - start) * (1.0 / seconds);
        *place = self.layout.things.places.iter().rposition(|place| place.area.contains(*position)).or(*place);
        self.tallies[*group].distance += f64::from(position.distance(start));
    }

    /// An agent looks at whom it fights, and otherwise where it goes.
    fn face(&mut self, id: usize, bodies: &[Body]) {
        let seconds = self.tick_seconds();
        let actor = &mut self.actors[id];
        let gaze = actor.tasks.iter().rev().find_map(|task| match (task.action, task.aim) {
            (Action::LookAround, _) => Some((actor.facing.perpendicular(), std::f32::consts::TAU / LOOK_AROUND)),
            (Action::Attack | Action::Shoot | Action::Circle, Aim::Actor(other)) => {
                Some((bodies[other].position - actor.position, TURN_RATE))
            }
            _ => None,
        });
        let (direction, rate) = gaze.unwrap_or((actor.velocity, TURN_RATE));
        actor.facing = turned(actor.facing, direction, rate * seconds);
    }
}

/// `None` if the agent stands where no search can begin.
fn follow(
    follower: &mut Follower,
    (position, goal): (Vec2, Vec2),
    seconds: f32,
    (grid, group): (&Grid, &Group),
    pathfinder: &mut Pathfinder,
    budget: &mut SearchBudget,
) -> Option<Progress> {
    let mut navigator = GridNavigator::new(grid, pathfinder, &group.options).ok()?;
    follower.update(position, goal, seconds, &mut navigator, budget).ok()
}

/// A point a few cells down the flow field to `goal`, which is made if there is room for another.
fn downhill(
    fields: &mut Vec<(f32, FlowField)>,
    (grid, group): (&Grid, &Group),
    position: Vec2,
    goal: Vec2,
) -> Option<Vec2> {
    let (radius, goal) = (group.radius.max(0.5), Cell::at(goal));
    let known = fields.iter().position(|(for_radius, field)| *for_radius == radius && field.goal() == goal);
    if known.is_none() && fields.len() < MOST_FIELDS {
        fields.push((radius, FlowField::new(grid, goal, &group.options).ok()?));
        return None;
    }
    let field = &fields[known?].1;
    let next = field.next(Cell::at(position))?;
    let ahead = field.next(field.next(next)?)?.center();
    Some(if grid.is_clear(position, ahead, group.radius) { ahead } else { next.center() })
}

/// The direction nearest to `wish` in which there is room for a few steps.
fn open_direction(grid: &Grid, position: Vec2, wish: Vec2, radius: f32) -> Vec2 {
    let turns = [0.0, 0.6, -0.6, 1.2, -1.2, 1.8, -1.8, 2.5, -2.5].into_iter().map(Vec2::from_angle);
    let mut directions = turns.map(|turn| wish * turn.x + wish.perpendicular() * turn.y);
    directions.find(|&direction| grid.is_clear(position, position + direction * 1.5, radius)).unwrap_or(-wish)
}

/// `facing`, turned towards `direction` by at most `radians`.
fn turned(facing: Vec2, direction: Vec2, radians: f32) -> Vec2 {
    let goal = direction.normalized();
    if goal == Vec2::ZERO || goal == facing {
        return facing;
    }
    if facing.distance(goal) <= radians.min(1.0) {
        return goal;
    }
    let turn = Vec2::from_angle(radians.min(1.0).copysign(facing.cross(goal)));
    (facing * turn.x + facing.perpendicular() * turn.y).normalized()
}
