//! The plugin, and where its systems run.

use bevy_app::{App, Plugin, PreStartup, PreUpdate, Update};
use bevy_asset::{AssetApp, AssetPath, AssetServer, AssetTrackingSystems};
use bevy_ecs::{intern::Interned, prelude::*, schedule::ScheduleLabel};
use etho_runtime::Options;

use crate::loader::PackLoader;
use crate::{Etho, EthoError, EthoPack, Reloaded, agent, messages, pauses, reload, squads, think};

/// Loads a pack and runs its agents. Add it after Bevy's `AssetPlugin`; it also needs the `TimePlugin`.
#[derive(Clone, Debug)]
pub struct EthoPlugin {
    path: Option<AssetPath<'static>>,
    others: Vec<String>,
    options: Options,
    schedule: Interned<dyn ScheduleLabel>,
}

/// One tick of all agents. Change inputs and send events before it, and carry out actions after it. Under a run
/// condition it pauses the agents and their clock, and the messages of actions and commands wait to be read.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EthoSystems;

/// Without a pack, until [`Etho::set_pack`] gives one.
impl Default for EthoPlugin {
    fn default() -> Self {
        Self { path: None, others: Vec::new(), options: Options::new(), schedule: Update.intern() }
    }
}

impl EthoPlugin {
    /// With the pack or source at this path, seed 0, and a tick in each `Update`.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// Compiles another source into the same pack. The path starts at the root of the first one's asset source.
    #[cfg(feature = "compiler")]
    #[must_use]
    pub fn with_source(mut self, path: impl Into<String>) -> Self {
        self.others.push(path.into());
        self
    }

    /// The seed of the agents' random streams.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { options: self.options.seed(seed), ..self }
    }

    /// Ticks in another schedule, such as `FixedUpdate`, by that schedule's `Time`.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }
}

impl Plugin for EthoPlugin {
    fn build(&self, app: &mut App) {
        assert!(app.world().contains_resource::<AssetServer>(), "add `AssetPlugin` before `EthoPlugin`");
        let follow_asset = (reload::report_failures, reload::take_new_version).chain().after(AssetTrackingSystems);
        app.insert_resource(Etho { options: self.options, ..Etho::default() })
            .init_asset::<EthoPack>()
            .register_asset_loader(PackLoader)
            .add_message::<EthoError>()
            .add_message::<Reloaded>()
            .add_observer(agent::note_arrival)
            .add_observer(agent::note_departure)
            .add_observer(agent::note_id)
            .add_observer(agent::forget_id)
            .add_observer(pauses::note_pause)
            .add_observer(pauses::note_pause_end)
            .add_observer(squads::note_founding)
            .add_observer(squads::note_disbanding)
            .add_observer(squads::note_joining)
            .add_observer(squads::note_leaving)
            .add_systems(PreUpdate, follow_asset)
            .add_systems(self.schedule, think::think.in_set(EthoSystems));
        messages::age_with_ticks(app);
        #[cfg(feature = "compiler")]
        crate::sources::watch_broken_sources(app);

        let Self { path: Some(path), others, .. } = self.clone() else { return };
        app.add_systems(PreStartup, move |server: Res<AssetServer>, mut etho: ResMut<Etho>| {
            let others = others.clone();
            let load =
                server.load_builder().with_settings(move |settings: &mut Vec<String>| settings.clone_from(&others));
            etho.set_pack(load.load(path.clone()));
        });
    }
}
