//! Problems too large for a proof, and goals that are shown to be unreachable without a search.

use etho_runtime::{Crowd, PlanOutcome, PlanReport, Planning, SearchLimit, Spawn, Status, Value};

use super::{Stage, pack};

/// An iron pick from bare hands. Its cheapest plan has 32 steps.
pub fn pickaxe(settings: &str) -> String {
    let source = include_str!("../../../traps/pickaxe.ron");
    source.replace("pick >= tier", "pick >= 3").replace("goals:", &format!("{settings} goals:"))
}

fn planner(declarations: &str, fields: &str) -> Stage {
    Stage::new(&format!("({declarations}, root: Planner({fields}))"), Planning::immediate())
}

fn names(report: &PlanReport) -> String {
    report.steps.iter().map(|step| &*step.name).collect::<Vec<_>>().join(" ")
}

/// Ticks an agent whose steps all succeed at once, until its planner has ended.
fn carry_out(stage: &mut Stage, steps: usize) {
    (0..steps).for_each(|_| assert!(!stage.tick().contains(" at line")));
    assert_eq!(stage.result(), Status::Success);
}

#[test]
fn past_max_nodes_the_plan_is_good_and_is_said_not_to_be_proved() {
    let proved = Stage::new(&pickaxe(""), Planning::immediate()).report(None);
    assert!(proved.is_proved_cheapest() && proved.cost == 32.0 && proved.expanded < 2000, "{proved:?}");
    let guided = Stage::new(&pickaxe("max_nodes: 10,"), Planning::immediate()).report(None);
    assert_eq!((guided.outcome, guided.limit, guided.cost), (PlanOutcome::Found, Some(SearchLimit::MaxNodes), 32.0));
    assert!(!guided.is_proved_cheapest());
    let short = Stage::new(&pickaxe("max_nodes: 10, max_steps: 31,"), Planning::immediate()).report(None);
    assert_eq!((short.outcome, short.limit), (PlanOutcome::PlanTooLong, Some(SearchLimit::MaxNodes)));
}

#[test]
fn a_long_proof_takes_one_state_a_step_where_every_action_is_required() {
    let mut stage = planner(
        r#"vars: {"paper": "bool", "money": "int", "beer": "int"}"#,
        r#"goals: [(name: "party", want: "beer >= 200")], actions: [
            (name: "buy", needs: "paper && money >= 10", effects: ["beer = beer + 1", "money -= 10"]),
            (name: "earn", effects: ["money += 20"], priority: 2), (name: "apply", effects: ["paper = true"], rank: -1)]"#,
    );
    let report = stage.report(None);
    assert!(report.is_proved_cheapest() && report.expanded == 301);
    assert_eq!(names(&report), format!("{}apply{}", "earn ".repeat(100), " buy".repeat(200)));
    carry_out(&mut stage, 301);
}

/// The costs are those that an exact search without a limit proves.
#[test]
fn the_estimate_understands_the_ways_in_which_designers_write() {
    let stocks = r#""wood": "int(0..200)", "planks": "float", "houses": "int", "axe": "bool", "level": "int(0..3)",
        "held": "int", "energy": "int(0..10) = 4", "at": "enum(home, woods, mill)""#;
    let rest = r#"(name: "go_home", effects: ["at = 'home'"]), (name: "go_mill", effects: ["at = 'mill'"]),
        (name: "go_woods", effects: ["at = 'woods'"], cost: "at == 'mill' ? 1 : 3"),
        (name: "saw", needs: "(at == 'mill' || at == 'home' && axe) && wood - 2 >= 0", effects: ["wood -= 2", "planks += 0.5"]),
        (name: "build", needs: "!(at != 'home' || planks < 2)", effects: ["planks = planks - 2", "houses += 1"])"#;
    let tools = r#"(name: "axe", needs: "wood >= 2", effects: ["wood -= 2", "axe = true", "level = 2"])"#;
    for gathering in [
        r#"(name: "chop", needs: "at == 'woods'", effects: ["wood = min(wood + 1, 200)"])"#.to_owned(),
        format!(r#"{tools}, (name: "chop", needs: "at == 'woods'", effects: ["wood += axe ? 4 : 1"])"#),
        format!(r#"{tools}, (name: "chop", needs: "at == 'woods'", effects: ["wood += 1 + level"])"#),
        format!(r#"{tools}, (name: "chop", needs: "at == 'woods'", effects: ["wood += 1"], cost: "axe ? 1 : 5")"#),
        r#"(name: "chop", needs: "at == 'woods' && wood + planks < 7", effects: ["wood += 1"])"#.to_owned(),
        r#"(name: "chop", needs: "at == 'woods' && energy >= 2", effects: ["wood += 2", "energy -= 2"]),
           (name: "sleep", needs: "at == 'home'", effects: ["energy = 10"])"#
            .to_owned(),
        r#"(name: "chop", needs: "at == 'woods' && held < 5", effects: ["held += 1"]),
           (name: "store", needs: "at == 'mill'", effects: ["wood += held", "held = 0"])"#
            .to_owned(),
    ] {
        let with = |max_nodes: u32| {
            let goals = r#"goals: [(name: "village", want: "houses >= 2")]"#;
            planner(
                &format!("vars: {{{stocks}}}"),
                &format!("max_nodes: {max_nodes}, {goals}, actions: [{rest}, {gathering}]"),
            )
        };
        let (mut stage, best) = (with(20), with(1_000_000).report(None));
        let report = stage.report(None);
        assert!(
            best.is_proved_cheapest() && report.outcome == PlanOutcome::Found && report.limit.is_some(),
            "{gathering}"
        );
        assert!(
            report.cost <= 1.35 * best.cost && report.expanded < 500,
            "{gathering}: {} for {}, in {}",
            report.cost,
            best.cost,
            report.expanded
        );
        carry_out(&mut stage, report.steps.len());
    }
}

#[test]
fn a_goal_that_plainly_cannot_be_reached_is_impossible_at_once() {
    let vars = r#"inputs: {"step": "int = 2", "sunny": "bool"},
        vars: {"n": "int = 26", "x": "float = 1", "ore": "int = 5", "swords": "int", "few": "int(0..9)",
               "mood": "enum(calm, wary, angry)", "gem": "int", "grown": "float = 5"}"#;
    let actions = r#"actions: [
        (name: "count", effects: ["n = n + step", "x += n * 0.5", "few += 1"]), (name: "rage", effects: ["mood = 'angry'", "n += 1"]),
        (name: "forge", needs: "ore >= 3", effects: ["ore -= 3", "swords += 1", "n += 1"]),
        (name: "grow", effects: ["grown *= 1.5", "grown += abs(10 - n) + sqrt(x)"]),
        (name: "dig", needs: "sunny || mood == 'wary'", effects: ["gem += 1"])]"#;
    for (want, unmet) in [
        ("n == 25", 0),
        ("few > 1 && x < 1", 1),
        ("n + few < 20", 0),
        ("n > 0 && grown < 2", 1),
        ("n == 3 || x == 0", 0),
        ("n > 1000000 && ore > 5", 1),
        ("n > 0 && swords >= 2", 1),
        ("n > 0 && few == 10", 1),
        ("n > 0 && gem > 0", 1),
        ("n > 0 && sunny", 1),
    ] {
        let mut stage =
            planner(vars, &format!(r#"max_nodes: 300, goals: [(name: "never", want: "{want}")], {actions}"#));
        let report = stage.report(None);
        assert_eq!((report.outcome, report.unmet), (PlanOutcome::Impossible, vec![unmet]), "{want}");
        assert!(report.expanded < 20, "{want}: {} states", report.expanded);
        assert_eq!((&*stage.tick(), stage.result()), ("", Status::Failure));
    }
}

#[test]
fn a_goal_that_holds_only_inside_a_facts_range_is_not_called_impossible() {
    for want in ["sin(a) > 0.9", "cos(a - 1.5) > 0.99", "exp(0 - abs(a - 1.5)) > 0.9", "sqrt(abs(a - 1.5)) < 0.1"] {
        let goals = format!(r#"goals: [(name: "aim", want: "{want}")]"#);
        let fields = format!(r#"{goals}, actions: [(name: "turn", effects: ["a += 0.5"])]"#);
        assert_eq!(names(&planner(r#"vars: {"a": "float(0..3)"}"#, &fields).report(None)), "turn turn turn", "{want}");
    }
}

#[test]
fn stocks_that_share_one_bag_are_made_a_few_at_a_time() {
    let mut stage = Stage::new(include_str!("bag.ron"), Planning::immediate());
    let report = stage.report(None);
    assert!(report.outcome == PlanOutcome::Found && report.expanded < 10_000, "{} states", report.expanded);
    carry_out(&mut stage, report.steps.len());
}

#[test]
fn an_investment_whose_price_rises_is_made_early() {
    let mut stage = planner(
        r#"vars: {"gold": "int = 10", "farms": "int"}"#,
        r#"max_nodes: 1000, goals: [(name: "rich", want: "gold >= 5000")], actions: [
            (name: "work", effects: ["gold += 5 + farms * 2"]),
            (name: "farm", needs: "gold >= 20 + farms * 10", effects: ["gold -= 20 + farms * 10", "farms += 1"])]"#,
    );
    // Eighteen farms, each bought as soon as it can be, take 224 steps. Bought after saving for all, they take 516.
    let report = stage.report(None);
    assert!(report.outcome == PlanOutcome::Found && report.cost < 260.0, "{}", report.cost);
}

#[test]
fn conditions_that_only_the_game_can_tell_are_searched_through() {
    let mut stage = planner(
        r#"vars: {"x": "int", "y": "int"}, queries: ["open(x: int, y: int) -> bool"]"#,
        r#"max_nodes: 30, goals: [(name: "far", want: "abs(x - 20) + abs(y) == 0")], actions: [
            (name: "e", needs: "open(x + 1, y)", effects: ["x += 1"]), (name: "w", needs: "open(x - 1, y)", effects: ["x -= 1"]),
            (name: "n", needs: "open(x, y + 1)", effects: ["y += 1"]), (name: "s", needs: "open(x, y - 1)", effects: ["y -= 1"])]"#,
    );
    stage.game.reply = |args| (args[0] != 9.into() || args[1] == 4.into()).into();
    let report = stage.report(None);
    // The shortest way through the gap in the wall has 28 steps.
    assert!((28.0..=32.0).contains(&report.cost) && report.limit == Some(SearchLimit::MaxNodes), "{}", report.cost);
}

#[test]
fn a_vector_is_a_fact_whose_axes_change_together() {
    let mut stage = planner(
        r#"inputs: {"well": "vec3 = vec3(3, 4, 0)"}, vars: {"at": "vec3", "water": "bool"}"#,
        r#"goals: [(name: "fetch", want: "water && at == vec3(8, 0, 6)")], actions: [
            (name: "walk", effects: ["at = well"], cost: "distance(at, well)"),
            (name: "draw", needs: "at == well", effects: ["water = true"]),
            (name: "turn", effects: ["at = vec3(at.y, at.z, at.x)", "at *= 2"])]"#,
    );
    let report = stage.report(None);
    assert_eq!((&*names(&report), report.cost), ("walk draw turn", 7.0));
    assert_eq!(report.steps[2].facts[0], ("at".into(), Value::Vec3([8.0, 0.0, 6.0])));
    carry_out(&mut stage, 3);
}

#[test]
fn a_guided_search_ends_alike_when_it_is_sliced_saved_cached_or_run_as_a_job() {
    let source = pickaxe("max_nodes: 40,");
    let mut whole = Stage::new(&source, Planning::immediate());
    let (states, told) = (whole.report(None).expanded, whole.tick());
    for budget in [1, 7, states - 1, states] {
        let mut stage = Stage::new(&source, Planning::spread(budget));
        assert_eq!(stage.wait(), (states.div_ceil(budget) as usize, told.clone()));
    }
    for cache in [false, true] {
        for (at_once, waiting) in [(states, 0), (states - 1, 2)] {
            let mut stage = Stage::new(&source, Planning::jobs().at_once(at_once).cache(cache));
            stage.crowd.spawn(stage.behavior, &Spawn::new()).unwrap();
            stage.tick();
            assert_eq!(stage.crowd.waiting_searches(), waiting);
        }
    }

    let mut stage = Stage::new(&source, Planning::spread(9));
    for _ in 0..states.div_ceil(9) {
        assert_eq!(stage.tick(), "");
        let (save, hash) = (stage.crowd.save(), stage.crowd.state_hash());
        stage.crowd = Crowd::new(&pack(&source));
        stage.crowd.load(&save, &Default::default(), &mut ()).unwrap();
        assert_eq!(stage.crowd.state_hash(), hash);
    }
    stage.crowd.trace(stage.agent, true).unwrap();
    assert_eq!(stage.tick(), told);

    let mut stage = Stage::new(&source, Planning::jobs());
    stage.tick();
    let mut job = stage.crowd.take_searches(1).pop().unwrap();
    let slices = (1..).find(|_| job.run_for(3, |_, _| unreachable!())).unwrap();
    assert!(slices == states.div_ceil(3) && stage.crowd.return_search(job));
    assert_eq!(stage.tick(), told);
}
