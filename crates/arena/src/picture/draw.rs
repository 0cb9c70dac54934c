//! Draws one frame of a match.

use etho_world::{Path, Vec2};

use super::canvas::{Canvas, Colour, LETTER};
use crate::{AgentView, Arena, Backdrop, Effect, EffectKind, Frame, Mind};

const PAPER: Colour = [245, 243, 236];
const WALL: Colour = [74, 81, 96];
const MUD: Colour = [214, 196, 160];
const INK: Colour = [36, 40, 50];
const FAINT: Colour = [140, 142, 146];
const GOLD: Colour = [222, 154, 16];
const WHITE: Colour = [255, 255, 255];
const TEAMS: [Colour; 8] = [
    [32, 112, 208],
    [216, 72, 48],
    [24, 146, 104],
    [150, 82, 190],
    [190, 130, 0],
    [0, 150, 170],
    [206, 80, 150],
    [110, 110, 110],
];

/// The height of the strip of text above the map, in pixels.
const HEADER: f32 = 20.0;
/// With more living agents than this, cones, paths and labels would hide them.
const FEW: usize = 40;

pub(super) struct Painter {
    backdrop: Backdrop,
    /// Pixels a cell.
    scale: f32,
    pub ground: Canvas,
}

impl Painter {
    pub fn new(backdrop: Backdrop) -> Self {
        let (columns, rows) = (backdrop.rows[0].len() as f32, backdrop.rows.len() as f32);
        let scale = (960.0 / columns).min(720.0 / rows).min(20.0);
        let scale = if scale > 1.0 { scale.floor() } else { scale };
        let (width, height) = (((columns * scale) as usize).max(320), (rows * scale + HEADER).ceil() as usize);
        let mut painter = Self { backdrop, scale, ground: Canvas::new(width, height, PAPER) };
        let mut ground = painter.ground.clone();
        let mark = |point: Vec2| {
            painter
                .backdrop
                .rows
                .get(((point.y - HEADER) / scale) as usize)?
                .as_bytes()
                .get((point.x / scale) as usize)
                .copied()
        };
        let (low, high) = (Vec2::new(0.0, HEADER), Vec2::new(width as f32, height as f32));
        ground.paint(low, high, MUD, 1.0, |point| f32::from(mark(point) == Some(b'~')));
        for place in &painter.backdrop.places {
            let corner = |[x, y]: [i32; 2], shift: f32| painter.pixel([x as f32 + shift, y as f32 + shift]);
            ground.fill(corner(place.low, -0.5), corner(place.high, 0.5), TEAMS[2], 0.08);
            ground.text(corner(place.low, -0.5) + Vec2::new(3.0, 3.0), &place.name, FAINT);
        }
        ground.paint(low, high, WALL, 1.0, |point| f32::from(mark(point).is_none_or(|mark| mark == b'#')));
        painter.ground = ground;
        painter
    }

    pub fn path(&self, path: &Path) -> Canvas {
        let mut canvas = self.ground.clone();
        let points: Vec<Vec2> = path.waypoints().iter().map(|waypoint| self.pixel(waypoint.position.into())).collect();
        points.windows(2).for_each(|leg| canvas.line(leg[0], leg[1], 2.0, TEAMS[1], 1.0));
        canvas.disc(points[0], 4.0, TEAMS[0], 1.0);
        canvas.disc(points[points.len() - 1], 4.0, TEAMS[1], 1.0);
        canvas.text(Vec2::new(6.0, 6.0), &format!("length {:.2}", path.length()), INK);
        canvas
    }

    pub fn frame(&self, arena: &Arena, effects: &[Effect]) -> Canvas {
        let (mut canvas, frame) = (self.ground.clone(), arena.frame());
        let living = || frame.agents.iter().enumerate().filter(|(_, agent)| agent.hp > 0.0);
        let is_few = living().count() <= FEW;
        let minds: Vec<_> =
            living().filter(|_| is_few).filter_map(|(id, agent)| Some((agent, arena.mind(id)?))).collect();
        for agent in frame.agents.iter().filter(|agent| agent.hp <= 0.0) {
            canvas.disc(self.pixel(agent.position), agent.radius * self.scale * 0.7, FAINT, 0.4);
        }
        for (agent, mind) in &minds {
            self.senses(&mut canvas, arena, agent, mind);
        }
        self.things(&mut canvas, &frame);
        for effect in effects.iter().filter(|effect| is_few || effect.kind != EffectKind::Blow) {
            let (from, to, radius) = (self.pixel(effect.from), self.pixel(effect.to), effect.radius * self.scale);
            match effect.kind {
                EffectKind::Blow => canvas.line(from, to, 0.3 * self.scale, GOLD, 1.0),
                EffectKind::Shot => canvas.line(from, to, if is_few { 2.0 } else { 0.5 }, GOLD, 1.0),
                EffectKind::Slam => canvas.disc(from, radius, GOLD, 0.4),
                EffectKind::Noise => {
                    [0.1, 0.4, 1.0].iter().for_each(|share| canvas.ring(from, radius * share, GOLD, 1.0))
                }
            }
        }
        living().for_each(|(_, agent)| self.body(&mut canvas, agent, is_few));
        self.labels(&mut canvas, &minds);
        self.header(&mut canvas, &frame);
        canvas
    }

    fn pixel(&self, [x, y]: [f32; 2]) -> Vec2 {
        Vec2::new((x + 0.5) * self.scale, (y + 0.5) * self.scale + HEADER)
    }

    /// The cone of sight as far as walls allow, the path, and a cross on the last known position.
    fn senses(&self, canvas: &mut Canvas, arena: &Arena, agent: &AgentView, mind: &Mind) {
        let (center, colour, facing) = (self.pixel(agent.position), TEAMS[agent.team], Vec2::from(agent.facing));
        let (eye, cosine) = (Vec2::from(agent.position), Vec2::from_angle(agent.view.to_radians() / 2.0).x);
        // A disc round an agent that sees all round would say nothing of where it looks.
        if agent.view < 360.0 {
            canvas.around(center, agent.sight * self.scale, colour, 0.07, |offset| {
                let is_in_cone =
                    offset.length() <= agent.sight * self.scale && offset.dot(facing) >= cosine * offset.length();
                f32::from(is_in_cone && arena.world.grid.is_clear(eye, eye + offset * (1.0 / self.scale), 0.0))
            });
        }
        let mut from = center;
        for &waypoint in &mind.path {
            canvas.line(std::mem::replace(&mut from, self.pixel(waypoint)), from, 1.0, colour, 0.5);
        }
        if let Some(known) = mind.last_known.filter(|_| mind.sees.is_empty()).map(|known| self.pixel(known)) {
            for arm in [Vec2::new(3.0, 3.0), Vec2::new(3.0, -3.0)] {
                canvas.line(known - arm, known + arm, 1.5, colour, 0.7);
            }
        }
    }

    fn things(&self, canvas: &mut Canvas, frame: &Frame) {
        let half = Vec2::new(0.5, 0.5) * self.scale;
        for (index, door) in frame.doors.iter().enumerate() {
            let center = self.pixel(door.position);
            canvas.fill(center - half, center + half, GOLD, if frame.open.contains(&index) { 0.2 } else { 1.0 });
        }
        // Of many objects of one name, only the first is labelled, and all are drawn small.
        for alike in frame.items.chunk_by(|a, b| a.name == b.name) {
            let (name, size) = (&alike[0].name, if alike.len() == 1 { 0.4 } else { 0.25 } * self.scale);
            for center in alike.iter().map(|item| self.pixel(item.position)) {
                canvas.around(center, size, GOLD, 1.0, |offset| size + 0.5 - offset.x.abs() - offset.y.abs());
            }
            canvas.text(self.pixel(alike[0].position) + Vec2::new(-width(name) / 2.0, size + 2.0), name, FAINT);
        }
    }

    fn body(&self, canvas: &mut Canvas, agent: &AgentView, detailed: bool) {
        let (center, radius) = (self.pixel(agent.position), (agent.radius * self.scale).max(0.7));
        canvas.disc(center, radius, TEAMS[agent.team], 1.0);
        if detailed {
            canvas.disc(center + Vec2::from(agent.facing) * (0.5 * radius), 0.25 * radius, WHITE, 1.0);
        }
        if detailed && agent.hp < agent.max_hp {
            let low = center + Vec2::new(-radius, radius + 2.0);
            canvas.fill(low, low + Vec2::new(2.0 * radius, 2.0), FAINT, 0.5);
            canvas.fill(low, low + Vec2::new(2.0 * radius * agent.hp / agent.max_hp, 2.0), TEAMS[2], 1.0);
        }
    }

    /// What each agent does, or else its state. A label that would cover another, or a body, is moved or left out.
    fn labels(&self, canvas: &mut Canvas, minds: &[(&AgentView, Mind)]) {
        let body = |agent: &AgentView| (self.pixel(agent.position), Vec2::new(1.0, 1.0) * (agent.radius * self.scale));
        let mut taken: Vec<(Vec2, Vec2)> = minds.iter().map(|(agent, _)| body(agent)).collect();
        for (agent, mind) in minds {
            let parts: Vec<&str> =
                [mind.states.last(), mind.actions.last()].into_iter().flatten().map(String::as_str).collect();
            let text =
                if minds.len() <= 4 { parts.join(": ") } else { parts.last().copied().unwrap_or_default().into() };
            let ((center, size), half) = (body(agent), Vec2::new(width(&text) / 2.0, LETTER / 2.0));
            let x = center.x.min(canvas.width as f32 - half.x).max(half.x);
            let is_free = |at: &Vec2| {
                let is_apart = |&(other, size): &(Vec2, Vec2)| {
                    (other.x - at.x).abs() > size.x + half.x || (other.y - at.y).abs() > size.y + half.y
                };
                taken.iter().all(is_apart)
            };
            if let Some(at) =
                [-size.y - 7.0, size.y + 10.0].map(|shift| Vec2::new(x, center.y + shift)).into_iter().find(is_free)
            {
                let margin = Vec2::new(1.0, 1.0);
                canvas.fill(at - half - margin, at + half + margin, PAPER, if text.is_empty() { 0.0 } else { 0.8 });
                canvas.text(at - half, &text, TEAMS[agent.team]);
                taken.push((at, half + margin));
            }
        }
    }

    fn header(&self, canvas: &mut Canvas, frame: &Frame) {
        canvas.fill(Vec2::ZERO, Vec2::new(canvas.width as f32, HEADER), PAPER, 1.0);
        let mut parts = vec![(format!("{:4.1} s", frame.seconds), INK)];
        for (team, name) in self.backdrop.teams.iter().enumerate() {
            let alive = frame.agents.iter().filter(|agent| agent.team == team && agent.hp > 0.0).count();
            parts.push((
                format!("{name} {alive}{}", if frame.winner == Some(team) { " (won)" } else { "" }),
                TEAMS[team],
            ));
        }
        parts.extend(frame.prices.iter().map(|(item, price)| (format!("{item} ${price}"), FAINT)));
        let mut left = 6.0;
        for (text, colour) in parts {
            left += canvas.text(Vec2::new(left, 6.0), &text, colour) + 3.0 * LETTER;
        }
    }
}

fn width(text: &str) -> f32 {
    text.chars().count() as f32 * LETTER
}
