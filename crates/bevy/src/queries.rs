//! The calls that cannot wait for the end of a tick: queries, which read-only systems answer, and faults.

use bevy_ecs::{prelude::*, system::RunSystemError};
use etho_runtime::{self as runtime, Batch, Fault, Game, Polled, Row, Type};

use crate::agent_map::AgentMap;
use crate::fields::sealed::Lookup;
use crate::ids::Ids;
use crate::{EthoError, Field, Fields};

pub(crate) trait QuerySystem: Send + Sync {
    fn params(&self) -> &'static [Type];
    fn result(&self) -> Type;
    fn answer(&mut self, world: &World, ids: &Ids, batch: &Batch, row: Row, asker: Entity) -> Result<(), String>;
}

impl<Args: Fields, Out: Field, S: ReadOnlySystem<In = In<(Entity, Args)>, Out = Out>> QuerySystem for S {
    fn params(&self) -> &'static [Type] {
        Args::TYPES
    }

    fn result(&self) -> Type {
        Out::TYPE
    }

    fn answer(&mut self, world: &World, ids: &Ids, batch: &Batch, row: Row, asker: Entity) -> Result<(), String> {
        let args = Args::from_values(batch.args(row), &Lookup { ids, text_of: &|text| batch.text_of(text) });
        let reply = match self.run_readonly((asker, args), world) {
            Ok(reply) => reply.into_datum(),
            Err(RunSystemError::Skipped(_)) => return Ok(()),
            Err(error) => return Err(error.to_string()),
        };
        let mut outcome = Ok(());
        let reply = reply.resolve(ids, |string| {
            batch.find_text(string).unwrap_or_else(|| {
                outcome = Err(format!("the crowd has not met the text {string:?}; intern it with `Crowd::text`"));
                runtime::Text::default()
            })
        });
        batch.reply(row, reply);
        outcome
    }
}

/// The game as the runtime sees it during one call.
pub(crate) struct Host<'a> {
    pub world: &'a World,
    pub polled: &'a mut Polled,
    pub queries: &'a mut [(String, Box<dyn QuerySystem>)],
    pub ids: &'a Ids,
    pub agent_map: &'a AgentMap,
    pub errors: &'a mut Vec<EthoError>,
}

impl Host<'_> {
    /// The map of agents is empty during a load.
    fn entity(&self, agent: runtime::Agent, number: runtime::Entity) -> Option<Entity> {
        self.agent_map.entity(agent).or_else(|| self.ids.entity(number))
    }
}

impl Game for Host<'_> {
    fn start(&mut self, batch: &mut Batch) {
        self.polled.start(batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        self.polled.update(batch);
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.polled.abort(batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.polled.command(batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        let Some(position) = self.queries.iter().position(|(name, _)| name == batch.name()) else { return };
        for row in batch.rows() {
            let Some(asker) = self.entity(batch.agent(row), batch.entity(row)) else { continue };
            if let Err(cause) = self.queries[position].1.answer(self.world, self.ids, batch, row, asker) {
                self.errors.push(EthoError::agent(asker, format_args!("the query `{}` failed: {cause}", batch.name())));
            }
        }
    }

    fn fault(&mut self, fault: &Fault) {
        self.errors.push(EthoError::fault(self.entity(fault.agent(), fault.entity()), fault));
    }
}
