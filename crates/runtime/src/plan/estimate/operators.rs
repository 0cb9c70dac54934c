//! Builds a relaxation: sorts the variables into symbolic and numeric ones, and turns each action into operators.

use alloc::{vec, vec::Vec};

use etho_format::{Compare, Type};

use super::conditions::{Linear, MAX_CASES, all};
use super::formula::{Assignment, Formula, Id, Node};
use super::intervals::number;
use super::relaxation::{Builder, Effect, MAX_BUILDING_WORK, Operator, Relaxation, Subformula, bits};
use crate::plan::domain::{self, Domain};
use crate::plan::problem::Problem;
use crate::plan::search::{States, actions};

/// A number that takes more values than this is numeric, even if it is used like a place.
const MAX_VALUES: usize = 128;
/// An action whose yield or cost depends on a number gets a case for each of these levels above the present one.
const LEVELS: [f64; 12] = [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 64.0];
/// A cost that depends on symbolic variables is the mean of at most so many samples.
const COST_SAMPLES: usize = 8;

impl Relaxation {
    /// With the actions whose bits are set. Also gives the work that it took.
    pub fn new(domain: &Domain, problem: &Problem, allowed: &[u64]) -> (Self, u64) {
        let (formulas, sections) = (&domain.formulas, problem.sections(domain));
        let (nodes, variables) = (formulas.nodes.len(), formulas.variable_ids());
        let mut builder = Builder {
            formulas,
            start: sections.start,
            model: Self { values: vec![0; nodes], ..Self::default() },
            domains: vec![Vec::new(); variables.end],
            is_numeric: vec![false; nodes],
            is_opaque: vec![false; nodes],
            is_contended: vec![false; variables.end],
            readers: vec![Vec::new(); variables.end],
            effects: Vec::new(),
            known: States::default(),
            visits: vec![0; nodes],
            work: 0,
        };
        builder.known.reset(&[0]);
        builder.restore(&Vec::from_iter(variables));
        for (id, node) in formulas.nodes.iter().enumerate() {
            builder.model.values[id] = formulas.value(id, &builder.model.values, &problem.words);
            builder.is_opaque[id] =
                matches!(node, Node::Opaque) || node.operands().iter().any(|&it| builder.is_opaque[it]);
        }
        let allowed = Vec::from_iter(allowed.iter().enumerate().flat_map(|(group, &bits)| actions(group, bits)));
        let used: Vec<&Formula> = allowed.iter().map(|&action| &formulas.actions[action]).collect();
        let goal = &formulas.goals[problem.goal];
        builder.find_domains(&used, goal);
        for (&action, formula) in allowed.iter().zip(used) {
            builder.action(action, formula, domain.actions[action].cost.known(sections.slots));
        }
        let wanted = goal.needs.iter().filter_map(|&need| builder.conjunction(need, true, 0)).flatten().collect();
        builder.add_operator(Operator::default(), wanted, Vec::new());
        builder.link();
        builder.set_prices();
        (builder.model, builder.work + 2 * nodes as u64)
    }
}

impl Builder<'_> {
    fn find_domains(&mut self, actions: &[&Formula], goal: &Formula) {
        let formulas = self.formulas;
        // A number is used like a place, such as a floor, if it is tested for equality with several values.
        let mut compared = vec![(None, false); self.domains.len()];
        for id in actions.iter().chain([&goal]).flat_map(|formula| formula.nodes.clone()) {
            if let Node::Compare(Compare::Same | Compare::FloatEqual, a, b) = formulas.nodes[id] {
                for (variable, other) in [(a, b), (b, a)] {
                    if let Some((first, is_place)) = compared.get_mut(variable) {
                        let value = self.model.values[other];
                        *is_place |= formulas.varies[other] || *first.get_or_insert(value) != value;
                    }
                }
            }
        }
        formulas.variable_ids().for_each(|id| self.domains[id].push(self.model.values[id]));
        let (mut computed, mut assigned) = (Vec::new(), vec![None; self.domains.len()]);
        for &formula in actions {
            for &Assignment { variable, clamped, .. } in &formula.effects {
                let value = self.model.values[clamped];
                self.is_contended[variable] |=
                    formulas.varies[clamped] || *assigned[variable].get_or_insert(value) != value;
                if !formulas.varies[clamped] {
                    self.add_value(variable, value);
                } else if matches!(formulas.fact(variable).ty, Type::Int | Type::Float) && !compared[variable].1 {
                    self.is_numeric[variable] = true;
                } else {
                    computed.push((formula, variable, clamped));
                }
            }
        }
        let mut has_changed = true;
        while core::mem::take(&mut has_changed) && self.work < MAX_BUILDING_WORK / 2 {
            for &(formula, variable, value) in &computed {
                let (before, ty) =
                    ((self.domains[variable].len(), self.is_numeric[variable]), formulas.fact(variable).ty);
                let reads = self.subformula(&[value]).variables;
                if self.is_numeric[variable] {
                    continue;
                } else if self.is_opaque[value]
                    || reads.iter().any(|&id| self.is_numeric[id])
                    || self.cases(&reads) > MAX_CASES
                {
                    let values =
                        if matches!(ty, Type::Bool | Type::Enum(_)) { formulas.fact(variable).ones + 1 } else { 0 };
                    (0..values.min(MAX_VALUES as u64) as u32).for_each(|value| self.add_value(variable, value));
                    self.is_numeric[variable] = matches!(ty, Type::Int | Type::Float);
                } else {
                    self.for_each_possible_case(formula, &[value], &reads, &mut |this, _| {
                        this.add_value(variable, this.model.values[value]);
                    });
                    self.is_numeric[variable] =
                        matches!(ty, Type::Int | Type::Float) && self.domains[variable].len() > MAX_VALUES;
                }
                has_changed |= before != (self.domains[variable].len(), self.is_numeric[variable]);
            }
        }
        for id in formulas.variable_ids().end..formulas.nodes.len() {
            self.is_numeric[id] = formulas.nodes[id].operands().iter().any(|&it| self.is_numeric[it]);
        }
    }

    fn add_value(&mut self, variable: Id, value: u32) {
        let (value, known) = (self.formulas.fact(variable).canonical(value.into()) as u32, &mut self.domains[variable]);
        self.work += 1 + known.len() as u64 / 8;
        if !known.contains(&value) {
            known.push(value);
        }
    }

    /// Evaluates nodes in each case of some variables that the action's `needs` do not rule out by themselves.
    fn for_each_possible_case(
        &mut self,
        formula: &Formula,
        nodes: &[Id],
        variables: &[Id],
        visit: &mut dyn FnMut(&mut Self, &Subformula),
    ) {
        let mut decided = if variables.is_empty() { Vec::new() } else { formula.needs.clone() };
        decided.retain(|&need| {
            !self.is_opaque[need] && self.subformula(&[need]).variables.iter().all(|id| variables.contains(id))
        });
        let part = self.subformula(&[nodes, &decided].concat());
        self.for_each_case(&part, variables, &mut |this| {
            if decided.iter().all(|&need| this.model.values[need] != 0) {
                visit(this, &part);
            }
        });
    }

    fn action(&mut self, action: usize, formula: &Formula, cost: Option<u64>) {
        let needs = formula.needs.iter().map(|&need| self.conjunction(need, true, 0)).collect();
        let Some(needs) = all(needs) else { return };
        let assigns = |id: &Id| formula.effects.iter().any(|effect| effect.variable == *id);
        let values: Vec<Id> = formula.effects.iter().map(|effect| self.result(effect)).collect();
        // The cases are those of the symbolic variables that the effects read, and of those that the cost reads, unless
        // the action moves them: the cost of going somewhere is averaged over where from.
        let cost_part = self.subformula(formula.cost.as_slice());
        let (mut sampled, mut split) = (Vec::new(), self.subformula(&values).variables);
        for &id in &cost_part.variables {
            if assigns(&id) || self.domains[id].len() > 4 && !self.is_numeric[id] {
                sampled.push(id);
            } else if !split.contains(&id) {
                split.push(id);
            }
        }
        split.retain(|&id| !self.is_numeric[id]);
        if self.cases(&split) > MAX_CASES || self.work > MAX_BUILDING_WORK {
            split.clear();
        }
        sampled.retain(|id| !self.is_numeric[*id] && !split.contains(id));
        let is_commitment =
            formula.effects.iter().any(|it| self.is_contended[it.variable] && !self.is_numeric[it.variable]);
        let nodes = [&values[..], formula.cost.as_slice()].concat();
        self.for_each_possible_case(formula, &nodes, &split, &mut |this, part| {
            let atoms = this.atoms(&split);
            let mut last = None;
            for levels in this.levels(formula, &cost_part) {
                for &(variable, level) in &levels {
                    this.model.values[variable] = bits(level, this.formulas.fact(variable).ty == Type::Float);
                }
                this.evaluate(part);
                let varied: Vec<Id> = levels.iter().map(|level| level.0).collect();
                let effects: Vec<_> =
                    formula.effects.iter().map(|it| (it.variable, this.effect(it, &split, &varied))).collect();
                let cost = cost.map_or_else(|| this.mean_cost(formula, &cost_part, &sampled), |cost| cost as f64);
                this.restore(&varied);
                let case = Some((varied, effects.clone(), cost));
                if last != case {
                    let mut guards = atoms.clone();
                    guards
                        .extend(levels.iter().filter(|level| level.1 > 0.0).map(|level| this.level(level.0, level.1)));
                    let all = [&needs[..], &guards].concat();
                    let operator =
                        Operator { action: Some(action), cost, guards, is_commitment, ..Operator::default() };
                    this.add_operator(operator, all, effects);
                    last = case;
                }
            }
        });
    }

    /// The node of an effect's value. A numeric variable's range is ignored.
    fn result(&self, effect: &Assignment) -> Id {
        if self.is_numeric[effect.variable] && self.formulas.varies[effect.value] {
            effect.value
        } else {
            effect.clamped
        }
    }

    /// Levels for the numeric variables on which the action's yield or cost depends: of each by itself, and of all together.
    fn levels(&mut self, formula: &Formula, cost: &Subformula) -> Vec<Vec<(Id, f64)>> {
        let mut variables = cost.variables.clone();
        variables.retain(|&id| formula.effects.iter().all(|effect| effect.variable != id));
        for effect in &formula.effects {
            if self.is_numeric[effect.variable]
                && self.is_numeric[effect.value]
                && self.constant_amount(effect).is_none()
            {
                let mut reads = self.subformula(&[effect.value]).variables;
                reads.retain(|&id| self.is_numeric[id] && id != effect.variable);
                variables.extend(if reads.is_empty() { vec![effect.variable] } else { reads });
            }
        }
        let mut variables = crate::order::distinct(variables);
        variables.retain(|&id| self.is_numeric[id] && self.work < MAX_BUILDING_WORK);
        let raised = |id: Id, above: f64| {
            let fact = self.formulas.fact(id);
            let [now, highest] = [self.model.values[id], fact.bounds()[1]].map(|it| number(it, fact.ty == Type::Float));
            (id, (now + above).min(highest))
        };
        let mut cases = Vec::new();
        for &id in &variables {
            let now = raised(id, 0.0).1;
            let below = [0.0, 1.0, (now / 2.0) as i64 as f64].into_iter().filter(|&level| level < now);
            cases
                .extend(below.map(|level| (id, level)).chain(LEVELS.map(|above| raised(id, above))).map(|it| vec![it]));
        }
        if variables.len() != 1 {
            let levels = &LEVELS[..if variables.is_empty() { 1 } else { LEVELS.len() }];
            cases.extend(levels.iter().map(|&above| variables.iter().map(|&id| raised(id, above)).collect()));
        }
        cases
    }

    /// What an effect adds to its numeric variable, if that is always the same in the present case.
    fn constant_amount(&mut self, effect: &Assignment) -> Option<f64> {
        let (mut sum, is_float) = (Linear::default(), self.formulas.fact(effect.variable).ty == Type::Float);
        self.linear(effect.value, 1.0, is_float, &mut sum, 16)?;
        (sum.terms == [(effect.variable, 1.0)]).then_some(sum.constant)
    }

    /// In the present case of the variables `split` and the present levels of `varied`.
    fn effect(&mut self, effect: &Assignment, split: &[Id], varied: &[Id]) -> Effect {
        let (id, fact) = (self.result(effect), self.formulas.fact(effect.variable));
        let value = self.model.values[id];
        let is_float = fact.ty == Type::Float;
        let effect = if self.is_opaque[id] {
            Effect::Unknown
        } else if !self.is_numeric[effect.variable] {
            let is_known = !self.formulas.varies[id] || !self.is_numeric[id] && !split.is_empty();
            if is_known { Effect::Set(fact.canonical(value.into()) as u32) } else { Effect::Unknown }
        } else if !self.is_numeric[id] && !varied.contains(&effect.variable) {
            Effect::Set(value)
        } else {
            let difference = number(value, is_float) - number(self.model.values[effect.variable], is_float);
            Effect::Add(self.constant_amount(effect).unwrap_or(difference))
        };
        if matches!(effect, Effect::Add(amount) if !amount.is_finite()) { Effect::Unknown } else { effect }
    }

    /// In thousandths. An opaque cost is taken to be 1.
    fn mean_cost(&mut self, formula: &Formula, part: &Subformula, sampled: &[Id]) -> f64 {
        let Some(cost) = formula.cost.filter(|&cost| !self.is_opaque[cost]) else { return 1000.0 };
        let samples = sampled.iter().fold(1, |most, &id| most.max(self.domains[id].len())).min(COST_SAMPLES);
        let mut sum = 0.0;
        for sample in 0..samples {
            for &id in sampled {
                self.model.values[id] = self.domains[id][sample * self.domains[id].len() / samples];
            }
            self.evaluate(part);
            sum += domain::cost(self.model.values[cost].into()) as f64;
        }
        self.restore(sampled);
        sum / samples as f64
    }

    /// Of several conditions on one quantity it keeps the highest.
    pub fn add_operator(&mut self, mut operator: Operator, needs: Vec<usize>, effects: Vec<(Id, Effect)>) {
        let conditions = &self.model.conditions;
        self.work += 16 + (needs.len() * needs.len()) as u64 / 8;
        for need in needs {
            match operator.needs.iter_mut().find(|known| conditions[known.0].quantity == conditions[need].quantity) {
                Some(known) if conditions[known.0].threshold < conditions[need].threshold => known.0 = need,
                Some(_) => {}
                None => operator.needs.push((need, 0.0)),
            }
        }
        self.model.operators.push(operator);
        self.effects.push(effects);
    }
}
