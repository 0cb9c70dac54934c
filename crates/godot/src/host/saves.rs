//! Saves and snapshots, and finding each agent's node again after them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use etho_format::container::{SAVE, Sections, Tag, Writer};
use etho_format::wire::{Reader, Wire};
use etho_runtime::{Agent, Crowd, Entity, Load, Squad};
use godot::prelude::*;

use super::{Host, scene_tree};
use crate::actor::Actor;
use crate::entities::{FIRST_COUNTED, ID_METADATA};
use crate::game::tag;
use crate::log::{self, Error};
use crate::values::seconds;

/// The add-on's own section of a save, which other hosts skip. `docs/formats.md` has its layout.
#[derive(Default)]
struct Section {
    clock: u64,
    /// The counted entities that are nodes in the tree.
    paths: Vec<(u64, String)>,
    /// The handle and the entity of each `EthoSquad`.
    squads: Vec<(u64, u64)>,
}
etho_format::wire_struct!(Section { clock, paths, squads });

const TAG: Tag = *b"GDOT";

impl Section {
    /// `None` for a save of another host.
    fn of(save: &[u8]) -> Result<Option<Self>, Error> {
        // What is wrong with a broken frame is for the runtime to say.
        let content = Sections::open_where(SAVE, save, &|_| true).ok().and_then(|sections| sections.optional(TAG));
        Ok(content.map(Reader::whole).transpose().map_err(|error| format!("the section `GDOT` is damaged: {error}"))?)
    }
}

#[derive(Default)]
pub struct Snapshot {
    crowd: etho_runtime::Snapshot,
    squads: HashMap<InstanceId, Squad>,
    clock: f64,
}

/// Translates a save's entities into those of the nodes that are in the tree now.
struct Translator<'a> {
    host: &'a Host,
    paths: HashMap<u64, &'a str>,
    root: Option<Gd<Node>>,
    found: RefCell<HashMap<Entity, Entity>>,
    missing: RefCell<BTreeSet<&'a str>>,
    has_searched_tree: std::cell::Cell<bool>,
}

impl<'a> Translator<'a> {
    fn new(host: &'a Host, section: &'a Section) -> Self {
        let paths = section.paths.iter().map(|(number, path)| (*number, path.as_str())).collect();
        let (found, missing, has_searched_tree) = Default::default();
        Self {
            host,
            paths,
            root: scene_tree().and_then(|tree| tree.get_root()).map(Gd::upcast),
            found,
            missing,
            has_searched_tree,
        }
    }

    fn translate(&self, saved: Entity) -> Entity {
        *self.found.borrow_mut().entry(saved).or_insert_with(|| self.look_up(saved).unwrap_or(Entity::NONE))
    }

    fn look_up(&self, saved: Entity) -> Option<Entity> {
        let (number, mut entities) = (saved.get()?, self.host.entities.borrow_mut());
        if number < FIRST_COUNTED {
            if entities.object(saved).is_none() && !self.has_searched_tree.replace(true) {
                let mut nodes = Vec::from_iter(self.root.clone());
                while let Some(node) = nodes.pop() {
                    nodes.extend(node.get_children().iter_shared());
                    node.has_meta(ID_METADATA).then(|| entities.watch(node.instance_id()));
                }
            }
            return entities.object(saved).map(|_| saved);
        }
        let path = *self.paths.get(&number)?;
        let node = self.root.as_ref()?.get_node_or_null(path);
        node.is_none().then(|| self.missing.borrow_mut().insert(path));
        Some(entities.watch(node?.instance_id()))
    }

    fn warn_of_missing(self) {
        let missing = Vec::from_iter(self.missing.into_inner());
        if !missing.is_empty() {
            let (count, some) = (missing.len(), missing[..missing.len().min(5)].join(", "));
            log::warning(format_args!(
                "the save names {count} nodes that are not in the tree, such as {some}; they count as `none`. \
                 A node whose path changes needs the metadata `{ID_METADATA}`"
            ));
        }
    }
}

impl Host {
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.prepare()?;
        let mut squads: Vec<_> = self.squads.borrow().iter().map(|(&id, squad)| (squad.to_bits(), id)).collect();
        squads.sort_unstable();
        let number = |id| self.entities.borrow_mut().watch(id).get();
        let squads = squads.into_iter().filter_map(|(squad, id)| Some((squad, number(id)?))).collect();
        let entities = self.entities.borrow().all();
        Ok(self.with_section(self.crowd.read(Crowd::save), entities, squads))
    }

    pub fn save_agent(&self, actor: &Actor) -> Result<Vec<u8>, Error> {
        self.prepare()?;
        let agent = actor.handle.get().ok_or("the agent has not started")?;
        let (save, named) = (self.crowd.read(|crowd| crowd.save_agent(agent))?, RefCell::new(Vec::new()));
        let note = |entity| {
            named.borrow_mut().push(entity);
            entity
        };
        Crowd::new(&actor.declarations()?.pack).load_agent(&save, &Load::new().entities(&note), &mut ())?;
        Ok(self.with_section(save, named.into_inner(), Vec::new()))
    }

    fn with_section(&self, save: Vec<u8>, mut entities: Vec<Entity>, squads: Vec<(u64, u64)>) -> Vec<u8> {
        entities.sort_unstable();
        entities.dedup();
        let path = |entity: Entity| {
            let node =
                self.entities.borrow().object(entity)?.try_cast::<Node>().ok().filter(|node| node.is_inside_tree())?;
            Some((entity.get().filter(|&number| number >= FIRST_COUNTED)?, node.get_path().to_string()))
        };
        let section = Section {
            clock: self.crowd.read(Crowd::now),
            paths: entities.into_iter().filter_map(path).collect(),
            squads,
        };
        let mut writer = Writer::reopen(save);
        writer.section(TAG, false, |content| section.write(content));
        writer.finish()
    }

    pub fn load(&self, save: &[u8]) -> Result<(), Error> {
        self.prepare()?;
        let section = Section::of(save)?;
        let (is_ours, section) = (section.is_some(), section.unwrap_or_default());
        let translator = Translator::new(self, &section);
        let loaded = self.crowd.change()?.load(save, &Load::new().entities(&|it| translator.translate(it)), &mut ())?;
        self.forget_coroutines(loaded.running_actions())?;
        let mut squads = if is_ours { HashMap::new() } else { self.squads.borrow().clone() };
        for &(squad, entity) in &section.squads {
            let entity = translator.translate(Entity::new(entity));
            match self.entities.borrow().object(entity) {
                Some(node) => drop(squads.insert(node.instance_id(), Squad::from_bits(squad))),
                None => drop(self.crowd.change()?.disband(Squad::from_bits(squad))),
            }
        }
        translator.warn_of_missing();
        self.clock.set(seconds(self.crowd.read(Crowd::now)));
        self.find_nodes(squads)?;
        self.apply_budgets()
    }

    pub fn load_agent(&self, actor: &Rc<Actor>, save: &[u8]) -> Result<(), Error> {
        self.prepare()?;
        let (old, declarations) = (actor.handle.get().ok_or("the agent has not started")?, actor.declarations()?);
        let mut trial = Crowd::new(&declarations.pack);
        let (tried, _) = trial.load_agent(save, &Load::new(), &mut ())?;
        let name = trial.info(tried.behavior())?.name();
        if name != declarations.name() {
            return Err(format!("the save is of `{name}`, and this agent runs `{}`", declarations.name()).into());
        }
        let section = Section::of(save)?;
        let shift = section
            .as_ref()
            .map_or(0, |section| (self.crowd.read(Crowd::now) as i64).saturating_sub_unsigned(section.clock));
        let section = section.unwrap_or_default();
        let translator = Translator::new(self, &section);
        translator.found.borrow_mut().insert(trial.entity(tried)?, self.entities.borrow_mut().number(actor.parent_id));

        let translate = |entity| translator.translate(entity);
        let mut crowd = self.crowd.change()?;
        // First, so that what it has claimed is free for the one that takes its place.
        crowd.despawn(old, &mut ())?;
        self.unlink(actor);
        let (agent, loaded) = crowd.load_agent(save, &Load::new().entities(&translate).shift_time(shift), &mut ())?;
        let is_asleep = crowd.is_asleep(agent)?;
        drop(crowd);
        translator.warn_of_missing();
        self.link(actor, agent);
        self.forget_coroutines(loaded.running_actions())?;
        let Some(mut node) = actor.node() else { return Ok(()) };
        let mut settings = node.bind().settings();
        settings.is_asleep = is_asleep;
        node.bind_mut().adopt(settings);
        self.apply_settings(actor, Some(settings))
    }

    /// The numbers of a save's coroutines mean nothing in this run.
    fn forget_coroutines(&self, running: &[etho_runtime::RunningAction]) -> Result<(), Error> {
        let mut crowd = self.crowd.change()?;
        let mut awaiting =
            running.iter().filter(|action| ![tag::POLLED, tag::SUCCEEDED, tag::FAILED].contains(&action.tag()));
        Ok(awaiting.try_for_each(|action| crowd.set_tag(action, tag::NOT_STARTED))?)
    }

    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        self.prepare()?;
        self.crowd.read(|crowd| crowd.snapshot_into(&mut snapshot.crowd));
        snapshot.squads.clone_from(&self.squads.borrow());
        snapshot.clock = self.clock.get();
        Ok(())
    }

    pub fn restore(&self, snapshot: &Snapshot) -> Result<(), Error> {
        self.prepare()?;
        self.crowd.change()?.restore(&snapshot.crowd)?;
        self.clock.set(snapshot.clock);
        self.find_nodes(snapshot.squads.clone())?;
        self.after_reload(None)?;
        self.clear_freed_objects(true)
    }

    /// After the crowd's agents have been replaced: gives each to the node that has its entity and behavior. One without a
    /// node is dropped, and a node without one starts afresh.
    fn find_nodes(&self, squads: HashMap<InstanceId, Squad>) -> Result<(), Error> {
        self.replace_squads(squads)?;
        self.may_get_freed.take();
        let actors: Vec<_> = self.actors.borrow().all().cloned().collect();
        let mut waiting: HashMap<_, VecDeque<&Rc<Actor>>> = HashMap::new();
        for (actor, behavior) in actors.iter().filter_map(|actor| Some((actor, actor.binding()?.behavior))) {
            self.unlink(actor);
            waiting.entry((self.entities.borrow_mut().number(actor.parent_id), behavior)).or_default().push_back(actor);
        }
        let squad_nodes: HashMap<Squad, InstanceId> =
            self.squads.borrow().iter().map(|(&id, &squad)| (squad, id)).collect();
        let agents: Vec<Agent> = self.crowd.read(|crowd| crowd.agents().collect());
        for agent in agents {
            let mut crowd = self.crowd.change()?;
            let actor = waiting.get_mut(&(crowd.entity(agent)?, agent.behavior())).and_then(VecDeque::pop_front);
            let Some((actor, mut node)) = actor.and_then(|actor| Some((actor, actor.node()?))) else {
                crowd.despawn(agent, &mut ())?;
                continue;
            };
            let mut settings = node.bind().settings();
            settings.is_asleep = crowd.is_asleep(agent)?;
            settings.squad = crowd.squad_of(agent)?.and_then(|squad| squad_nodes.get(&squad).copied());
            drop(crowd);
            node.bind_mut().adopt(settings);
            self.link(actor, agent);
            self.apply_settings(actor, Some(settings))?;
        }
        self.in_scene.borrow_mut().arrivals.extend(actors.iter().filter(|actor| actor.handle.get().is_none()).cloned());
        Ok(())
    }
}
