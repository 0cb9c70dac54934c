//! Entities' tokens and resting tokens as bytes. Tokens are stored by name.

use alloc::sync::Arc;

use etho_format::wire::Wire;
use etho_format::{Error, Type, require};

use super::agent::{Decoder, Encoder};
use crate::store::{AgentClaims, KeyedClaim, Names, Rest, Squads, TokenPool};
use crate::value::halves;
use crate::{Entity, order};

impl Encoder<'_> {
    pub fn claims(&mut self, names: &Names, claims: &AgentClaims) {
        self.number(claims.keyed.len() as u64);
        for claim in &claims.keyed {
            self.string(names.tokens.get(claim.token));
            self.number(claim.key.0);
            [claim.holds, claim.held, claim.asks].into_iter().for_each(|flag| self.number(flag));
            self.number(if claim.asks { claim.since } else { 0 });
        }
        self.number(claims.rests.len() as u64);
        claims.rests.iter().for_each(|rest| self.rest(names, rest));
    }

    fn rest(&mut self, names: &Names, rest: &Rest) {
        self.string(names.tokens.get(rest.token));
        rest.key.map(|key| key.0).write(&mut self.out);
        self.value(Type::Moment, halves(rest.until));
        self.number(rest.is_held);
    }

    pub fn token_pool(&mut self, names: &Names, pool: &TokenPool) {
        let taken = pool.taken.0.iter().map(|&(key, (token, count))| (key.0, names.tokens.get(token), count));
        let taken = order::distinct(taken);
        self.number(taken.len() as u64);
        for (key, token, count) in taken {
            self.string(token);
            self.number(key);
            self.number(count);
        }
        self.number(pool.rests.len() as u64);
        for (squad, rest) in &pool.rests {
            self.number(*squad);
            self.rest(names, rest);
        }
    }
}

impl Decoder<'_> {
    fn token(&mut self) -> Result<u32, Error> {
        let name = self.string()?;
        Ok(self.names.tokens.intern(name))
    }

    pub fn claims(&mut self) -> Result<AgentClaims, Error> {
        let mut claims = AgentClaims::default();
        for _ in 0..self.reader.read::<u32>()? {
            let (token, key) = (self.token()?, Entity(self.entity()?));
            let ((holds, held), (asks, since)) = self.reader.read()?;
            claims.keyed.push(KeyedClaim { token, key, holds, held, asks, since, has_asked: false });
        }
        for _ in 0..self.reader.read::<u32>()? {
            claims.rests.push(self.rest()?);
        }
        Ok(claims)
    }

    fn rest(&mut self) -> Result<Rest, Error> {
        let token = self.token()?;
        let key = if self.reader.read()? { Some(Entity(self.entity()?)) } else { None };
        Ok(Rest { token, key, until: self.moment()?, is_held: self.reader.read()? })
    }

    pub fn token_pool(&mut self, squads: &Squads) -> Result<TokenPool, Error> {
        let mut pool = TokenPool::default();
        for _ in 0..self.reader.read::<u32>()? {
            let (token, key) = (self.token()?, Entity(self.entity()?));
            *Arc::make_mut(&mut pool.taken).count_mut(token, key) = self.reader.read()?;
        }
        for _ in 0..self.reader.read::<u32>()? {
            let (squad, rest): (u32, Rest) = (self.reader.read()?, self.rest()?);
            let exists = squads.all.get(squad as usize).is_some_and(|squad| squad.generation % 2 == 1);
            require(exists || rest.key.is_some(), "a token rests in a squad that is gone")?;
            pool.rests.push((squad, rest));
        }
        Ok(pool)
    }
}
