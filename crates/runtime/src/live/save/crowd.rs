//! A whole crowd as bytes: its clock, where its agents are and where the next will go, and its squads.

use alloc::{sync::Arc, vec, vec::Vec};

use etho_format::wire::Wire;
use etho_format::{Behavior, Error, Role, require};

use super::agent::{Decoder, Encoder};
use super::{footprint, too_large};
use crate::crowd::{Clock, LAST_MICROSECOND, Overflow, locate_in};
use crate::live::reload::shared_declaration;
use crate::store::{Archetype, LANES, Linked, PHASE_BUCKETS, SquadState, Squads, TokenPool};
use crate::{Agent, BehaviorId, Crowd, Pack};

impl Encoder<'_> {
    pub fn crowd(&mut self, crowd: &Crowd) {
        let Clock { now, ticks, spawns } = crowd.clock;
        [crowd.options.seed, now, ticks, spawns].into_iter().for_each(|number| self.number(number));
        crowd.budget.map(|thinks| thinks as u64).write(&mut self.out);
        (crowd.planning.at_once, crowd.planning.per_tick).write(&mut self.out);
        crowd.archetypes.iter().for_each(|archetype| self.archetype(archetype));

        self.number(crowd.squads.all.len() as u64);
        crowd.squads.all.iter().for_each(|squad| self.squad(crowd, squad));
        crowd.squads.free.write(&mut self.out);

        let is_alive =
            |(Overflow::Event { agent, .. } | Overflow::List { agent, .. }): &&Overflow| crowd.contains(*agent);
        self.number(crowd.unreported.iter().filter(is_alive).count() as u64);
        for overflow in crowd.unreported.iter().filter(is_alive) {
            let (is_list, agent, name) = match *overflow {
                Overflow::Event { agent, event } => (false, agent, crowd.names.events.get(event)),
                Overflow::List { agent, key } => (true, agent, crowd.names.keys.get(key)),
            };
            self.place(agent);
            self.number(is_list);
            self.string(name);
        }
        if !crowd.tokens.is_empty() {
            self.token_pool(&crowd.names, &crowd.tokens);
        }
    }

    fn place(&mut self, agent: Agent) {
        self.number(agent.behavior().0);
        self.number(agent.index() as u64);
    }

    fn archetype(&mut self, archetype: &Archetype) {
        self.number(archetype.is_retired);
        archetype.buckets.write(&mut self.out);
        for index in 0..archetype.slots() {
            let (block, lane) = (&archetype.blocks[index / LANES], index % LANES);
            self.number(block.generation[lane] << 1 | u32::from(block.alive.has(lane)));
            if block.alive.has(lane) {
                self.agent(&archetype.linked, block, lane);
            }
        }
        let mut free = Vec::new();
        for list in &archetype.free {
            let mut index = list.first;
            for _ in 0..list.count {
                free.push(index);
                index = archetype.blocks[index as usize / LANES].serial[index as usize % LANES] as u32;
            }
        }
        free.write(&mut self.out);
    }

    fn squad(&mut self, crowd: &Crowd, squad: &SquadState) {
        self.number(squad.generation);
        self.number(squad.members.len() as u64);
        squad.members.iter().for_each(|&member| self.place(member));
        let values =
            squad.values.iter().filter_map(|&(key, words)| Some((shared_declaration(&crowd.archetypes, key)?, words)));
        self.number(values.clone().count() as u64);
        for ((linked, key), words) in values {
            self.number(linked.id.0);
            self.string(&key.name);
            self.value(key.ty, words);
        }
        self.number(squad.held.len() as u64);
        for &(token, held) in &squad.held {
            self.string(crowd.names.tokens.get(token));
            self.number(held);
        }
    }
}

/// A crowd's state as it was saved, under the behaviors that it had then.
pub(super) struct Saved {
    pub clock: Clock,
    pub budget: Option<usize>,
    /// States that a search may expand at once, and that the queue may in a tick.
    pub planning: (u32, u32),
    /// By the ids of the crowd that is loading.
    pub archetypes: Vec<Archetype>,
    /// The loading crowd's id for each behavior of the save.
    pub ids: Vec<BehaviorId>,
    pub squads: Squads,
    pub tokens: TokenPool,
    pub unreported: Vec<Overflow>,
}

impl Decoder<'_> {
    /// Behaviors keep the ids that `present` has given them, and the others follow.
    pub fn crowd(&mut self, behaviors: Vec<Behavior>, present: &[Archetype], pack: &Pack) -> Result<Saved, Error> {
        self.seed = self.reader.read()?;
        let [now, ticks, spawns]: [u64; 3] = [self.reader.read()?, self.reader.read()?, self.reader.read()?];
        require(now.max(ticks).max(spawns) <= LAST_MICROSECOND, "the clock is out of range")?;
        let clock = Clock { now: self.load.shifted_clock(now), ticks, spawns };
        let budget = self.reader.read::<Option<u64>>()?.map(|thinks| usize::try_from(thinks).unwrap_or(usize::MAX));
        let planning = self.reader.read()?;
        let archetypes = present.iter().map(|it| Archetype::new(it.linked.clone(), true)).collect();
        let mut saved = Saved {
            clock,
            budget,
            planning,
            archetypes,
            ids: vec![],
            squads: Squads::default(),
            tokens: TokenPool::default(),
            unreported: vec![],
        };

        for behavior in behaviors {
            let known =
                saved.archetypes.iter().position(|archetype| archetype.linked.schema().name == behavior.schema.name);
            let id = BehaviorId(known.unwrap_or(saved.archetypes.len()) as u32);
            require(!saved.ids.contains(&id) && (id.0 as usize) < Agent::BEHAVIORS, "a behavior is repeated")?;
            let (is_retired, buckets): (bool, Vec<u8>) = self.reader.read()?;
            let edited = pack.find(&behavior.schema.name).map_or(0, |edited| footprint(edited, buckets.len()));
            self.reserve(footprint(&behavior, buckets.len()).max(edited))?;
            let archetype = Archetype::new(Arc::new(Linked::new(id, Arc::new(behavior), self.names)), is_retired);
            let archetype = self.archetype(archetype, &buckets)?;
            match known {
                Some(index) => saved.archetypes[index] = archetype,
                None => saved.archetypes.push(archetype),
            }
            saved.ids.push(id);
        }

        (0..self.reader.read::<u32>()?).try_for_each(|_| self.squad(&mut saved))?;
        saved.squads.free = self.reader.read()?;
        let mut is_free: Vec<bool> = saved.squads.all.iter().map(|squad| squad.generation % 2 == 0).collect();
        let take = |&index: &u32| is_free.get_mut(index as usize).is_some_and(core::mem::take);
        require(saved.squads.free.iter().all(take), "a squad's place is given out twice")?;

        for _ in 0..self.reader.read::<u32>()? {
            let agent = self.place(&saved)?;
            saved.unreported.push(match (self.reader.read()?, self.string()?) {
                (false, name) => Overflow::Event { agent, event: self.names.events.intern(name) },
                (true, name) => Overflow::List { agent, key: self.names.keys.intern(name) },
            });
        }
        if !self.reader.0.is_empty() {
            saved.tokens = self.token_pool(&saved.squads)?;
        }
        Ok(saved)
    }

    fn archetype(&mut self, mut archetype: Archetype, buckets: &[u8]) -> Result<Archetype, Error> {
        for &bucket in buckets {
            let first = archetype.slots();
            require(usize::from(bucket) < PHASE_BUCKETS, "a group of agents is out of range")?;
            archetype.reserve(first).map_err(too_large)?;
            archetype.open_group(bucket.into());
            let block = &mut archetype.blocks[first / LANES];
            for lane in first % LANES..first % LANES + 64 {
                let slot = self.below(Agent::GENERATIONS as usize * 2 + 1, "an agent's generation")?;
                require(slot > 1, "an agent's generation is zero")?;
                block.generation[lane] = slot as u32 >> 1;
                if slot & 1 != 0 {
                    block.alive.set(lane, true);
                    archetype.count += 1;
                    self.agent(&archetype.linked, block, lane, None)?;
                }
            }
            // The saved order takes the place of this one.
            archetype.free = Default::default();
        }
        let mut is_listed = vec![false; archetype.slots()];
        for index in self.reader.read::<Vec<u32>>()?.into_iter().rev().map(|index| index as usize) {
            let is_new = is_listed.get_mut(index).is_some_and(|is_listed| !core::mem::replace(is_listed, true));
            let is_free = is_new && {
                let (block, lane) = (&archetype.blocks[index / LANES], index % LANES);
                !block.alive.has(lane) && block.generation[lane] < Agent::GENERATIONS
            };
            require(is_free, "an agent's place is given out twice")?;
            archetype.add_free(index);
        }
        Ok(archetype)
    }

    fn behavior<'s>(&mut self, saved: &'s Saved) -> Result<&'s Archetype, Error> {
        Ok(&saved.archetypes[saved.ids[self.below(saved.ids.len(), "a behavior")?].0 as usize])
    }

    /// A living agent.
    fn place(&mut self, saved: &Saved) -> Result<Agent, Error> {
        let archetype = self.behavior(saved)?;
        let index = self.below(archetype.slots(), "an agent")?;
        let agent = archetype.agent(index / LANES, index % LANES);
        require(archetype.has(agent), "an agent that is gone is named").map(|()| agent)
    }

    fn squad(&mut self, saved: &mut Saved) -> Result<(), Error> {
        let mut squad = SquadState { generation: self.reader.read()?, ..SquadState::default() };
        let index = saved.squads.all.len() as u32;
        for position in 0..self.reader.read()? {
            let member = self.place(saved)?;
            let free =
                locate_in(&mut saved.archetypes, member).ok().filter(|(_, block, lane)| block.squad.get(*lane).0 == 0);
            let (_, block, lane) = free.ok_or_else(|| Error::malformed("an agent is in two squads"))?;
            block.squad.set(lane, (index + 1, position));
            squad.members.push(member);
        }
        for _ in 0..self.reader.read::<u32>()? {
            let (linked, name) = (&self.behavior(saved)?.linked, self.string()?);
            let keys = linked.schema().keys.iter().zip(&linked.key_numbers);
            let shared = keys.into_iter().find(|(key, _)| key.name == name && key.role == Role::Shared);
            let (key, &number) = shared.ok_or_else(|| Error::malformed("a squad has a value of no shared key"))?;
            *squad.value(number, [0; 3]) = self.value(linked.schema(), key.ty)?;
        }
        for _ in 0..self.reader.read::<u32>()? {
            let name = self.string()?;
            squad.held.push((self.names.tokens.intern(name), self.reader.read()?));
        }
        let is_unused = squad.members.is_empty() && squad.values.is_empty() && squad.held.is_empty();
        require(squad.generation % 2 == 1 || is_unused, "a squad that is gone has members or values")?;
        saved.squads.holding.extend((!squad.held.is_empty()).then_some(index));
        saved.squads.all.push(squad);
        Ok(())
    }
}
