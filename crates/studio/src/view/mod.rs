//! A play as JSON. `web/src/protocol.ts` declares these shapes for the page.

mod chart;
mod diagram;
mod lanes;
mod think;

use etho_compiler::ir::Subject;
use etho_compiler::{Diagnostic, Location};
use etho_debugger::{Axis, TracedReplay, winners};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Answer;
use crate::play::{Play, Source, Still, Unbuilt};
pub use chart::Charts;
pub use diagram::consideration;
pub use lanes::Lanes;

/// The most agents that a search lists.
const MOST_LISTED: usize = 200;

/// Where on the timeline the page looks: at a think, or else at a time, or else at the present.
#[derive(Deserialize)]
pub struct Cursor {
    think: Option<usize>,
    seconds: Option<f64>,
    /// How many seconds the timeline shows, if not all.
    window: Option<f64>,
}

/// A request that changes nothing.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Question {
    Chart {
        version: usize,
        behavior: String,
    },
    Layout {
        version: usize,
        behavior: String,
        folded: Vec<String>,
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
    },
    Agents {
        search: String,
    },
    Backdrop,
}

impl Question {
    pub fn answer(self, play: &mut Play) -> Answer {
        let gone = || "that version is no longer known".to_owned();
        match self {
            Self::Chart { version, behavior } => {
                play.charts.numbered(version, &behavior).map(|it| diagram::describe(&it)).ok_or_else(gone)
            }
            Self::Layout { version, behavior, folded } => {
                play.charts.numbered(version, &behavior).map(|chart| diagram::lay_out(&chart, &folded)).ok_or_else(gone)
            }
            Self::Why { think, key } => {
                let (index, subject) = find(play, think, &key)?;
                Ok(think::why(play.replay.thinks(), index, subject, &mut play.charts))
            }
            Self::Winners { think, key, x, y, resolution } => map_of_winners(play, think, &key, [x, y], resolution),
            Self::Agents { search } => Ok(agents(&play.replay, &search.to_lowercase())),
            Self::Backdrop => match &play.source {
                Source::Scene(game) => Ok(json!(game.stage.backdrop())),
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
    Ok((index, subject.ok_or("It was not in the version that ran this think.")?))
}

fn map_of_winners(
    play: &mut Play,
    think: usize,
    key: &str,
    axes: [(String, f32, f32); 2],
    resolution: usize,
) -> Answer {
    let (index, Subject::Node(node)) = find(play, think, key)? else { return Err("that is not a utility node".into()) };
    let think = &play.replay.thinks()[index];
    let [x, y] = axes.map(|(name, from, to)| {
        let key =
            think.behavior.keys.iter().position(|key| key.name == name).ok_or(format!("no key named `{name}`"))?;
        Ok::<_, String>(Axis { key: key as u32, from, to })
    });
    let map = winners(think, node, x?, y?, resolution)?;
    Ok(json!({"resolution": map.resolution, "cells": map.cells, "notes": map.notes}))
}

fn agents(replay: &TracedReplay, search: &str) -> Value {
    let found = replay
        .agents()
        .iter()
        .map(agent)
        .filter(|it| it["name"].as_str().is_some_and(|name| name.to_lowercase().contains(search)));
    found.take(MOST_LISTED).collect()
}

fn agent(recorded: &etho_debugger::RecordedAgent) -> Value {
    let name = match recorded.entity {
        Some(entity) => format!("{} #{entity}", recorded.behavior),
        None => format!("{} {}", recorded.behavior, recorded.agent.index()),
    };
    json!({"handle": recorded.agent.to_bits().to_string(), "name": name, "entity": recorded.entity, "isAlive": recorded.alive})
}

pub fn play(play: &mut Play, at: &Cursor) -> Value {
    play.lanes.follow(play.replay.thinks(), &mut play.charts);
    let (thinks, end) = (play.replay.thinks(), play.replay.crowd().now());
    let start = thinks.first().map_or(end, |think| think.now).min(end);
    let named = at
        .think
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
    let shown = index
        .map(|index| &thinks[index])
        .and_then(|think| Some((think, play.charts.of(&think.version, &think.behavior.name)?)));
    let watched = play.replay.watched_agent();
    let mut view = json!({
        "title": play.title,
        "isRunning": play.due.is_some(),
        "progress": play.is_behind().then(|| play.replay.position() as f64 / play.replay.ticks() as f64),
        "unbuilt": play.unbuilt.as_ref().map(unbuilt),
        "mismatch": play.replay.mismatch().map(ToString::to_string),
        "newest": play.charts.versions().count() - 1,
        "agents": play.replay.agents().len(),
        "watched": watched.map(agent),
        "gone": play.gone.map(seconds),
        "seconds": seconds(now),
        "span": [seconds(start), seconds(end)],
        "window": [seconds(from), seconds(to)],
        "thinks": thinks.first().zip(thinks.last()).map(|(first, last)| [first.number, last.number]),
        "changes": index.map(|index| play.lanes.changes_around(thinks[index].number)),
        "lanes": play.lanes.between(from, to),
        "think": shown.as_ref().map(|(it, chart)| think::think(it, index.and_then(|index| thinks.get(index.checked_sub(1)?)), chart)),
    });
    if play.gone.is_some_and(|gone| gone <= now) && shown.is_some() {
        // Of its last think, only the keys still say anything.
        ["marks", "scores"].into_iter().for_each(|table| view["think"][table] = json!({}));
        ["log", "running", "plans"].into_iter().for_each(|list| view["think"][list] = json!([]));
    }
    view["source"] = source(play, now);
    view
}

fn source(play: &Play, now: u64) -> Value {
    match &play.source {
        Source::Sandbox(sandbox) => {
            let (mut answers, mut replies) = (Map::new(), Map::new());
            for behavior in play.built.version.behaviors() {
                answers.extend(
                    behavior.actions.iter().map(|it| (it.name.clone(), sandbox.answer_of(&it.name).name().into())),
                );
                replies.extend(
                    behavior
                        .queries
                        .iter()
                        .filter_map(|it| Some((it.name.clone(), sandbox.reply_of(&it.name)?.into()))),
                );
            }
            json!({"kind": "sandbox", "seed": sandbox.seed().to_string(), "answers": answers, "replies": replies})
        }
        Source::Scene(game) => {
            json!({"kind": "scene", "seed": game.seed.to_string(), "still": game.still(now).map(still)})
        }
        Source::Recording => json!({"kind": "recording"}),
        Source::Game(_, link) => json!({"kind": "game", "isLinked": link.is_some()}),
    }
}

/// An agent is a row of numbers, since there may be thousands.
fn still(Still { frame, minds, .. }: &Still) -> Value {
    let agents = frame.agents.iter().map(|it| {
        let ([x, y], [dx, dy]) = (it.position, it.facing);
        let row = [x, y, dy.atan2(dx), it.hp / it.max_hp, it.radius, it.sight, it.view, it.team as f32];
        Value::from(row.map(|number| (f64::from(number) * 1000.0).round() / 1000.0))
    });
    json!({
        "agents": agents.collect::<Value>(),
        "doors": frame.doors,
        "open": frame.open,
        "items": frame.items,
        "effects": frame.effects,
        "minds": minds.iter().map(|(id, mind)| (id.to_string(), json!(mind))).collect::<Map<_, _>>(),
    })
}

pub fn unbuilt(Unbuilt { cause, errors }: &Unbuilt) -> Value {
    json!({"cause": cause, "errors": errors.iter().map(problem).collect::<Value>()})
}

pub fn problem(diagnostic: &Diagnostic) -> Value {
    json!({
        "severity": diagnostic.severity().to_string(),
        "code": diagnostic.code().name(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
        "place": place(diagnostic.location()),
    })
}

fn place(at: &Location) -> Value {
    json!({"file": at.file(), "from": [at.line(), at.column()], "to": [at.end_line(), at.end_column()]})
}

/// With the digits that a designer would write: 0.7, not 0.699999988. What is not finite is `null`.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().unwrap_or_default().into()
}

fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1e6
}

fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}
