//! A crowd as `crowd.lua` and `agent.lua` use it: by handles, with times in seconds and indices from 1.

use std::rc::Rc;

use etho_link::Link;
use etho_runtime::{Agent, AnyKey, Crowd, Event, Options, Planning, Spawn, Squad, Status, Type, Value};
use mlua::{BorrowedStr, Lua, MultiValue, Result, Table, UserData, UserDataMethods, UserDataRef, Value as LuaValue};

use crate::batch::BatchView;
use crate::bind::{self, Handler, KeyBinding, LoadedPack, Names};
use crate::game::{LuaGame, Shared};
use crate::scalar::seconds;
use crate::values::{self, Field, Handle, optional, read_entity, read_time, read_whole, refusal};
use crate::writes::{Destination, Writes};
use crate::{columns, debug, live};

pub struct Core {
    pub crowd: Crowd,
    pub shared: Rc<Shared>,
    pub writes: Writes,
    pub link: Option<Link>,
}

/// An agent's handle, behavior, index and entity.
pub type Identity = (Handle, u32, usize, Option<u64>);

impl Core {
    /// The dispatcher knows a handler by its place in order of name and kind, so that order is returned too.
    pub fn new(
        _: &Lua,
        (pack, handlers, seed, allows_spare): (UserDataRef<LoadedPack>, Vec<Handler>, LuaValue, bool),
    ) -> Result<(Self, BatchView, Vec<usize>)> {
        let mut numbered: Vec<(usize, Handler)> = (1..).zip(handlers).collect();
        numbered.sort_by_cached_key(|(_, handler)| (handler.name.clone(), handler.kind as u8));
        let (order, handlers): (Vec<_>, Vec<_>) = numbered.into_iter().unzip();
        let mut crowd = Crowd::with(&pack.0, Options::new().seed(optional("seed", &seed, read_whole)?.unwrap_or(0)));
        bind::bind(&mut crowd, &handlers, allows_spare)?;
        let names = Rc::new(Names::resolve(&mut crowd)?).into();
        let shared = Rc::new(Shared { handlers, names, batch_slot: Default::default() });
        Ok((Self { crowd, shared: shared.clone(), writes: Writes::default(), link: None }, BatchView(shared), order))
    }

    /// Does something that may call the game.
    pub fn play<T>(
        &mut self,
        lua: &Lua,
        callbacks: &Table,
        work: impl FnOnce(&mut Crowd, &mut LuaGame) -> std::result::Result<T, etho_runtime::Error>,
    ) -> Result<T> {
        let mut game = LuaGame::new(lua, &self.shared, callbacks)?;
        let outcome = work(&mut self.crowd, &mut game).map_err(refusal)?;
        game.finish().map(|()| outcome)
    }

    pub fn identify(&self, agent: Agent) -> Result<Identity> {
        let entity = self.crowd.entity(agent).map_err(refusal)?;
        Ok((Handle(agent.to_bits()), agent.behavior().to_bits(), agent.index() + 1, entity.get()))
    }

    fn spawn(&mut self, lua: &Lua, behavior: &str, options: &Table) -> Result<Identity> {
        let (crowd, names) = (&mut self.crowd, self.shared.names.borrow());
        let behavior = crowd.behavior(behavior).map_err(refusal)?;
        let (given, mut read): (Option<Table>, _) = (options.get("params")?, Vec::new());
        for pair in given.iter().flat_map(|given| given.pairs::<String, LuaValue>()) {
            let (name, value) = pair?;
            let key = names.key(behavior, &name)?;
            read.push((key.handle, key.read(lua, &name, &value, &mut |string| Some(crowd.text(string)))?));
        }
        let params: Vec<_> = read.iter().map(|(key, values)| key.with(values)).collect();
        let mut spawn = Spawn::new().entity(read_entity("entity", &options.get("entity")?)?).params(&params);
        if let Some(seed) = optional("seed", &options.get("seed")?, read_whole)? {
            spawn = spawn.seed(seed);
        }
        if let Some(phase) = optional("phase", &options.get("phase")?, read_time)? {
            spawn = spawn.phase(phase);
        }
        let agent = crowd.spawn(behavior, &spawn).map_err(refusal)?;
        self.identify(agent)
    }

    fn get(&self, lua: &Lua, agent: Agent, name: &str) -> Result<LuaValue> {
        let names = self.shared.names.borrow();
        let key = names.key(agent.behavior(), name)?;
        key.write(lua, &key.handle.get(&self.crowd, agent).map_err(refusal)?, |text| self.crowd.text_of(text))
    }

    fn set(&mut self, lua: &Lua, agent: Agent, name: &str, value: &LuaValue) -> Result<()> {
        let names = self.shared.names.borrow();
        let key = names.key(agent.behavior(), name)?;
        let values = key.read(lua, name, value, &mut |string| Some(self.crowd.text(string)))?;
        key.handle.set(&mut self.crowd, agent, &values).map_err(refusal)
    }

    fn event(&mut self, agent: Agent, name: &str) -> Result<(Event, Vec<Field>)> {
        let behavior = self.crowd.info(agent.behavior()).map_err(refusal)?;
        let Some(event) = behavior.events().find(|event| event.name() == name) else {
            return Err(refusal(format!("`{}` has no event named `{name}`", behavior.name())));
        };
        let (fields, types): (Vec<Field>, Vec<Type>) = (event.params().map(Field::new).collect(), event.types());
        Ok((self.crowd.event(name, &types).map_err(refusal)?, fields))
    }

    fn send(&mut self, lua: &Lua, agent: Agent, name: &str, payload: &MultiValue) -> Result<()> {
        let (event, fields) = self.event(agent, name)?;
        if payload.len() != fields.len() {
            return Err(refusal(format!("the event `{name}` takes {} values, not {}", fields.len(), payload.len())));
        }
        let read =
            |(field, value): (&Field, _)| field.read(lua, name, value, &mut |string| Some(self.crowd.text(string)));
        let payload = fields.iter().zip(payload.iter()).map(read).collect::<Result<Vec<Value>>>()?;
        self.crowd.send(agent, event, &payload).map_err(refusal)
    }
}

impl UserData for Core {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_crowd_methods(methods);
        add_agent_methods(methods);
        add_squad_methods(methods);
        live::add_methods(methods);
        debug::add_methods(methods);
    }
}

fn add_crowd_methods(methods: &mut impl UserDataMethods<Core>) {
    methods.add_method("behaviors", |lua, this, ()| lua.create_table_from(this.shared.names.borrow().behaviors()));
    methods.add_method_mut("spawn", |lua, this, (behavior, options): (BorrowedStr, Table)| {
        this.spawn(lua, &behavior, &options)
    });
    methods.add_method_mut("tick", |lua, this, (callbacks, now): (Table, LuaValue)| {
        let now = read_time("tick", &now)?;
        this.play(lua, &callbacks, |crowd, game| Ok(crowd.tick(now, game)))
            .map(|tick| (tick.thinks, tick.put_off, tick.faults))
    });
    methods.add_method_mut("set_column", |lua, this, (behavior, name, values): (BorrowedStr, BorrowedStr, Table)| {
        let behavior = this.crowd.behavior(&behavior).map_err(refusal)?;
        match this.shared.names.borrow().key(behavior, &name)? {
            KeyBinding { handle: AnyKey::One(key), fields, .. } => {
                columns::set(lua, &mut this.crowd, behavior, *key, &fields[0], &values)
            }
            _ => Err(refusal(format!("`{name}` is a list: set it for one agent at a time"))),
        }
    });
    methods.add_method_mut("set_budget", |_, this, thinks: LuaValue| {
        optional("set_budget", &thinks, read_whole).map(|thinks| this.crowd.set_budget(thinks))
    });
    methods.add_method_mut("spread_planning", |_, this, (per_tick, at_once): (LuaValue, LuaValue)| {
        let at_once = optional("spread_planning", &at_once, read_whole)?.unwrap_or(0);
        this.crowd.set_planning(match optional("spread_planning", &per_tick, read_whole)? {
            Some(0) => return Err(refusal("`spread_planning` needs at least 1 state a tick, or nil")),
            Some(per_tick) => Planning::spread(per_tick).at_once(at_once),
            None => Planning::immediate(),
        });
        Ok(())
    });
    methods.add_method_mut("intern", |_, this, string: String| {
        this.crowd.text(&string);
        Ok(())
    });
    methods.add_method("agents", |_, this, ()| {
        Ok(this.crowd.agents().map(|agent| Handle(agent.to_bits())).collect::<Vec<_>>())
    });
    methods.add_method("now", |_, this, ()| Ok(seconds(this.crowd.now())));
    methods.add_method("state_hash", |_, this, ()| Ok(format!("{:016x}", this.crowd.state_hash())));
    methods.add_method("manifest", |_, this, ()| Ok(this.crowd.manifest().to_string()));
}

pub fn agent(handle: Handle) -> Agent {
    Agent::from_bits(handle.0)
}

fn add_agent_methods(methods: &mut impl UserDataMethods<Core>) {
    methods.add_method("identify", |_, this, handle| this.identify(agent(handle)));
    methods.add_method("get", |lua, this, (handle, name): (Handle, BorrowedStr)| this.get(lua, agent(handle), &name));
    methods.add_method_mut("set", |lua, this, (handle, name, value): (Handle, BorrowedStr, LuaValue)| {
        this.set(lua, agent(handle), &name, &value)
    });
    methods.add_method_mut("send", |lua, this, (handle, name, payload): (Handle, BorrowedStr, MultiValue)| {
        this.send(lua, agent(handle), &name, &payload)
    });
    methods.add_method_mut("key_destination", |lua, this, (handle, name): (Handle, BorrowedStr)| {
        let names = this.shared.names.borrow();
        let key = names.key(agent(handle).behavior(), &name)?;
        this.writes.add(lua, Destination::Key(key.handle), &key.fields, key.is_record)
    });
    methods.add_method_mut("event_destination", |lua, this, (handle, name): (Handle, BorrowedStr)| {
        let (event, fields) = this.event(agent(handle), &name)?;
        this.writes.add(lua, Destination::Event(event), &fields, false)
    });
    methods.add_method_mut("apply", |lua, this, (queue, length): (Table, usize)| {
        this.writes.apply(lua, &mut this.crowd, &queue, length)
    });
    methods.add_method_mut("despawn", |lua, this, (callbacks, handle): (Table, Handle)| {
        this.play(lua, &callbacks, |crowd, game| crowd.despawn(agent(handle), game))
    });
    methods.add_method_mut("sleep", |_, this, handle| this.crowd.sleep(agent(handle)).map_err(refusal));
    methods.add_method_mut("wake", |_, this, handle| this.crowd.wake(agent(handle)).map_err(refusal));
    methods.add_method_mut("nudge", |_, this, handle| this.crowd.nudge(agent(handle)).map_err(refusal));
    methods.add_method_mut("set_paused", |_, this, (handle, is_paused): (Handle, LuaValue)| {
        let wrong = || values::mismatch("set_paused", "a boolean", &is_paused);
        this.crowd.set_paused(agent(handle), is_paused.as_boolean().ok_or_else(wrong)?).map_err(refusal)
    });
    methods.add_method("is_paused", |_, this, handle| this.crowd.is_paused(agent(handle)).map_err(refusal));
    methods.add_method_mut("set_priority", |_, this, (handle, priority): (Handle, LuaValue)| {
        this.crowd.set_priority(agent(handle), read_whole("set_priority", &priority)?).map_err(refusal)
    });
    methods.add_method_mut("set_think_every", |_, this, (handle, seconds): (Handle, LuaValue)| {
        this.crowd.set_think_every(agent(handle), optional("set_think_every", &seconds, read_time)?).map_err(refusal)
    });
    methods.add_method("result", |_, this, handle| {
        Ok(this.crowd.result(agent(handle)).map_err(refusal)?.map(Status::name))
    });
    methods.add_method("states", |lua, this, handle| {
        lua.create_sequence_from(this.crowd.active_states(agent(handle)).map_err(refusal)?)
    });
    methods.add_method("actions", |lua, this, handle| {
        let running = this.crowd.running_actions(agent(handle)).map_err(refusal)?;
        lua.create_sequence_from(running.iter().map(|action| this.crowd.name_of(action.call())))
    });
}

fn add_squad_methods(methods: &mut impl UserDataMethods<Core>) {
    methods.add_method_mut("new_squad", |_, this, ()| Ok(Handle(this.crowd.new_squad().to_bits())));
    methods.add_method_mut("disband", |_, this, Handle(squad)| {
        this.crowd.disband(Squad::from_bits(squad)).map_err(refusal)
    });
    methods.add_method_mut("join", |_, this, (handle, Handle(squad)): (Handle, Handle)| {
        this.crowd.join(agent(handle), Squad::from_bits(squad)).map_err(refusal)
    });
    methods.add_method_mut("leave", |_, this, handle| this.crowd.leave(agent(handle)).map_err(refusal));
    methods.add_method("squad", |_, this, handle| {
        Ok(this.crowd.squad_of(agent(handle)).map_err(refusal)?.map(|squad| Handle(squad.to_bits())))
    });
    methods.add_method("members", |lua, this, Handle(squad)| {
        let members = this.crowd.members(Squad::from_bits(squad)).map_err(refusal)?;
        lua.create_sequence_from(members.iter().map(|member| Handle(member.to_bits())))
    });
}
