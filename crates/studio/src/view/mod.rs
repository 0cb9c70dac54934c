//! Describes a play to the page.

mod chart;
mod diagram;
mod think;
mod timeline;

use etho_compiler::ir::Subject;
use etho_compiler::spell::joined;
use etho_debugger::{Axis, Mismatch, TracedReplay, winners};
use etho_scenario::Datum;
use serde::Deserialize;

use crate::Answer;
use crate::play::{MatchFrame, Play, Source};
use crate::protocol::{self, Agent, Body, CurveKind, Reply, SceneFrame, Untraced, Winners};
pub use chart::{Chart, Charts};
pub use timeline::Timeline;

/// The most agents that a search lists.
const MOST_LISTED: usize = 200;

/// Where on the timeline the page looks: at a think, or else at a time, or else at the present.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Cursor {
    think: Option<usize>,
    seconds: Option<f64>,
    /// How many seconds the timeline shows, if not all.
    window: Option<f64>,
    /// The last think seen of a game that is being followed. The cursor stops at the first breakpoint after it.
    after: Option<usize>,
}

/// A request that changes nothing.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum ViewRequest {
    Chart {
        version: usize,
        behavior: String,
    },
    Layout {
        version: usize,
        behavior: String,
        folded: Vec<String>,
    },
    /// Points of a curve, from 0 to 1 on both axes. It need not be in a file: the page asks while it is dragged.
    Curve {
        shape: CurveKind,
        numbers: Vec<f32>,
    },
    Why {
        think: usize,
        key: String,
    },
    /// Each axis is a key's name and two ends.
    Winners {
        think: usize,
        key: String,
        x: (String, f32, f32),
        y: (String, f32, f32),
        resolution: usize,
        /// As if no option were running.
        #[serde(default)]
        fresh: bool,
    },
    Agents {
        search: String,
    },
    Backdrop,
}

impl ViewRequest {
    pub fn answer(self, play: &mut Play) -> Answer {
        let gone = || "that version is no longer known".to_owned();
        match self {
            Self::Chart { version, behavior } => {
                play.charts.numbered(version, &behavior).map(|it| Reply::Chart(diagram::describe(&it))).ok_or_else(gone)
            }
            Self::Layout { version, behavior, folded } => play
                .charts
                .numbered(version, &behavior)
                .map(|chart| Reply::Layout(protocol::LaidOut(diagram::lay_out(&chart, &folded))))
                .ok_or_else(gone),
            Self::Curve { shape, numbers } => diagram::curve_points(shape, &numbers).map(Reply::Curve),
            Self::Why { think, key } => {
                let (index, subject) = find(play, think, &key)?;
                Ok(Reply::Why(think::why(play.replay.thinks(), index, subject, &mut play.charts)))
            }
            Self::Winners { think, key, x, y, resolution, fresh } => {
                map_of_winners(play, think, &key, [x, y], resolution, fresh)
            }
            Self::Agents { search } => Ok(Reply::Agents(agents(&play.replay, &search.to_lowercase()))),
            Self::Backdrop => match &play.source {
                Source::Scene(game) => Ok(Reply::Backdrop(game.stage.backdrop())),
                _ => Err("no scene is playing".into()),
            },
        }
    }
}

/// A think's position among those kept.
pub fn think_at(replay: &TracedReplay, number: usize) -> Result<usize, String> {
    replay
        .thinks()
        .binary_search_by_key(&number, |think| think.number)
        .map_err(|_| "that think is no longer kept".into())
}

fn find(play: &mut Play, think: usize, key: &str) -> Result<(usize, Subject), String> {
    let index = think_at(&play.replay, think)?;
    let think = &play.replay.thinks()[index];
    let subject = play.charts.of(&think.version, &think.behavior.name).and_then(|chart| chart.subject(key));
    Ok((index, think.latest_copy(subject.ok_or("It was not in the version that ran this think.")?)))
}

fn map_of_winners(
    play: &mut Play,
    think: usize,
    key: &str,
    axes: [(String, f32, f32); 2],
    resolution: usize,
    is_fresh: bool,
) -> Answer {
    let (index, Subject::Node(node)) = find(play, think, key)? else { return Err("that is not a utility node".into()) };
    let think = &play.replay.thinks()[index];
    let [x, y] = axes.map(|(name, from, to)| {
        let key =
            think.behavior.keys.iter().position(|key| key.name == name).ok_or(format!("no key named `{name}`"))?;
        Ok::<_, String>(Axis { key: key as u32, from, to })
    });
    let map = winners(&play.replay.thinks()[..=index], node, [x?, y?], resolution, is_fresh)?;
    Ok(Reply::Winners(Winners { resolution: map.resolution, cells: map.cells, notes: map.notes }))
}

fn agents(replay: &TracedReplay, search: &str) -> Vec<Agent> {
    let found = replay.agents().iter().map(agent).filter(|it| it.name.to_lowercase().contains(search));
    found.take(MOST_LISTED).collect()
}

fn agent(recorded: &etho_debugger::RecordedAgent) -> Agent {
    let name = match recorded.entity {
        Some(entity) => format!("{} #{entity}", recorded.behavior),
        None => format!("{} {}", recorded.behavior, recorded.agent.index()),
    };
    Agent {
        handle: recorded.agent.to_bits().to_string(),
        name,
        behavior: recorded.behavior.clone(),
        entity: recorded.entity,
        is_alive: recorded.alive,
    }
}

pub fn play(play: &mut Play, at: &Cursor) -> protocol::Play {
    play.timeline.follow(play.replay.thinks(), &mut play.charts);
    let (thinks, end) = (play.replay.thinks(), play.replay.crowd().now());
    let start = thinks.first().map_or(end, |think| think.now).min(end);
    let stop = at.after.and_then(|think| play.breakpoints.first_after(think, thinks));
    let named = (at.think.or(stop))
        .map(|number| thinks.partition_point(|think| think.number < number).min(thinks.len().saturating_sub(1)));
    let now = named.and_then(|index| thinks.get(index)).map(|think| think.now).or(at.seconds.map(microseconds));
    let now = now.unwrap_or(end).clamp(start, end.max(start));
    let index =
        named.or(thinks.partition_point(|think| think.now <= now).checked_sub(1)).filter(|index| *index < thinks.len());

    // The timeline turns pages, so that it stands still under a pointer that scrubs within one.
    let window = at.window.map(microseconds).filter(|window| (1..end - start).contains(window));
    let (from, to) = window.map_or((start, end), |window| {
        let page = start + (now - start).saturating_sub(1) / window * window;
        (page, page + window)
    });
    let think = index.and_then(|index| {
        let (think, before) = (&thinks[index], index.checked_sub(1).map(|before| &thinks[before]));
        let chart = play.charts.of(&think.version, &think.behavior.name)?;
        let mut view = think::think(think, before, &chart);
        if play.gone.is_some_and(|gone| gone <= now) {
            // Once an agent is despawned, only the keys of its last think still hold.
            (view.marks, view.scores, view.log, view.running, view.plans) = Default::default();
        }
        Some(view)
    });
    let (breakpoints, mismatch) =
        (play.breakpoints.describe(thinks, index, (from, to), &mut play.charts), play.replay.mismatch());
    // A game's lag says why the source of a behavior is of no use.
    let is_told = |it: &&Mismatch| {
        it.difference.is_none() && it.missing.as_ref().is_some_and(|name| play.built.version.behavior(name).is_some())
    };
    protocol::Play {
        title: play.title.clone(),
        source: source(play, now),
        is_running: play.due.is_some(),
        progress: play.is_behind().then(|| play.replay.position() as f64 / play.replay.ticks() as f64),
        unbuilt: play.unbuilt.clone(),
        mismatch: mismatch.filter(|it| !is_told(it)).map(ToString::to_string),
        departs: mismatch.and_then(|it| it.departs_at).map(seconds),
        newest: play.charts.versions.len() - 1,
        agents: play.replay.agents().len(),
        watched: play.replay.watched_agent().map(agent),
        gone: play.gone.map(seconds),
        seconds: seconds(now),
        span: [start, end].map(seconds),
        window: [from, to].map(seconds),
        thinks: thinks.first().zip(thinks.last()).map(|(first, last)| [first.number, last.number]),
        changes: index.map(|index| play.timeline.changes_around(thinks[index].number)),
        lanes: play.timeline.between(seconds(from), seconds(to)),
        think,
        untraced: mismatch.filter(|it| it.missing.is_some()).and_then(|_| untraced(&play.replay)),
        breakpoints,
        has_stopped: stop.is_some(),
    }
}

fn untraced(replay: &TracedReplay) -> Option<Untraced> {
    let (crowd, agent) = (replay.crowd(), replay.watched()?);
    let (snapshot, info) = (crowd.agent_snapshot(agent).ok()?, crowd.info(agent.behavior()).ok()?);
    let parts = &crowd.pack().stored(info.name())?.schema.parts;
    let running = snapshot.running.iter().map(|&part| &parts[part as usize]).filter(|part| part.action.is_some());
    let values = info.keys().zip(snapshot.keys).filter(|(key, _)| key.is_used()).map(|(key, values)| {
        let text = joined(values.into_iter().map(|value| Datum::from_value(value, |text| crowd.text_of(text))));
        (key.name().into(), if key.capacity().is_some() { format!("[{text}]") } else { text })
    });
    Some(Untraced {
        states: crowd.active_states(agent).ok()?.into_iter().map(Into::into).collect(),
        running: running.map(|part| part.label.clone()).collect(),
        values: values.collect(),
    })
}

fn source(play: &Play, now: u64) -> protocol::Source {
    match &play.source {
        Source::Sandbox(sandbox) => {
            let behaviors = || play.built.version.behaviors().iter();
            let (actions, queries) = (behaviors().flat_map(|it| &it.actions), behaviors().flat_map(|it| &it.queries));
            let defaults = behaviors().flat_map(|behavior| {
                let overridden = behavior.keys.iter().filter(|key| sandbox.has_param(&key.name));
                overridden
                    .map(|key| (key.name.clone(), think::spelt(&Datum::default_of(key, behavior), key.ty, behavior)))
            });
            protocol::Source::Sandbox {
                defaults: defaults.collect(),
                seed: sandbox.seed().to_string(),
                answers: actions.map(|it| (it.name.clone(), sandbox.answer_of(&it.name).name())).collect(),
                replies: queries.filter_map(|it| Some((it.name.clone(), sandbox.reply_of(&it.name)?.into()))).collect(),
            }
        }
        Source::Scene(game) => protocol::Source::Scene {
            seed: game.seed.to_string(),
            still: game.frame_at(now).map(frame),
            living: game.living_at(now).into(),
            result: game.result.clone().map(|(at, text)| (seconds(at), text)),
        },
        Source::Recording => protocol::Source::Recording,
        Source::Game(game) => {
            protocol::Source::Game { is_linked: game.client.is_some(), lag: game.lag(&play.built.version) }
        }
    }
}

fn frame(MatchFrame { frame, minds, .. }: &MatchFrame) -> SceneFrame {
    let agents = frame.agents.iter().map(|it| {
        let ([x, y], [dx, dy]) = (it.position, it.facing);
        let row = [x, y, dy.atan2(dx), it.hp / it.max_hp, it.radius, it.sight, it.view, it.team as f32];
        Body(row.map(|number| (f64::from(number) * 1000.0).round() / 1000.0))
    });
    SceneFrame {
        agents: agents.collect(),
        doors: frame.doors.clone(),
        open: frame.open.clone(),
        items: frame.items.clone(),
        effects: frame.effects.clone(),
        minds: minds.iter().cloned().collect(),
    }
}

pub fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1e6
}

fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}
