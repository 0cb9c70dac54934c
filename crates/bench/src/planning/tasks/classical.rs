//! Generates tasks after the classical domains of the planning competitions. Where a thing is can be written as a bool
//! for each place, as there, or as one enum.

use fastrand::Rng;

use super::{Task, texts};

/// A task whose things are each at one of several places.
struct World {
    task: Task,
    rng: Rng,
    has_enums: bool,
}

impl World {
    fn new(kind: &str, size: usize, seed: u64, has_enums: bool) -> Self {
        let name = format!("{kind}{size}-{}{seed}", if has_enums { "enums" } else { "bools" });
        Self { task: Task { name, ..Task::default() }, rng: Rng::with_seed(seed), has_enums }
    }

    fn thing(&mut self, thing: &str, places: &[String], start: &str) {
        if self.has_enums {
            self.task.fact(thing, format!("enum({}) = '{start}'", places.join(", ")));
        } else {
            places
                .iter()
                .for_each(|place| self.task.fact(format!("{thing}_{place}"), format!("bool = {}", place == start)));
        }
    }

    fn is(&self, thing: &str, place: &str) -> String {
        if self.has_enums { format!("{thing} == '{place}'") } else { format!("{thing}_{place}") }
    }

    /// An action that moves a thing, with further conditions and effects.
    fn step(&mut self, name: String, [thing, from, to]: [&str; 3], mut needs: Vec<String>, mut effects: Vec<String>) {
        needs.push(self.is(thing, from));
        effects.extend(if self.has_enums {
            texts!["{thing} = '{to}'"]
        } else {
            texts!["{thing}_{from} = false", "{thing}_{to} = true"]
        });
        self.task.action(name, needs, effects, 1);
    }

    /// A thing that can go from any of its places to any other.
    fn vehicle(&mut self, vehicle: &str, places: &[String]) {
        let start = self.pick(places);
        self.thing(vehicle, places, &start);
        for (from, to) in places.iter().flat_map(|from| places.iter().map(move |to| (from, to))).filter(|(a, b)| a != b)
        {
            self.step(format!("move_{vehicle}_{from}_{to}"), [vehicle, from, to], vec![], vec![]);
        }
    }

    fn pick(&mut self, names: &[String]) -> String {
        names[self.rng.usize(..names.len())].clone()
    }

    /// Piles things on bases at random. Gives each thing with what it is on and its base's number.
    fn piles(&mut self, things: &[String], bases: &[String]) -> Vec<(String, String, usize)> {
        let (mut tops, mut things) = (bases.to_vec(), things.to_vec());
        self.rng.shuffle(&mut things);
        let place = |thing: String| {
            let base = self.rng.usize(..tops.len());
            (thing.clone(), std::mem::replace(&mut tops[base], thing), base)
        };
        things.into_iter().map(place).collect()
    }
}

fn names(stem: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{stem}{number}")).collect()
}

/// A hand rebuilds towers of blocks.
pub fn blocks(size: usize, seed: u64, has_enums: bool) -> Task {
    let (mut world, blocks) = (World::new("blocks", size, seed, has_enums), names("b", size));
    let [start, goal] =
        [4, 1 + seed as usize % 3].map(|towers| world.piles(&blocks, &vec!["table".to_owned(); towers]));
    world.task.fact("free", "bool = true");
    for (block, below, _) in &start {
        let supports: Vec<String> = blocks.iter().filter(|it| *it != block).cloned().chain(texts!["table"]).collect();
        world.thing(block, &[supports.clone(), texts!["hand"]].concat(), below);
        world.task.fact(format!("clear_{block}"), format!("bool = {}", start.iter().all(|it| it.1 != *block)));
        for support in &supports {
            let clear = |then: &str| Vec::from_iter((support != "table").then(|| format!("clear_{support}{then}")));
            let effects = [texts!["free = false", "clear_{block} = false"], clear(" = true")].concat();
            world.step(
                format!("take_{block}_{support}"),
                [block, support, "hand"],
                texts!["free", "clear_{block}"],
                effects,
            );
            let effects = [texts!["free = true", "clear_{block} = true"], clear(" = false")].concat();
            world.step(format!("put_{block}_{support}"), [block, "hand", support], clear(""), effects);
        }
    }
    world.task.want =
        goal.iter().filter(|it| it.1 != "table").map(|(block, below, _)| world.is(block, below)).collect();
    world.task
}

/// Trucks carry parcels within cities, and planes between them.
pub fn logistics(size: usize, seed: u64, has_enums: bool) -> Task {
    let mut world = World::new("logistics", size, seed, has_enums);
    let cities: Vec<Vec<String>> =
        (0..2 + size / 6).map(|city| names(&format!("c{city}p"), 2 + seed as usize % 2)).collect();
    let airports: Vec<String> = cities.iter().map(|city| city[0].clone()).collect();
    let trucks = names("truck", cities.len()).into_iter().zip(cities.clone());
    let vehicles: Vec<_> =
        trucks.chain(names("plane", 1 + size / 10).into_iter().map(|plane| (plane, airports.clone()))).collect();
    vehicles.iter().for_each(|(vehicle, places)| world.vehicle(vehicle, places));
    let places = cities.concat();
    for parcel in &names("parcel", size) {
        let [start, goal] = [(); 2].map(|()| world.pick(&places));
        world.thing(parcel, &Vec::from_iter(places.iter().chain(vehicles.iter().map(|it| &it.0)).cloned()), &start);
        world.task.want.push(world.is(parcel, &goal));
        for (vehicle, place) in vehicles.iter().flat_map(|(vehicle, places)| places.iter().map(move |it| (vehicle, it)))
        {
            let needs = vec![world.is(vehicle, place)];
            world.step(format!("load_{parcel}_{vehicle}_{place}"), [parcel, place, vehicle], needs.clone(), vec![]);
            world.step(format!("unload_{parcel}_{vehicle}_{place}"), [parcel, vehicle, place], needs, vec![]);
        }
    }
    world.task
}

/// Lifts of limited capacity take people to their floors. One serves the lower half, one the upper, and one every other
/// floor. With enums, a lift's floor is an int that goes up and down by steps.
pub fn elevators(size: usize, seed: u64, has_enums: bool) -> Task {
    let (mut world, top) = (World::new("elevators", size, seed, has_enums), 8 + 4 * (size / 12));
    let (floors, lifts) = (names("f", top + 1), names("lift", 3));
    let stops = [(0, top / 2, 1), (top / 2, top, 1), (0, top, 2)];
    for (lift, (low, high, stride)) in lifts.iter().zip(stops) {
        world.task.fact(format!("load_{lift}"), "int(0..3)");
        if has_enums {
            world.task.fact(lift, format!("int({low}..{high}) = {low}"));
            world.task.action(format!("up_{lift}"), texts!["{lift} < {high}"], texts!["{lift} += {stride}"], 1);
            world.task.action(format!("down_{lift}"), texts!["{lift} > {low}"], texts!["{lift} -= {stride}"], 1);
        } else {
            world.vehicle(lift, &Vec::from_iter(floors[low..=high].iter().step_by(stride).cloned()));
        }
    }
    for person in &names("person", size) {
        let [start, goal] = [(); 2].map(|()| world.pick(&floors));
        world.thing(person, &[floors.clone(), lifts.clone()].concat(), &start);
        world.task.want.push(world.is(person, &goal));
        for (lift, (low, high, stride)) in lifts.iter().zip(stops) {
            for (number, floor) in floors.iter().enumerate().take(high + 1).skip(low).step_by(stride) {
                let there = if has_enums { format!("{lift} == {number}") } else { world.is(lift, floor) };
                let (needs, effects) = (texts!["{there}", "load_{lift} < 3"], texts!["load_{lift} += 1"]);
                world.step(format!("board_{person}_{lift}_{floor}"), [person, floor, lift], needs, effects);
                world.step(
                    format!("leave_{person}_{lift}_{floor}"),
                    [person, lift, floor],
                    vec![there],
                    texts!["load_{lift} -= 1"],
                );
            }
        }
    }
    world.task
}

/// Trucks carry crates between depots, where hoists pile them on pallets.
pub fn depots(size: usize, seed: u64, has_enums: bool) -> Task {
    let mut world = World::new("depots", size, seed, has_enums);
    let (depots, trucks, crates) = (names("d", 3), names("truck", 2), names("crate", size));
    let pallets = names("pallet", 3 + 3 * (seed as usize % 2));
    let (hoists, surfaces) = (names("hoist", depots.len()), [crates.clone(), pallets.clone()].concat());
    let [start, goal] = [(); 2].map(|()| world.piles(&crates, &pallets));
    trucks.iter().for_each(|truck| world.vehicle(truck, &depots));
    hoists.iter().for_each(|hoist| world.task.fact(format!("free_{hoist}"), "bool = true"));
    surfaces.iter().for_each(|it| {
        world.task.fact(format!("clear_{it}"), format!("bool = {}", start.iter().all(|on| on.1 != *it)))
    });
    for (name, below, base) in &start {
        let supports: Vec<String> = surfaces.iter().filter(|it| *it != name).cloned().collect();
        world.thing(name, &[supports.clone(), hoists.clone(), trucks.clone()].concat(), below);
        for (number, (depot, hoist)) in depots.iter().zip(&hoists).enumerate() {
            world.task.fact(format!("{name}_in_{depot}"), format!("bool = {}", base % depots.len() == number));
            for truck in &trucks {
                let there = world.is(truck, depot);
                world.step(
                    format!("load_{name}_{truck}_{depot}"),
                    [name, hoist, truck],
                    vec![there.clone()],
                    texts!["free_{hoist} = true"],
                );
                let needs = texts!["{there}", "free_{hoist}"];
                world.step(
                    format!("unload_{name}_{truck}_{depot}"),
                    [name, truck, hoist],
                    needs,
                    texts!["free_{hoist} = false"],
                );
            }
            for support in &supports {
                let mut needs = match pallets.iter().position(|pallet| pallet == support) {
                    Some(pallet) if pallet % depots.len() != number => continue,
                    Some(_) => vec![],
                    None => texts!["{support}_in_{depot}"],
                };
                needs.push(format!("clear_{support}"));
                let effects = |is_put: bool| {
                    let is_lifted = !is_put;
                    texts![
                        "free_{hoist} = {is_put}",
                        "clear_{name} = {is_put}",
                        "{name}_in_{depot} = {is_put}",
                        "clear_{support} = {is_lifted}"
                    ]
                };
                world.step(format!("drop_{name}_{support}_{depot}"), [name, hoist, support], needs, effects(true));
                let needs = texts!["free_{hoist}", "clear_{name}", "{name}_in_{depot}"];
                world.step(format!("lift_{name}_{support}_{depot}"), [name, support, hoist], needs, effects(false));
            }
        }
    }
    world.task.want = goal.iter().map(|(name, below, _)| world.is(name, below)).collect();
    world.task
}

/// Each kind in three sizes and both spellings, with so many seeds.
pub fn all(seeds: u64) -> Vec<Task> {
    type Generate = fn(usize, u64, bool) -> Task;
    let kinds: [(Generate, _); 4] =
        [(blocks, [8, 12, 16]), (logistics, [8, 13, 15]), (elevators, [8, 12, 17]), (depots, [6, 9, 11])];
    let mut tasks = Vec::new();
    for (generate, size) in kinds.into_iter().flat_map(|(generate, sizes)| sizes.map(|size| (generate, size))) {
        tasks.extend(
            (0..seeds).flat_map(|seed| [false, true].map(|has_enums| generate(size, seed + size as u64, has_enums))),
        );
    }
    tasks
}
