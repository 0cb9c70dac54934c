//! What people write from habit, because another language or library has it, gets advice that holds.

use crate::render::report;

/// The one diagnostic of a root, with its help.
fn advice(root: &str) -> String {
    let keys = r#"inputs: {"a": "bool", "b": "bool", "flag": "int", "who": "entity"}, vars: {"m": "int"}"#;
    let report = report(&format!("({keys}, root: {root})"));
    let [found] = report.diagnostics() else { panic!("{root}: {:#?}", report.diagnostics()) };
    format!("{}; {}", found.message(), found.help().unwrap_or_default())
}

#[test]
fn operators_on_bits_are_not_taken_for_logic() {
    let statements = [
        "m = m | (1 << 3)",
        "m = m | 8",
        "m = m | flag",
        "m |= 8",
        "m &= ~flag",
        "m = m & 0xff",
        "m = 1 << 3",
        "m = m >> 1",
        "m = ~m",
        "m = (m & 4) != 0 ? 1 : 0",
        "m = a && (m & flag) > 0 ? 1 : 0",
        "m = m ^ flag",
    ];
    for statement in statements {
        let advice = advice(&format!(r#"Do("{statement}")"#));
        assert!(
            advice.contains("bits") && !["||", "&&", "`!"].iter().any(|it| advice.contains(it)),
            "{statement}: {advice}"
        );
    }
    for (condition, meant) in [
        ("a | b", "a || b"),
        ("m < 20 | a", "m < 20 || a"),
        ("a & 3 < m", "a && 3 < m"),
        ("flag == m | a", "flag == m || a"),
        ("~a", "!a"),
    ] {
        assert!(advice(&format!(r#"Check("{condition}")"#)).ends_with(&format!("write `{meant}`")), "{condition}");
    }
}

#[test]
fn other_habits_are_told_what_to_write() {
    let cases = [
        (r#"Switch(on: "m", cases: [Idle])"#, "put an `If` in the `else` of another"),
        ("Fallback([Idle])", "write `Selector`"),
        ("Loop(Idle)", "write `Repeat`"),
        (r#"Condition("a")"#, "write `Check`"),
        (r#"Do("m %= 4")"#, "`x = x % n`"),
        (r#"Do("m = m ** 2")"#, "no power operator"),
        (r#"Do("m = m ^ 2")"#, "no power operator"),
        (r#"Do("m = 0xff")"#, "in decimal digits"),
        (r#"Do("m = if a then 1 else 2")"#, "`condition ? a : b`"),
        (r#"Do("m = 1 if a else 2")"#, "`condition ? a : b`"),
        (r#"Check("(who ?? self) == self")"#, "`a != none ? a : b`"),
    ];
    for (root, expected) in cases {
        assert!(advice(root).contains(expected), "{root}: {}", advice(root));
    }
}
