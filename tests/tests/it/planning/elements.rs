//! Goals and steps with `each`, and `replan_every`, while lists change under searches that take time.

use etho_runtime::{Crowd, Entity, Planning, Type, Value};

use super::{Stage, pack};

/// Fells the two nearest trees.
const WOODCUTTER: &str = r#"(
    records: ["tree(who: entity, far: float)"],
    inputs: {"trees": "list(tree, 4)"}, vars: {"logs": "int(0..2)", "last": "entity"}, actions: ["chop(who: entity)"],
    root: Planner(goals: [(name: "stock", want: "logs >= 2")], actions: [
        (name: "chop", each: "t in trees where t.who != last", cost: "t.far", effects: ["logs += 1", "last = t.who"],
         run: Do("chop(t.who)"))]),
)"#;

/// Only the fires with a size of up to 9 can be put out, and the largest come first.
const FIREMAN: &str = r#"(
    records: ["fire(who: entity, size: float)"],
    inputs: {"fires": "list(fire, 4)"}, vars: {"water": "int(0..9)"}, actions: ["pump"],
    root: Planner(goals: [(name: "put_out", each: "f in fires", weight: "f.size", want: "abs(water) >= f.size")],
                  actions: [(name: "pump", effects: ["water += 1"], run: Do("pump"))]),
)"#;

impl Stage {
    fn list(&mut self, name: &str, elements: &[(u64, f32)]) {
        let values =
            Vec::from_iter(elements.iter().flat_map(|&(who, number)| [Value::from(Entity::new(who)), number.into()]));
        let list = self.crowd.list(name, &[Type::Entity, Type::Float]).unwrap();
        self.crowd.set_list(self.agent, list, &values).unwrap();
    }

    fn plan(&self) -> String {
        self.crowd.plan_of(self.agent).unwrap().join(" ")
    }

    fn save_and_load(&mut self, source: &str) {
        let (hash, save) = (self.crowd.state_hash(), self.crowd.save());
        self.crowd = Crowd::new(&pack(source));
        self.crowd.load(&save, &Default::default(), &mut ()).unwrap();
        assert_eq!(self.crowd.state_hash(), hash);
    }

    /// Turns a list by one place before each tick, and gives the first plan. `between` runs after each tick.
    fn plan_while_turning(
        &mut self,
        name: &str,
        mut elements: [(u64, f32); 4],
        between: &dyn Fn(&mut Stage),
    ) -> String {
        for _ in 0..200 {
            elements.rotate_left(1);
            self.list(name, &elements);
            self.tick();
            between(self);
            if !self.plan().is_empty() {
                break;
            }
        }
        self.plan()
    }
}

/// What the game does between ticks.
type Between = Box<dyn Fn(&mut Stage)>;

/// Each way to run searches.
fn ways(source: &'static str) -> Vec<(Planning, Between)> {
    let as_jobs = |stage: &mut Stage| {
        for mut job in stage.crowd.take_searches(usize::MAX) {
            job.run(|_, _| unreachable!());
            assert!(stage.crowd.return_search(job));
        }
    };
    let elsewhere = move |stage: &mut Stage| {
        for mut job in stage.crowd.take_searches(usize::MAX) {
            let mut worker = Crowd::new(&pack(source));
            worker.load(&stage.crowd.save(), &Default::default(), &mut ()).unwrap();
            job.end_with(&worker.finish_search(stage.agent, job.planner_and_goal(), &mut ()).unwrap());
            assert!(stage.crowd.return_search(job));
        }
    };
    vec![
        (Planning::immediate(), Box::new(|_| {})),
        (Planning::immediate().cache(false), Box::new(|_| {})),
        (Planning::spread(1), Box::new(|_| {})),
        (Planning::spread(1), Box::new(move |stage| stage.save_and_load(source))),
        (Planning::jobs(), Box::new(as_jobs)),
        (Planning::jobs(), Box::new(elsewhere)),
    ]
}

#[test]
fn a_plan_is_for_the_same_elements_however_long_its_search_takes() {
    for (planning, between) in ways(WOODCUTTER) {
        let trees = [(1, 2.0), (2, 9.0), (3, 1.0), (4, 7.0)];
        let plan = Stage::new(WOODCUTTER, planning).plan_while_turning("trees", trees, &between);
        assert_eq!(plan, "chop(#3) chop(#1)", "{planning:?}");
    }
}

#[test]
fn elements_without_a_plan_do_not_keep_a_later_one_from_its_search() {
    for (planning, between) in ways(FIREMAN) {
        let fires = [(1, 20.0), (2, 3.0), (3, 30.0), (4, 2.0)];
        let plan = Stage::new(FIREMAN, planning).plan_while_turning("fires", fires, &between);
        assert_eq!(plan, "pump pump pump", "{planning:?}");
    }
}

#[test]
fn a_cached_plan_is_named_by_the_elements_of_the_agent_that_asks() {
    let mut stage = Stage::new(
        &WOODCUTTER.replace(" where t.who != last", "").replace(r#", "last = t.who""#, ""),
        Planning::immediate(),
    );
    stage.list("trees", &[(1, 2.0), (2, 1.0)]);
    stage.tick();
    stage.agent = stage.crowd.spawn(stage.behavior, &Default::default()).unwrap();
    stage.list("trees", &[(7, 2.0), (8, 1.0)]);
    stage.tick();
    assert_eq!(stage.plan(), "chop(#8) chop(#8)");
}

#[test]
fn a_plan_keeps_its_elements_through_a_save_and_a_reload() {
    let mut stage = Stage::new(WOODCUTTER, Planning::immediate());
    stage.list("trees", &[(3, 1.0), (2, 9.0), (1, 2.0)]);
    assert_eq!(stage.tick(), "plan chop(#3) chop(#1), 0 starts chop");
    stage.list("trees", &[(1, 2.0)]);
    stage.save_and_load(WOODCUTTER);
    let edited = WOODCUTTER
        .replace("tree, 4", "tree, 6")
        .replace("actions: [\n", r#"actions: [(name: "axe", each: "t in trees"),"#);
    stage.crowd.reload(&pack(&edited), &mut stage.game).unwrap();
    assert_eq!((&*stage.tick(), &*stage.plan()), ("", "chop(#3) chop(#1)"));
}

#[test]
fn a_report_names_the_goal_and_the_steps_with_their_elements() {
    let mut stage = Stage::new(FIREMAN, Planning::immediate());
    assert!(stage.crowd.plan(stage.agent, 0, None, &mut ()).is_err());
    stage.list("fires", &[(1, 2.0), (2, 3.0)]);
    let reports = [None, Some("put_out(#2)")].map(|goal| stage.report(goal)).map(|it| (it.goal, it.steps.len()));
    assert_eq!(reports, [("put_out(#1)".into(), 2), ("put_out(#2)".into(), 3)]);

    let mut stage = Stage::new(WOODCUTTER, Planning::immediate());
    assert_eq!(stage.report(None).never_ran, ["chop"]);
    stage.list("trees", &[(5, 1.0)]);
    assert_eq!(stage.report(None).never_ran, [""; 0]);
    stage.list("trees", &[(5, 1.0), (6, 2.0)]);
    assert_eq!(Vec::from_iter(stage.report(None).steps.into_iter().map(|step| step.name)), ["chop(#5)", "chop(#6)"]);
}

#[test]
fn a_search_for_a_cheaper_plan_ends_alike_however_it_is_run() {
    const MINER: &str = r#"(
        inputs: {"drill": "bool"}, vars: {"ore": "int(0..9)"},
        root: Planner(replan_every: 0, goals: [(name: "stock", want: "ore >= 9")], actions: [
            (name: "dig", effects: ["ore += 1"]), (name: "drill", needs: "drill", effects: ["ore += 3"])]),
    )"#;
    for (planning, between) in ways(MINER) {
        let (mut stage, mut plans) = (Stage::new(MINER, planning), Vec::<String>::new());
        while plans.last().is_none_or(|plan| plan != "drill") && stage.now < 2_000_000 {
            stage.set("drill", plans.len() >= 3);
            stage.tick();
            between(&mut stage);
            plans.extend(Some(stage.plan()).filter(|plan| !plan.is_empty() && plans.last() != Some(plan)));
        }
        assert_eq!(Vec::from_iter(plans.iter().map(|plan| plan.split(' ').count())), [8, 7, 6, 1], "{planning:?}");
    }
}
