//! Generates crafting economies. Each tier has raw materials, parts, a tool that opens the next tier and makes this
//! one's harvests richer, and a building. The goal is some buildings.

use fastrand::Rng;

use super::{Task, texts};

/// Ways in which games differ, and designers write the same thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Twist {
    /// Everything can be done anywhere.
    NoPlaces,
    /// Each move goes to a neighbouring place.
    Roads,
    /// Tools are bools, and some work can be done at either of two places.
    Flags,
    /// Stocks are floats without a range, in effects such as `ore = ore + 2`.
    Floats,
    /// A bag holds only so many raw materials.
    Bag,
    /// Gathering tires, and sleep at home restores.
    Energy,
    /// Tools wear out.
    Wear,
    /// A tool raises the yield of gathering, in place of an action of its own.
    Yields,
    /// Raw materials are carried to a store, a load at a time.
    Hauling,
    /// Raw materials can be sold, and bought dearly.
    Market,
}

pub const TWISTS: [Twist; 10] = {
    use Twist::*;
    [NoPlaces, Roads, Flags, Floats, Bag, Energy, Wear, Yields, Hauling, Market]
};

struct Generator<'a> {
    task: Task,
    rng: Rng,
    twists: &'a [Twist],
    places: usize,
    raws: Vec<String>,
}

/// An economy of 3 to 5 tiers.
pub fn generate(seed: u64, twists: &[Twist]) -> Task {
    let mut rng = Rng::with_seed(seed);
    let (tiers, width, places) = (3 + seed as usize % 3, rng.usize(2..=4), rng.usize(4..=8));
    let name = twists.iter().fold(format!("economy{seed}"), |name, twist| format!("{name}-{twist:?}").to_lowercase());
    let raws = (0..tiers).flat_map(|tier| (0..=width).map(move |kind| format!("raw{tier}_{kind}"))).collect();
    let mut this = Generator { task: Task { name, ..Task::default() }, rng, twists, places, raws };
    this.world();
    let mut older = Vec::new();
    for tier in 0..tiers {
        let raws = this.raws[tier * (width + 1)..][..=width].to_vec();
        raws.iter().for_each(|raw| this.raw(raw, tier));
        let parts: Vec<String> = (0..width).map(|kind| format!("part{tier}_{kind}")).collect();
        for part in &parts {
            this.stock(part);
            for recipe in 0..1 + usize::from(this.rng.u8(..4) == 0) {
                let inputs = [this.pick(&raws), this.pick(&[&raws[..], &older].concat())];
                let (made, cost) = (this.rng.u32(1..=3), this.rng.u32(1..=4));
                this.recipe(format!("make_{part}_{recipe}"), &inputs, 3, this.add(part, made), cost);
            }
        }
        let (tool, building) = (format!("tool{tier}"), format!("building{tier}"));
        this.task.fact(&tool, if this.has(Twist::Flags) && !this.has(Twist::Wear) { "bool" } else { "int(0..64)" });
        let made = match (this.has(Twist::Wear), this.has(Twist::Flags)) {
            (true, _) => format!("{tool} = 12"),
            (_, true) => format!("{tool} = true"),
            _ => format!("{tool} += 1"),
        };
        let inputs = [this.pick(&parts), this.pick(&[&parts[..], &raws].concat())];
        this.recipe(format!("make_{tool}"), &inputs, 2, made, 3);
        this.stock(&building);
        older.extend(parts.iter().cloned());
        let inputs = [this.pick(&parts), this.pick(&older), this.pick(&raws)];
        this.recipe(format!("build{tier}"), &inputs, 4, this.add(&building, 1), 8);
        if tier + 1 == tiers || this.rng.u8(..3) == 0 {
            this.task.want.push(format!("{building} >= {}", this.rng.u32(1..=3)));
        }
    }
    this.task
}

impl Generator<'_> {
    fn has(&self, twist: Twist) -> bool {
        self.twists.contains(&twist)
    }

    fn pick(&mut self, names: &[String]) -> String {
        names[self.rng.usize(..names.len())].clone()
    }

    fn stock(&mut self, name: &str) {
        self.task.fact(name, if self.has(Twist::Floats) { "float" } else { "int(0..64)" });
    }

    fn add(&self, stock: &str, amount: impl std::fmt::Display) -> String {
        if self.has(Twist::Floats) { format!("{stock} = {stock} + ({amount})") } else { format!("{stock} += {amount}") }
    }

    fn somewhere(&mut self) -> Vec<String> {
        let [here, there] = [(); 2].map(|()| self.rng.usize(..self.places));
        match self.has(Twist::Flags) && self.rng.u8(..3) == 0 {
            _ if self.has(Twist::NoPlaces) => Vec::new(),
            true => texts!["(at == 'p{here}' || at == 'p{there}')"],
            false => texts!["at == 'p{here}'"],
        }
    }

    fn world(&mut self) {
        let points: Vec<[i32; 2]> = (0..self.places).map(|_| [(); 2].map(|()| self.rng.i32(0..5))).collect();
        let distance =
            |a: usize, b: usize| points[a].iter().zip(points[b]).map(|(a, b)| (a - b).abs()).sum::<i32>().max(1);
        let places = if self.has(Twist::NoPlaces) { 0 } else { self.places };
        if places > 0 {
            self.task
                .fact("at", format!("enum({})", Vec::from_iter((0..places).map(|it| format!("p{it}"))).join(", ")));
        }
        for to in 0..places {
            if !self.has(Twist::Roads) {
                let cost: String =
                    (0..places).map(|from| format!("at == 'p{from}' ? {} : ", distance(from, to))).collect();
                self.task.action(format!("go_p{to}"), texts!["at != 'p{to}'"], texts!["at = 'p{to}'"], cost + "1");
            } else if let Some(near) = (0..to).min_by_key(|&near| distance(near, to)) {
                for (a, b) in [(near, to), (to, near)] {
                    self.task.action(
                        format!("go_p{a}_p{b}"),
                        texts!["at == 'p{a}'"],
                        texts!["at = 'p{b}'"],
                        distance(a, b),
                    );
                }
            }
        }
        if self.has(Twist::Energy) {
            self.task.fact("energy", "int(0..100) = 60");
            let needs = self.somewhere();
            self.task.action("sleep".into(), needs, texts!["energy = 100"], 6);
        }
        if self.has(Twist::Market) {
            self.task.fact("gold", "int = 5");
        }
    }

    fn raw(&mut self, raw: &str, tier: usize) {
        self.stock(raw);
        let hand = if self.has(Twist::Hauling) { format!("held_{raw}") } else { raw.to_owned() };
        if self.has(Twist::Hauling) {
            self.stock(&hand);
            let home = if self.has(Twist::NoPlaces) { Vec::new() } else { texts!["at == 'p0'"] };
            self.task.action(format!("store_{raw}"), home, vec![self.add(raw, &hand), format!("{hand} = 0")], 1);
        }
        let is_rich = self.rng.u8(..3) == 0;
        for tool in
            [tier.checked_sub(1), Some(tier)].into_iter().take(1 + usize::from(is_rich && !self.has(Twist::Yields)))
        {
            let is_harvest = tool == Some(tier);
            let (made, cost) =
                if is_harvest { (self.rng.u32(3..=4), 2) } else { (self.rng.u32(1..=2), self.rng.u32(2..=4)) };
            let has = |tool| {
                if self.has(Twist::Flags) && !self.has(Twist::Wear) {
                    format!("tool{tool}")
                } else {
                    format!("tool{tool} > 0")
                }
            };
            let amount = if is_rich && self.has(Twist::Yields) {
                format!("{} ? 4 : {made}", has(tier))
            } else {
                made.to_string()
            };
            let (mut needs, mut effects) = (Vec::from_iter(tool.map(has)), vec![self.add(&hand, amount)]);
            needs.extend(self.somewhere());
            effects.extend(tool.filter(|_| self.has(Twist::Wear)).map(|tool| format!("tool{tool} -= 1")));
            if self.has(Twist::Hauling) {
                needs.push(format!("{hand} < 6"));
            } else if self.has(Twist::Bag) {
                needs.push(format!("{} + {made} <= 20", self.raws.join(" + ")));
            }
            if self.has(Twist::Energy) {
                needs.push("energy >= 10".into());
                effects.push("energy -= 10".into());
            }
            self.task.action(format!("{}_{raw}", if is_harvest { "harvest" } else { "gather" }), needs, effects, cost);
        }
        if self.has(Twist::Bag) {
            self.task.action(format!("drop_{raw}"), texts!["{raw} > 0"], texts!["{raw} -= 1"], 1);
        }
        if self.has(Twist::Market) && self.rng.bool() {
            let (market, price) = (self.somewhere(), 1 + 2 * tier);
            let needs = [market.clone(), texts!["{raw} >= 1"]].concat();
            self.task.action(format!("sell_{raw}"), needs, texts!["{raw} -= 1", "gold += {price}"], 1);
            let needs = [market, texts!["gold >= 3 * {price}"]].concat();
            self.task.action(format!("buy_{raw}"), needs, vec![format!("gold -= 3 * {price}"), self.add(raw, 1)], 1);
        }
    }

    /// It uses up to `most` of each input.
    fn recipe(&mut self, name: String, inputs: &[String], most: u32, made: String, cost: u32) {
        let (mut needs, mut effects) = (self.somewhere(), Vec::new());
        for (_, input) in inputs.iter().enumerate().filter(|(position, input)| !inputs[..*position].contains(input)) {
            let amount = self.rng.u32(1..=most);
            needs.push(format!("{input} >= {amount}"));
            effects.push(if self.has(Twist::Floats) {
                format!("{input} = {input} - {amount}")
            } else {
                format!("{input} -= {amount}")
            });
        }
        effects.push(made);
        self.task.action(name, needs, effects, cost);
    }
}
