//! `Claim`, and the hand-out of tokens after each tick.

use std::collections::{BTreeMap, BTreeSet};

use etho_compiler::model::{Amount, Node};

use super::agent::{Agent, Site, Think};
use super::arithmetic::microseconds;
use super::{World, reach};
use crate::Status::{self, Failure, Running, Success};
use crate::Value;

/// A token as an agent knows it: its name, and the entity that it belongs to unless it is the squad's.
pub(super) type TokenId<'a> = (&'a str, Option<Option<u64>>);

/// One set of tokens in the world: its name, and whose it is.
pub(super) type TokenSet<'a> = (&'a str, Owner);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Squad(usize),
    Entity(Option<u64>),
}

/// How an agent stands with one token.
#[derive(Default)]
pub(super) struct Token {
    held: bool,
    held_after_hand_out: bool,
    /// How many of the agent's `Claim`s are using it.
    users: usize,
    /// The tick since which a request has stood.
    asking_since: Option<u64>,
    /// Whether this think has asked for it.
    asked: bool,
    /// Until when it will rest once the agent has given it up.
    rests_until: u64,
}

impl<'a> Agent<'a> {
    fn set_of(&self, (name, key): TokenId<'a>) -> TokenSet<'a> {
        (name, key.map_or(Owner::Squad(self.squad), Owner::Entity))
    }

    fn give_up(&mut self, id: TokenId<'a>) {
        let set = self.set_of(id);
        let token = self.tokens.entry(id).or_default();
        token.held = false;
        self.resting.push((set, std::mem::take(&mut token.rests_until)));
    }

    /// Gives up the tokens of its squad and its requests for them, as it leaves.
    pub fn leave_tokens(&mut self) {
        for name in self.behavior.source.tokens.keys() {
            self.give_up((name, None));
            self.tokens.entry((name, None)).or_default().asking_since = None;
        }
    }

    /// At the end of a think in the tick with this number.
    pub fn settle_tokens(&mut self, tick: u64) {
        for token in self.tokens.values_mut() {
            token.held &= token.users > 0;
            token.asking_since = std::mem::take(&mut token.asked).then(|| token.asking_since.unwrap_or(tick));
        }
    }
}

impl<'a> Think<'a, '_> {
    pub(super) fn tick_claim(&mut self, site: &Site<'a>, starting: bool) -> Status {
        let Node::Claim { token: name, key, rest, run } = site.node else { panic!("it is a `Claim`") };
        if let Some(key) = key.as_ref().filter(|_| starting) {
            let Value::Entity(entity) = self.value(key, &site.scope) else { panic!("a key is an entity") };
            self.progress(site).key = Some(entity);
        }
        let id = (name.as_str(), self.progress(site).key);
        if self.agent.tokens.entry(id).or_default().held {
            self.reach(format_args!("Claim holds a token, keyed: {}", key.is_some()));
            let was_using = std::mem::replace(&mut self.progress(site).using, true);
            self.agent.tokens.entry(id).or_default().users += usize::from(!was_using);
            let status = self.tick_child(site, 0, run);
            if status != Running {
                self.stop_using(site, name, rest.as_ref().filter(|_| was_using || status == Success));
            }
            return status;
        }
        if self.progress(site).using {
            self.reach(format_args!("Claim loses its token"));
            self.abort_child(site, 0, run);
            self.stop_using(site, name, None);
        }
        self.agent.tokens.entry(id).or_default().asked = true;
        if self.taken(self.agent.set_of(id)) >= self.behavior.source.tokens[name].0 as usize {
            self.reach(format_args!("Claim finds no token left, keyed: {}", key.is_some()));
            return Failure;
        }
        self.agent.woken = true;
        Running
    }

    /// `rest` is given if the child was used.
    pub(super) fn stop_using(&mut self, site: &Site<'a>, name: &'a str, rest: Option<&Amount>) {
        if !std::mem::take(&mut self.progress(site).using) {
            return;
        }
        let id = (name, self.progress(site).key);
        let until = self.now.saturating_add(microseconds(self.number(rest, 0.0, &site.scope)));
        let token = self.agent.tokens.entry(id).or_default();
        token.users -= 1;
        if token.held {
            token.rests_until = token.rests_until.max(until);
            if token.users == 0 {
                self.agent.give_up(id);
            }
        }
    }

    /// The value of `claimed`.
    pub(super) fn is_claimed(&mut self, name: &str, key: Option<u64>) -> bool {
        let (name, count) = self.behavior.source.tokens.get_key_value(name).expect("the token is declared");
        let own = self.agent.tokens.get(&(name, Some(key))).is_some_and(|token| token.held_after_hand_out);
        let is_claimed = self.taken((name, Owner::Entity(key))) - usize::from(own) >= count.0 as usize;
        self.reach(format_args!("claimed is {is_claimed}, held by itself: {own}"));
        is_claimed
    }

    fn taken(&self, set: TokenSet<'a>) -> usize {
        self.taken.get(&set).copied().unwrap_or(0)
    }
}

impl World<'_> {
    pub(super) fn hand_out_tokens(&mut self) {
        self.agents.values_mut().for_each(|agent| self.resting.append(&mut agent.resting));
        self.resting.retain(|(_, until)| *until > self.now);
        self.taken.clear();
        for (set, _) in &self.resting {
            reach(&mut self.reached, &format!("a token rests, keyed: {}", matches!(set.1, Owner::Entity(_))));
            *self.taken.entry(*set).or_default() += 1;
        }
        // For each set, who asks: longest first, and then in order of spawning.
        let mut asking = BTreeMap::<TokenSet, BTreeSet<_>>::new();
        for (order, number) in self.living.iter().enumerate() {
            let agent = &self.agents[number];
            for (id, token) in &agent.tokens {
                *self.taken.entry(agent.set_of(*id)).or_default() += usize::from(token.held);
                let request = token.asking_since.map(|since| (since, order, *number, *id));
                asking.entry(agent.set_of(*id)).or_default().extend(request);
            }
        }
        for (set, requests) in asking {
            for (position, (_, _, number, id)) in requests.into_iter().enumerate() {
                let (agent, taken) =
                    (self.agents.get_mut(&number).expect("it lives"), self.taken.entry(set).or_default());
                if *taken < agent.behavior.source.tokens[id.0].0 as usize {
                    let token = agent.tokens.entry(id).or_default();
                    (token.held, token.asking_since, agent.woken, *taken) = (true, None, true, *taken + 1);
                } else if position > 0 {
                    reach(&mut self.reached, "a token is contested");
                }
            }
        }
        let tokens = self.agents.values_mut().flat_map(|agent| agent.tokens.values_mut());
        tokens.for_each(|token| token.held_after_hand_out = token.held);
    }
}
