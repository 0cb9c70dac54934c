//! Codes for files and strings that cannot be read.

crate::diagnostic::codes! { READING:
    UNREADABLE_FILE: Error "unreadable-file",
        "A file that was named is missing or cannot be read.",
        "A path in `use` or `extends` is relative to the file that holds it, and includes the extension.",
        r#"(use: ["figther.ron"])"#;
    UNKNOWN_FORMAT: Error "unknown-format",
        "A file is not a source in RON or JSON.",
        "A source ends in `.ron` or `.json`, in any letter case. A name that ends in `.test.ron` or `.test.json` is a \
         test file, which cannot be used or built.",
        "// file: guard.yaml\nroot: Idle";
    BAD_ENCODING: Error "bad-encoding",
        "A file is not text in UTF-8 or UTF-16.",
        "Older Windows editors save accented letters in a code page, which cannot be told from the others. Save the \
         file as UTF-8.",
        "";
    MERGE_CONFLICT: Error "merge-conflict",
        "A file still holds the marks of a merge conflict.",
        "Keep the lines that you want, and delete the others along with the three lines of marks.",
        "(root:\n<<<<<<< ours\n    Wait(1)\n=======\n    Wait(2)\n>>>>>>> theirs\n)";
    FILE_SYNTAX: Error "file-syntax",
        "A file is not well-formed RON or JSON.",
        "Look for a missing comma, quote or bracket at the place shown or just before it. Comments and trailing commas \
         are allowed in both formats.",
        "(root: Sequence([Wait(1) Idle]))";
    CURLY_QUOTE: Error "curly-quote",
        "A curly quote stands where a straight one is needed.",
        "Word processors and chat programs replace quotes as you type. A string goes in straight double quotes, and \
         text inside an expression in straight single quotes.",
        "(root: Check(“true”))";
    DECIMAL_COMMA: Error "decimal-comma",
        "A number is written with a decimal comma.",
        "A comma separates values, so a fraction takes a point: `0.5`.",
        "(think_every: 0,5, root: Idle)";
    FOREIGN_OPERATOR: Error "foreign-operator",
        "An operator is spelt as in another language.",
        "Write `&&` for `and`, `||` for `or`, `!` for `not`, `!=` for `~=` and `<>`, and `==` to compare.",
        r#"(inputs: {"hp": "float"}, root: Check("hp > 0 and hp < 20"))"#;
    EXPRESSION_SYNTAX: Error "expression-syntax",
        "An expression, statement or declaration inside a string is not well formed.",
        "The message says what was expected at the place shown.",
        r#"(inputs: {"hp": "float"}, root: Check("(hp < 20"))"#;
    BAD_NUMBER: Error "bad-number",
        "A number is malformed, or outside what its field allows.",
        "Numbers have no units or suffixes, and must fit a 32-bit float. Counts, ranks and the `max_` fields are whole \
         numbers.",
        "(root: Wait(1e40))";
    UNKNOWN_FIELD: Error "unknown-field",
        "A field is not one that this part of the file has.",
        "Unknown fields are errors, so that a misspelt one is never silently ignored. Letter case matters.",
        "(root: Timeout(secnds: 2, run: Idle))";
    UNKNOWN_KIND: Error "unknown-kind",
        "A node, curve or other choice has a name that etho does not know.",
        "These names begin with a capital letter. To run an action or tree of your own, write `Do(\"name\")`.",
        "(root: Sequnce([Idle]))";
    MISSING_FIELD: Error "missing-field",
        "A field that has no default is left out.",
        "Add the field that the message names.",
        "(root: Timeout(run: Idle))";
    WRONG_SHAPE: Error "wrong-shape",
        "A value is not of the kind that its place needs.",
        "Lists go in square brackets even when they hold one item, and expressions and names go in double quotes.",
        "(root: Sequence(Idle))";
    REPEATED_KEY: Error "repeated-key",
        "A field or a key of a map is written twice.",
        "One of the two would be ignored. Remove it, or join the two values.",
        r#"(vars: {"ammo": "int", "ammo": "float"})"#;
    BAD_TYPE: Error "bad-type",
        "A type does not exist, or cannot be used in this place.",
        "The types are `bool`, `int`, `float`, `vec3`, `entity`, `text`, `moment`, `enum(a, b)` and the names in `enums`. \
         A param, input or var may also be a record or a `list(element, capacity)`, and an element of a list or a \
         parameter of a tree or def may be a record.",
        r#"(vars: {"hp": "flaot"})"#;
    BAD_RANGE: Error "bad-range",
        "A type's range is not a range of that type.",
        "Only ints and floats have ranges. The lower end comes first, and both ends are included.",
        r#"(vars: {"hp": "float(100..0)"})"#;
    FILE_TOO_LARGE: Error "file-too-large",
        "A file is larger than the compiler reads.",
        "A file may have 32 MiB and 4,000,000 values. Split it, and join the parts with `use`.",
        "";
    TOO_DEEP: Error "too-deep",
        "Nodes, states or brackets are nested too deeply.",
        "Nodes and states may be nested 250 deep after trees are expanded, and brackets 1,024 deep. Put children side \
         by side in one `Sequence` or `Selector` instead of one inside the next.",
        "";
    TOO_MANY_NODES: Error "too-many-nodes",
        "A behavior has too many nodes once its trees are expanded.",
        "Each use of a tree is a copy with its own state, so trees that each use the next one twice double at every \
         level. A behavior may have 250,000 nodes, states and transitions.",
        "";
    EXPRESSION_TOO_LARGE: Error "expression-too-large",
        "An expression is too deep, or a behavior's expressions are too large in all.",
        "An expression may be 256 levels deep and nest 4 loops over lists, counting the arguments of trees in the places \
         where they are used. Work out parts of it in vars first.",
        r#"(
    inputs: {"n": "list(int, 4)"},
    root: Check("any(a in n, any(b in n, any(c in n, any(d in n, any(e in n, e > 0)))))"),
)"#;
    TOO_MANY_ERRORS: Error "too-many-errors",
        "The compiler stopped looking at a file after 200 errors.",
        "Fix those that are shown and check again. Many errors often have one cause, such as a missing `use`.",
        "";
}
