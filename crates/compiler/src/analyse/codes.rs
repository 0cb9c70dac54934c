//! The codes of the analyses. A test checks that each example gets its code and no other.

crate::diagnostic::codes! { DESIGN:
    UNREACHABLE_STATE: Warning "unreachable-state",
        "A state is never entered.",
        "It is not an initial state, and no transition that can be taken leads to it or into it. A history that is \
         never a target is reported too. Add a transition, or remove the state.",
        r#"(root: Machine(states: [(name: "idle"), (name: "flee")]))"#;
    SHADOWED_TRANSITION: Warning "shadowed-transition",
        "A transition is never taken, because an earlier one always comes first.",
        "Transitions are tried in file order, and polled ones of outer states before those of inner ones. This one \
         holds only when an earlier one does, or has a longer `after`. Put the narrower condition first. A transition \
         on the `done.state` event of a state without a final one is reported too.",
        r#"(
    inputs: {"hp": "float(0..100)"},
    root: Machine(states: [
        (name: "fight", transitions: [(to: "flee", when: "hp < 50"), (to: "flee", when: "hp < 20")]),
        (name: "flee"),
    ]),
)"#;
    ENDLESS_SETTLING: Warning "endless-settling",
        "Immediate transitions form a cycle that cannot end.",
        "A machine takes immediate transitions until none is left, and inputs stand still meanwhile, so this cycle \
         runs into the limit of 1,000 steps and a fault. Make one of the transitions polled by dropping `immediate`, \
         or give one a `when` on a var that the cycle changes.",
        r#"(
    root: Machine(states: [
        (name: "a", transitions: [(to: "b", immediate: true)]),
        (name: "b", transitions: [(to: "a", immediate: true)]),
    ]),
)"#;
    UNHANDLED_EVENT: Warning "unhandled-event",
        "An event is sent or raised, and nothing handles it.",
        "A sent event needs a transition with a matching `on`, or a `got`. A raised one reaches only the transitions \
         of its own machine. A broadcast is never reported, since another behavior may handle it.",
        r#"(events: ["alarm"], root: Do("send alarm"))"#;
    UNREACHABLE_NODE: Warning "unreachable-node",
        "A node is never ticked.",
        "It follows a node that never ends, one that cannot fail in a selector, one that cannot succeed in a sequence \
         or one that ends at once in a race; or its weight, count or timeout is zero. Move it forward, give the \
         earlier node a condition, or remove it.",
        r#"(actions: ["patrol"], root: Selector([Wait(1), Do("patrol")]))"#;
    CONSTANT_CONDITION: Warning "constant-condition",
        "A condition is always true or never true.",
        "Its result follows from the declared ranges of inputs, or it contradicts a condition that was tested earlier \
         in the same think. Correct the comparison, or widen the range if the game goes beyond it.",
        r#"(inputs: {"hp": "float(0..100)"}, root: Check("hp > 100"))"#;
    COVERED_BRANCH: Warning "covered-branch",
        "A branch of a selector is never taken, because an earlier one covers it.",
        "Whenever its condition holds, an earlier branch's does too, and that branch cannot then fail. Put the branch \
         with the narrower condition first. A branch that ends in an action can fail, so it covers nothing.",
        r#"(
    inputs: {"hp": "float(0..100)"},
    root: Selector([Guard(when: "hp < 50", run: Idle), Guard(when: "hp < 20", run: Wait(1))]),
)"#;
    FLEETING_CONDITION: Warning "fleeting-condition",
        "Something that takes time is kept running only by `got`, which holds for one think.",
        "A `Guard`, a reactive node and the `when` of an option or goal test their condition at every think, so what \
         they start on an event is aborted one think later. Test the event once, with a `Check` in a plain `Sequence`, \
         an option's `needs` or a transition. If the action takes no time, declare it as a command.",
        r#"(events: ["hit"], actions: ["flinch"], root: Guard(when: "got('hit')", run: Do("flinch")))"#;
    OPTION_NEVER_SCORES: Warning "option-never-scores",
        "A utility option never has a positive score.",
        "Its `when` or `needs` is never true, its weight is never above zero, or one of its considerations is always \
         0, which often means that `range` does not fit the values of `of`.",
        r#"(
    inputs: {"hp": "float(0..100)"},
    root: Utility(options: [(name: "rest", consider: [(of: "hp", range: (100, 200))], run: Idle)]),
)"#;
    OPTION_NEVER_WINS: Warning "option-never-wins",
        "A utility option is always beaten by another.",
        "The other option scores whenever this one does, has a higher rank or a better score, and never sits out: it \
         has no cooldown, and either its `run` cannot fail or `retry_after` is 0. Change the weights or ranks, or give \
         the other option a reason to step aside.",
        r#"(root: Utility(options: [(name: "stand", run: Idle), (name: "sit", weight: 0.5, run: Idle)]))"#;
    CONSTANT_CONSIDERATION: Warning "constant-consideration",
        "A consideration gives the same score for every value of its input.",
        "All the values that `of` can take lie beyond one end of `range`, which is `(0, 1)` unless it is given, or on \
         a level stretch of the curve. Set `range` to the values that matter, or use `weight` for a fixed factor.",
        r#"(
    inputs: {"distance": "float(2..40)"},
    root: Utility(options: [(name: "shoot", consider: [(of: "distance")], run: Idle)]),
)"#;
    UNREACHABLE_GOAL: Warning "unreachable-goal",
        "A planner finds no plan for a goal.",
        "A planner knows only the `effects` of its actions, not what their `run` does. No effect can turn this `want` \
         from false to true, whatever the blackboard holds; or it hangs on a condition over vars that starts false and that \
         nothing in the behavior makes true. Add an action that does, or correct an effect. `etho check` also searches \
         for each goal from the keys' defaults, and reports one that has no plan within the planner's limits, unless it \
         waits for the game. `etho plan` shows that search. A goal whose `needs` or score never lets it apply is \
         reported too.",
        r#"(
    inputs: {"door_open": "bool"},
    root: Planner(goals: [(name: "enter", want: "door_open")], actions: [(name: "push", effects: ["door_open = false"])]),
)"#;
    GOAL_DROPPED_EARLY: Warning "goal-dropped-early",
        "A goal's `when` must turn false before its `want` can hold.",
        "A planner drops a goal as soon as its `when` is false. No action leads from a state in which `when` holds \
         straight to one in which `want` does, so the goal is always dropped on the way. Make `when` hold until the goal \
         is met, or write it as `needs`, which is tested only as the goal becomes the current one.",
        r#"(
    vars: {"hunger": "int(0..100) = 90"},
    root: Planner(
        goals: [(name: "eat", when: "hunger > 70", want: "hunger < 10")],
        actions: [(name: "bite", effects: ["hunger -= 20"])],
    ),
)"#;
    ACTION_NEVER_RUNS: Warning "action-never-runs",
        "A planner action is never part of a plan.",
        "Its `needs` is never true, or no goal depends on its effects, directly or through other actions, so that a \
         plan is always cheaper without it.",
        r#"(
    vars: {"fed": "bool", "clean": "bool"},
    root: Planner(
        goals: [(name: "eat", want: "fed")],
        actions: [(name: "cook", effects: ["fed = true"]), (name: "wash", effects: ["clean = true"])],
    ),
)"#;
    UNUSED_KEY: Warning "unused-key",
        "A param, input, var or shared key is never used.",
        "Remove it, or move it to a library: what a file without a `root` declares is never reported.",
        r#"(inputs: {"hp": "float"}, root: Idle)"#;
    UNUSED_ACTION: Warning "unused-action",
        "An action, command or query is never used.",
        "Remove it, or move it to a library: what a file without a `root` declares is never reported.",
        r#"(actions: ["flee"], root: Idle)"#;
    UNUSED_EVENT: Warning "unused-event",
        "An event is never handled or sent.",
        "No transition's `on` matches it, no `got` names it and no statement sends it. If the game sends it, it only \
         wakes the agent.",
        r#"(events: ["alarm"], root: Idle)"#;
    UNUSED_TREE: Warning "unused-tree",
        "A tree is never used.",
        "Call it with `Do`, remove it, or move it to a library: what a file without a `root` declares is never reported.",
        r#"(trees: {"rest": Wait(1)}, root: Idle)"#;
    UNUSED_DEF: Warning "unused-def",
        "A def is never used.",
        "Use it, remove it, or move it to a library: what a file without a `root` declares is never reported.",
        r#"(defs: {"reach": "2.5"}, root: Idle)"#;
    UNWRITTEN_VAR: Warning "unwritten-var",
        "A var is read and never written.",
        "No statement, effect or `out` parameter assigns it, so it keeps its default unless the game sets it. If only \
         the game sets it, declare it under `inputs`, or under `params` if that happens at spawn.",
        r#"(vars: {"armed": "bool"}, root: Check("armed"))"#;
}
