//! Following the asset: the first good version makes the crowd, and later ones are reloaded into it.

use std::sync::Arc;

use bevy_asset::{AssetLoadFailedEvent, Assets, Handle};
use bevy_ecs::prelude::*;
use etho_runtime::{Crowd, Fate, Pack, Report, Subject};

use crate::agent_map::grown;
use crate::asset::load_error;
use crate::delivery::Announcement;
use crate::inputs::declares;
use crate::{Etho, EthoError, EthoErrorKind, EthoPack};

/// The crowd has taken a new version of its pack.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Reloaded {
    /// What was kept, reset and aborted.
    pub report: Report,
}

pub(crate) fn report_failures(mut failures: MessageReader<AssetLoadFailedEvent<EthoPack>>, mut etho: ResMut<Etho>) {
    let followed = etho.pack().map(Handle::id);
    for failure in failures.read().filter(|failure| Some(failure.id) == followed) {
        let message = load_error(&failure.error).map_or_else(|| failure.error.to_string(), ToString::to_string);
        if etho.source.failure.replace(message.clone()).as_ref() != Some(&message) {
            etho.errors.push(EthoError::new(EthoErrorKind::Asset, None, message));
        }
    }
}

pub(crate) fn take_new_version(world: &mut World) {
    Etho::scope(world, |etho, world| {
        #[cfg(feature = "link")]
        etho.poll_link(world);
        let Some(handle) = etho.source.handle.clone() else { return };
        let Some(pack) = world.resource::<Assets<EthoPack>>().get(&handle).map(|asset| asset.0.clone()) else { return };
        if etho.source.tried.replace(pack.clone()).is_some_and(|tried| Arc::ptr_eq(&tried, &pack)) {
            return;
        }
        etho.source.failure = None;
        if let Err(causes) = etho.take_pack(world, &pack) {
            let name = handle.path().map_or("the pack".into(), ToString::to_string);
            etho.errors.push(EthoError::new(EthoErrorKind::Binding, None, format_args!("{name} is refused: {causes}")));
        }
    });
}

impl Etho {
    /// Gives the report of the reload, unless this is the first pack.
    pub(crate) fn take_pack(&mut self, world: &mut World, pack: &Pack) -> Result<Option<Report>, String> {
        // On a crowd of its own, so that a pack which does not fit changes nothing.
        let mut trial = Crowd::with(pack, self.options);
        let handles = self.bindings.bind(&mut trial)?;
        // A behavior may go from the pack if its last agents have just been despawned.
        self.despawn_departed(world);
        let Ok((crowd, mut host)) = self.split(world) else {
            self.bindings.warn_of_spares(&handles);
            trial.set_budget(self.first_budget);
            if self.records_at_first {
                trial.start_recording();
            }
            (self.crowd, self.handles) = (Some(trial), handles);
            return Ok(None);
        };
        crowd.offer(&trial.manifest());
        let report = crowd.reload(pack, &mut host).map_err(|error| error.to_string())?;
        self.reloads += 1;
        self.deliver(world, Announcement::Started);
        self.handles = self.crowd.as_mut().map_or(Ok(handles), |crowd| self.bindings.bind(crowd))?;
        self.note_stale_inputs(&report);
        self.pending.arrivals.append(&mut self.pending.refused);
        report.changes().iter().filter(|change| change.fate() != Fate::Kept).for_each(|change| log::info!("{change}"));
        world.write_message(Reloaded { report: report.clone() });
        Ok(Some(report))
    }

    /// Has the next tick write the inputs whose key is new or reset, or whose value was refused. Others keep theirs.
    fn note_stale_inputs(&mut self, report: &Report) {
        let Some(crowd) = &self.crowd else { return };
        let lost = report.changes().iter().filter(|it| it.subject() == Subject::Key && it.fate() != Fate::Kept);
        for (position, (name, _)) in self.bindings.inputs.iter().enumerate() {
            let stale = grown(&mut self.pending.stale, position);
            stale.append(grown(&mut self.pending.unfit, position));
            for change in lost.clone().filter(|change| change.name() == name) {
                let is_hit = |agent| declares(crowd, agent, |behavior| behavior.name() == change.behavior());
                stale.extend(self.agent_map.iter().filter(|&(agent, _)| is_hit(agent)).map(|(_, entity)| entity));
            }
        }
    }
}
