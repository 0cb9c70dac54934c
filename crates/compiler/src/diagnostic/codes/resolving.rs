//! Codes for names, types and structure.

crate::diagnostic::codes! { RESOLVING:
    UNKNOWN_VERSION: Error "unknown-version",
        "A file is written for another version of the language.",
        "This compiler reads version 1. Update etho, or remove `version`.",
        "(version: 2, root: Idle)";
    USE_CYCLE: Error "use-cycle",
        "Files use or extend each other in a circle.",
        "Move what they both need into a third file, and let both use that.",
        "// file: a.ron\n(use: [\"b.ron\"])\n// file: b.ron\n(use: [\"a.ron\"])";
    DUPLICATE_NAME: Error "duplicate-name",
        "One name is declared twice.",
        "A file shares its names with all that it uses. Keys have one set of names; actions, commands, queries and trees \
         share another; the states of a machine and the actions of a planner each have their own.",
        r#"(inputs: {"hp": "float"}, vars: {"hp": "float"})"#;
    BAD_NAME: Error "bad-name",
        "A declared name could not be written in an expression.",
        "A name is made of letters, digits and `_`, does not start with a digit, and is not `true`, `false` or `none`. \
         The names of states and events may be any text.",
        r#"(vars: {"hit points": "float"})"#;
    BAD_SIGNATURE: Error "bad-signature",
        "A signature has a part that its kind cannot have, or lacks one that it needs.",
        "Only a query has `-> type`, and it must. Only the parameters of actions and commands can be `out`. A record needs \
         at least one field.",
        r#"(queries: ["alive(who: entity)"])"#;
    BAD_DEFAULT: Error "bad-default",
        "A key's default is not a constant within its range.",
        "A default is a literal, arithmetic on literals, or `vec3(..)` of those. A list always starts empty.",
        r#"(vars: {"hp": "float(0..100) = 150"})"#;
    BAD_OVERRIDE: Error "bad-override",
        "A file changes the type of a key, or the signature of a tree, that it extends.",
        "The base's own nodes go on using the key or tree, so only a default, a range or a body can change.",
        "// file: troll.ron\n(extends: \"monster.ron\", params: {\"speed\": \"int = 2\"})\n\
         // file: monster.ron\n(params: {\"speed\": \"float = 4\"})";
    OVER_LIMIT: Error "over-limit",
        "A capacity is outside what an agent can hold.",
        "An agent's state has a fixed size. A list holds 1 to 1,024 elements, `max_events` is at most 1,024, and \
         `max_steps` at most 65,536.",
        r#"(inputs: {"foes": "list(entity, 5000)"})"#;
    UNKNOWN_NAME: Error "unknown-name",
        "A key, function, action, command, tree, curve, action set or token is not declared.",
        "Check its spelling and letter case, declare it, or `use` the file that does.",
        r#"(inputs: {"health": "float"}, root: Check("helth < 20"))"#;
    UNKNOWN_STATE: Error "unknown-state",
        "A machine has no state of this name.",
        "`to`, `initial` and `in('name')` see only the states of the nearest enclosing machine.",
        r#"(root: Machine(states: [(name: "idle", transitions: [(to: "chace", after: 1)]), (name: "chase")]))"#;
    UNKNOWN_EVENT: Error "unknown-event",
        "An event is not declared.",
        "Every event is listed in `events`, except a machine's own `done.state.NAME`.",
        r#"(events: ["alarm"], root: Do("send alram"))"#;
    UNKNOWN_VARIANT: Error "unknown-variant",
        "An enum has no variant of this name.",
        "Text that is compared with an enum, or assigned to one, must be one of its variants.",
        r#"(vars: {"mood": "enum(calm, angry)"}, root: Do("mood = 'angy'"))"#;
    UNKNOWN_MEMBER: Error "unknown-member",
        "A vector, record or event has no field of this name.",
        "A vector has `x`, `y` and `z`. `event.name` needs the field, with one type, in every declared event that the \
         transition matches.",
        r#"(inputs: {"position": "vec3"}, root: Check("position.w > 0"))"#;
    TYPE_MISMATCH: Error "type-mismatch",
        "A value has the wrong type for its place.",
        "An int widens to a float, and nothing else converts by itself. Use `floor`, `ceil` or `round` to make an int, and \
         a comparison to make a bool.",
        r#"(vars: {"ammo": "int"}, root: Do("ammo = ammo / 2"))"#;
    WRONG_ARGUMENTS: Error "wrong-arguments",
        "A call has too many or too few arguments.",
        "Give one argument for each parameter of the signature. The argument for an `out` parameter is a var.",
        r#"(actions: ["attack(who: entity)"], root: Do("attack"))"#;
    READ_ONLY: Error "read-only",
        "Something is assigned that the behavior may not write.",
        "A behavior writes `vars` and `shared`. The game writes `inputs`, and `params` are fixed at spawn.",
        r#"(inputs: {"hp": "float"}, root: Do("hp = 100"))"#;
    MISPLACED: Error "misplaced",
        "Something is used where it has no meaning.",
        "Actions and trees take time, so they stand only in `Do`. `raise` needs a machine's `enter`, `exit` or `do`; \
         `event` an event transition; `succeeded`, `failed` and `ended` a transition's `when`; `in` a machine; and \
         `start` a planner.",
        r#"(actions: ["flee"], root: Scope(enter: ["flee"], run: Idle))"#;
    RANDOM_NOT_ALLOWED: Error "random-not-allowed",
        "A random function stands in an expression that is evaluated again and again.",
        "The arguments of actions and trees, and a planner's conditions, costs and effects, must give the same answer \
         each time. Draw into a var first, and use the var.",
        r#"(actions: ["turn(angle: float)"], root: Do("turn(random(0, 360))"))"#;
    RECURSIVE_TREE: Error "recursive-tree",
        "A tree or an action set uses itself.",
        "A tree is copied to each place that uses it, so one that uses itself would never end. Use `Repeat` or a \
         `Machine` to go round.",
        r#"(trees: {"patrol": Sequence([Wait(1), Do("patrol")])})"#;
    RECURSIVE_DEF: Error "recursive-def",
        "A def uses itself.",
        "A def stands for its expression wherever it is used, so one that uses itself, directly or through others, would \
         never end. To build on an earlier value, keep that in a var.",
        r#"(defs: {"tired": "!rested", "rested": "!tired"})"#;
    BAD_STATE: Error "bad-state",
        "A state has fields that do not go together.",
        "A final state has no `run`, transitions or children. A history has only a name and an `initial`. Any other \
         `initial` names states inside a state that is not parallel.",
        r#"(root: Machine(states: [(name: "dead", final: Failure, run: Idle)]))"#;
    BAD_TRANSITION: Error "bad-transition",
        "A transition has fields that do not go together.",
        "A transition has `on`, or is `immediate`, or else is polled. Only a polled one has `after`, and it needs `to`.",
        r#"(events: ["hit"], root: Machine(states: [(name: "a", transitions: [(to: "a", on: "hit", after: 1)])]))"#;
    CONFLICTING_TARGETS: Error "conflicting-targets",
        "States that are entered together are not in separate regions.",
        "Several names in `to` or `initial` must each lie in a different child of a parallel state.",
        r#"(root: Machine(initial: ["a", "b"], states: [(name: "a"), (name: "b")]))"#;
    BAD_CURVE: Error "bad-curve",
        "A curve has no shape.",
        "`Points` needs at least one point, in order of x. A named curve cannot be defined as itself.",
        r#"(curves: {"panic": Points([(1, 0), (0, 1)])})"#;
    BAD_EFFECT: Error "bad-effect",
        "A planner action's effect is not an assignment to a fact.",
        "A fact is an input or a var that is a bool, int, float, vec3, enum or entity. Anything else that the step does goes in \
         its `run`.",
        r#"(
    vars: {"home": "text"},
    action_sets: {"moves": [(name: "settle", effects: ["home = 'cave'"])]},
)"#;
    DUPLICATE_BEHAVIOR: Error "duplicate-behavior",
        "Two behaviors in one pack have the same name.",
        "The game asks for a behavior by name. The default is the file's stem; set `name` to choose another.",
        "// file: guard.ron\n(root: Idle)\n// file: sentry.ron\n(name: \"guard\", root: Idle)";
    SQUAD_CLASH: Error "squad-clash",
        "Behaviors in one pack disagree about a shared key, a token or an event that one sends to another.",
        "Agents of different behaviors can be in one squad, where these are matched by name. Declare them once, in a file \
         that both use.",
        "// file: leader.ron\n(shared: {\"alert\": \"bool\"}, root: Check(\"alert\"))\n\
         // file: scout.ron\n(shared: {\"alert\": \"int\"}, root: Check(\"alert > 0\"))";
    BAD_TEST: Error "bad-test",
        "A test asks for something that cannot be done.",
        "`params` assigns params and `set` any other key. An action answers `running`, `success` or `failure`. The clock \
         never goes back, `until` needs a `for`, and an agent is despawned once.",
        "// file: guard.test.ron\n(behavior: \"guard.ron\", tests: [(name: \"late\", steps: [(at: 2), (at: 1)])])\n\
         // file: guard.ron\n(root: Idle)";
    BAD_SCENE: Error "bad-scene",
        "A scene cannot be played.",
        "Its cells must be on the map and outside walls, and its names must be those of its own teams, places, doors and \
         items. Its behaviors may declare only what the arena offers.",
        "";
    TEST_FAILED: Error "test-failed",
        "A step of a test did not go as it expected.",
        "The message shows what the step expected and what happened. Either the behavior or the test is wrong.",
        "";
    USELESS_ALLOW: Warning "useless-allow",
        "`allow` names something that is not the code of a warning.",
        "Only warnings can be allowed. An unknown code is not an error, because it may come from a later release.",
        r#"(allow: ["unknown-name"], root: Idle)"#;
}
