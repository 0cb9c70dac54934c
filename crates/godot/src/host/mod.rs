//! The one crowd of all agents, and its place in Godot's frame.

mod access;
mod agents;
mod freed;
mod keys;
mod packs;
mod saves;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use etho_link::Link;
use etho_runtime::{Agent, Crowd, Planning, Squad};
use godot::classes::{Engine, Os, SceneTree};
use godot::prelude::*;

use crate::classes::{Etho, ProcessCallback};
use crate::coroutine::{Coroutine, StoppedStates};
use crate::engine;
use crate::entities::Entities;
use crate::game::Callbacks;
use crate::log::{self, Error};
use crate::values::microseconds;
use access::SharedCrowd;
pub use agents::AgentSettings;
pub use saves::Snapshot;

/// The project setting that lets the studio attach to debug builds.
pub const LINK_SETTING: &str = "etho/debug/studio_link";

thread_local! {
    static HOST: RefCell<Option<Rc<Host>>> = const { RefCell::new(None) };
}

pub fn open() {
    HOST.set(Some(Rc::new(Host::default())));
}

pub fn close() {
    HOST.take();
}

pub fn get() -> Result<Rc<Host>, Error> {
    let host = HOST.with_borrow(Option::clone);
    Ok(host.ok_or("agents can only be used from the main thread; use `call_deferred`")?)
}

type Change = Box<dyn FnOnce(&Host) -> Result<(), Error>>;

#[derive(Default)]
pub struct Host {
    pub crowd: SharedCrowd,
    pub actors: RefCell<agents::ActorTable>,
    pub entities: RefCell<Entities>,
    /// The handle of each `EthoSquad` in the tree.
    pub squads: RefCell<HashMap<InstanceId, Squad>>,
    /// Coroutines whose signal came during a pause.
    pub held: RefCell<Vec<Weak<Coroutine>>>,
    pub stopped: RefCell<StoppedStates>,
    pub settings: Cell<Settings>,
    /// The time of the next tick, in seconds.
    pub clock: Cell<f64>,
    pub link: RefCell<Option<Link>>,

    in_scene: RefCell<agents::SceneAgents>,
    packs: RefCell<packs::Packs>,
    /// What scripts have asked for while the crowd was busy.
    deferred: RefCell<VecDeque<Change>>,
    events: RefCell<Vec<keys::QueuedEvent>>,
    /// Agents that had events waiting when an object was freed. The events may yet bring that object into their keys.
    may_get_freed: RefCell<Vec<Agent>>,
    coroutines_started: Cell<u64>,
    /// Coroutines that have returned while the crowd is busy.
    returned: RefCell<Vec<u64>>,
    is_in_frame: Cell<bool>,
    is_seeded: Cell<bool>,
    watch_timer: RefCell<WatchTimer>,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub process_callback: ProcessCallback,
    /// For both, zero is no limit.
    pub think_budget: u32,
    pub planning_budget: u32,
}

/// Tells when to look for changed files again. It goes by real time, so that it runs in a pause too.
#[derive(Default)]
pub struct WatchTimer(Option<Instant>);

impl WatchTimer {
    pub fn is_due(&mut self) -> bool {
        let is_due = self.0.is_none_or(|last| last.elapsed() >= Duration::from_millis(250));
        if is_due {
            self.0 = Some(Instant::now());
        }
        is_due
    }
}

pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

impl Host {
    /// Does what waits for the first node that needs the crowd.
    fn join_frame(&self, mut tree: Gd<SceneTree>) {
        if self.is_in_frame.replace(true) {
            return;
        }
        let etho = Etho::singleton();
        tree.connect("physics_frame", &etho.callable("_on_physics_frame"));
        tree.connect("process_frame", &etho.callable("_on_process_frame"));
        log::or_default(self.ensure_seeded());
        let is_allowed = engine::call_singleton("ProjectSettings", "get_setting", vslice![LINK_SETTING, true]);
        if is_allowed.booleanize() && Os::singleton().is_debug_build() {
            match Link::open() {
                Ok(link) => {
                    let folder = Some(engine::path_on_disk("res://")).filter(|folder| !folder.is_empty());
                    godot_print!(
                        "etho studio \"{}\" --attach {}",
                        folder.as_deref().unwrap_or(".").trim_end_matches('/'),
                        link.url()
                    );
                    self.link.replace(Some(link));
                }
                Err(error) => log::warning(format_args!("the studio will not be able to attach: {error}")),
            }
        }
    }

    /// Unless the game has chosen a seed, takes one from Godot's generator, so that `seed()` governs agents too.
    pub fn ensure_seeded(&self) -> Result<(), Error> {
        if self.is_seeded.get() { Ok(()) } else { self.begin_again(godot::global::randi() as u64) }
    }

    pub fn on_frame(&self, callback: ProcessCallback) -> Result<(), Error> {
        let Some((tree, root)) = scene_tree().and_then(|tree| Some((tree.clone(), tree.get_root()?))) else {
            return Ok(());
        };
        if callback == ProcessCallback::Idle && Os::singleton().is_debug_build() {
            self.take_edits()?;
        }
        // With nobody awake in a pause the clock stops, and with it the squads' time.
        let is_stopped = !root.can_process() && (!tree.is_paused() || self.in_scene.borrow().unpaused == 0);
        if callback != self.settings.get().process_callback || is_stopped {
            return Ok(());
        }
        let is_physics = callback == ProcessCallback::Physics;
        self.advance(if is_physics { root.get_physics_process_delta_time() } else { root.get_process_delta_time() })
    }

    /// Moves the clock on, and ticks.
    pub fn advance(&self, seconds: f64) -> Result<(), Error> {
        self.prepare()?;
        self.held.take().iter().filter_map(Weak::upgrade).for_each(|coroutine| coroutine.release());
        self.clock.set(self.clock.get() + seconds);
        self.run(|crowd, game| {
            crowd.tick(microseconds(self.clock.get()), game);
            true
        })
    }

    /// Brings the crowd up to date with the nodes, before a tick or a save.
    pub fn prepare(&self) -> Result<(), Error> {
        if self.crowd.is_busy() {
            self.crowd.change()?;
        }
        self.ensure_seeded()?;
        self.spawn_arrivals();
        self.clear_freed_objects(false)?;
        self.deliver_events()
    }

    /// Makes a call that can come back to scripts, then does what they have asked for meanwhile. `call` returns whether it
    /// has changed what they can read.
    fn run(&self, call: impl FnOnce(&mut Crowd, &mut Callbacks) -> bool) -> Result<(), Error> {
        self.crowd.run(|crowd| call(crowd, &mut Callbacks(self)))?;
        // These are taken out first, since one that despawns comes here again.
        for change in self.deferred.take() {
            log::or_default(change(self));
        }
        Ok(())
    }

    /// Does it now, or as soon as the crowd is no longer busy.
    pub fn when_idle(&self, change: impl FnOnce(&Self) -> Result<(), Error> + 'static) {
        if self.crowd.is_busy() {
            self.deferred.borrow_mut().push_back(Box::new(change));
        } else {
            log::or_default(change(self));
        }
    }

    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings.get();
        change(&mut settings);
        self.settings.set(settings);
        self.when_idle(Self::apply_budgets);
    }

    fn apply_budgets(&self) -> Result<(), Error> {
        let (Settings { think_budget, planning_budget, .. }, mut crowd) = (self.settings.get(), self.crowd.change()?);
        crowd.set_budget((think_budget > 0).then_some(think_budget as usize));
        crowd.set_planning(if planning_budget > 0 { Planning::spread(planning_budget) } else { Planning::immediate() });
        Ok(())
    }
}
