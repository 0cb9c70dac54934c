//! The tokens that do not fit in an agent's columns: those of an entity (`Claim` with a `key`), and those that rest.
//!
//! A think changes only its own agent's lists. The hand-out after the tick counts all lists into [`TakenTokens`], which
//! the thinks of the next tick read. Tokens go by their number in the crowd, so a reload leaves these as they are.

use alloc::{sync::Arc, vec::Vec};

use super::{EntityMap, Linked};
use crate::error::error;
use crate::{Entity, Error};

/// How an agent stands with one entity's token. The flags mean what a [`Token`](etho_format::Token)'s bits do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeyedClaim {
    pub token: u32,
    pub key: Entity,
    pub holds: bool,
    pub held: bool,
    pub asks: bool,
    /// The number of the tick since which it has asked.
    pub since: u64,
    /// The present think has asked. False between thinks.
    pub has_asked: bool,
}

/// A token that has been used, and cannot be handed out until a deadline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rest {
    pub token: u32,
    /// `None` for a squad's token.
    pub key: Option<Entity>,
    /// A stored moment.
    pub until: u64,
    /// No hand-out has yet seen the agent without the token, so it counts as held and not as a further one.
    pub is_held: bool,
}

#[derive(Debug, Default)]
pub(crate) struct AgentClaims {
    pub keyed: Vec<KeyedClaim>,
    /// Of the tokens that this agent has used.
    pub rests: Vec<Rest>,
}

/// By hand, so that a snapshot is copied into the memory that it has.
impl Clone for AgentClaims {
    fn clone(&self) -> Self {
        Self { keyed: self.keyed.clone(), rests: self.rests.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.keyed.clone_from(&other.keyed);
        self.rests.clone_from(&other.rests);
    }
}

impl AgentClaims {
    #[inline]
    pub fn find(&self, token: u32, key: Entity) -> Option<&KeyedClaim> {
        self.keyed.iter().find(|claim| (claim.token, claim.key) == (token, key))
    }

    pub fn find_mut(&mut self, token: u32, key: Entity) -> Option<&mut KeyedClaim> {
        self.keyed.iter_mut().find(|claim| (claim.token, claim.key) == (token, key))
    }

    /// How many tokens of a kind were resting after this agent's use at the last hand-out.
    pub fn resting(&self, token: u32, key: Option<Entity>) -> u32 {
        self.rests.iter().filter(|rest| (rest.token, rest.key, rest.is_held) == (token, key, false)).count() as u32
    }

    /// Keeps only the claims and rests of the tokens that pass a test.
    pub fn retain(&mut self, test: impl Fn(u32) -> bool) {
        self.keyed.retain(|claim| test(claim.token));
        self.rests.retain(|rest| test(rest.token));
    }
}

/// The claims of a block's agents, by lane. It is empty until one of them has any.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockClaims(pub Vec<AgentClaims>);

impl BlockClaims {
    #[inline]
    pub fn of(&self, lane: usize) -> &AgentClaims {
        static NONE: AgentClaims = AgentClaims { keyed: Vec::new(), rests: Vec::new() };
        self.0.get(lane).unwrap_or(&NONE)
    }

    pub fn of_mut(&mut self, lane: usize) -> &mut AgentClaims {
        if lane >= self.0.len() {
            self.0.resize_with(lane + 1, AgentClaims::default);
        }
        &mut self.0[lane]
    }

    #[inline]
    pub fn clear(&mut self, lane: usize) {
        self.0.get_mut(lane).into_iter().for_each(|claims| claims.retain(|_| false));
    }

    pub fn bytes(&self) -> usize {
        let lists = |own: &AgentClaims| {
            own.keyed.capacity() * size_of::<KeyedClaim>() + own.rests.capacity() * size_of::<Rest>()
        };
        self.0.capacity() * size_of::<AgentClaims>() + self.0.iter().map(lists).sum::<usize>()
    }
}

/// For each entity: a token, and how many of it were held or resting after the last hand-out.
#[derive(Clone, Debug, Default)]
pub(crate) struct TakenTokens(pub EntityMap<(u32, u32)>);

impl TakenTokens {
    #[inline]
    pub fn count(&self, token: u32, key: Entity) -> u32 {
        self.0.get(key).find(|taken| taken.0 == token).map_or(0, |taken| taken.1)
    }

    #[inline]
    pub fn count_mut(&mut self, token: u32, key: Entity) -> &mut u32 {
        &mut self.0.or_insert(key, |taken| taken.0 == token, (token, 0)).1
    }

    /// The value of `claimed` for an agent with these claims, if each entity has `count` of the token.
    #[inline]
    pub fn is_claimed(&self, own: &AgentClaims, token: u32, key: Entity, count: u32) -> bool {
        let taken = self.count(token, key);
        taken > count || taken == count && !own.find(token, key).is_some_and(|claim| claim.held)
    }
}

/// What a crowd knows of such tokens beyond its agents' own lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct TokenPool {
    /// Search jobs share it, so it is copied if a hand-out comes while one is out.
    pub taken: Arc<TakenTokens>,
    /// The rests whose agent has been despawned or has left its squad, each with the index of that squad. For an
    /// entity's token the index is zero and has no meaning.
    pub rests: Vec<(u32, Rest)>,
}

impl TokenPool {
    pub fn is_empty(&self) -> bool {
        self.taken.0.is_empty() && self.rests.is_empty()
    }

    /// `clone_from`, but into the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        if !(self.is_empty() && other.is_empty()) {
            Arc::make_mut(&mut self.taken).0.copy_from(&other.taken.0);
            self.rests.clone_from(&other.rests);
        }
    }
}

impl Linked {
    /// [`TakenTokens::is_claimed`] for the game, which gives the token by name.
    pub fn is_claimed(&self, taken: &TakenTokens, own: &AgentClaims, token: &str, key: Entity) -> Result<bool, Error> {
        let Some(index) = self.schema().tokens.iter().position(|declared| declared.name == token) else {
            return Err(error!(
                UnknownName,
                "the behavior `{}` does not declare the token `{token}`",
                self.schema().name
            ));
        };
        let (number, count) = self.token(index as u32);
        Ok(taken.is_claimed(own, number, key, count))
    }
}
