//! A test's expressions are evaluated outside the pack, so each is held to what the executor makes of the same text.

use crate::passes;

const KEYS: &str = r#"records: ["foe(who: entity, hp: float(1..9))"], inputs: {
    "i": "int = -7", "big": "int = 2147483647", "x": "float = 2.5", "zero": "float", "v": "vec3", "w": "vec3",
    "never": "moment", "foes": "list(foe, 4)", "nobody": "list(foe, 4)", "ns": "list(int, 4)", "name": "text = 'ann'",
}"#;
const SET: &str =
    r#""v = vec3(0.1, -2, 3)", "w = vec3(4, 0.7, 1)", "foes = [foe(#2, 3), foe(#3, 8), foe(#4, 8)]", "ns = [3, -1]""#;

fn agree(ty: &str, expressions: &[&str]) {
    for expression in expressions {
        let behavior = format!(r#"({KEYS}, vars: {{"out": "{ty}"}}, root: Do("out = {expression}"))"#);
        passes(&behavior, &format!(r#"steps: [(at: 3, set: [{SET}], check: "out == ({expression})")]"#));
    }
}

#[test]
fn ints() {
    agree(
        "int",
        &["i % 3", "7 % i", "i % 0", "big + 1", "-big - 9", "big * i", "abs(i)", "clamp(i, -2, 2)", "max(i, 1)"],
    );
    agree("int", &["round(x)", "round(-x)", "floor(-x)", "ceil(x)", "round(sqrt(-x))", "len(foes)", "ns[1]", "ns[i]"]);
    agree("int", &["count(f in foes, f.hp > 3)", "sum(n in ns, n * len(ns))", "sum(a in ns, count(b in ns, b < a))"]);
}

#[test]
fn floats_and_vectors() {
    agree("float", &["i / 2", "x / zero", "i % x", "lerp(x, i, 0.3)", "min(sqrt(-x), x)", "clamp(sqrt(-x), 1, 2)"]);
    agree("float", &["dot(v, w)", "length(v)", "distance(v, w)", "v.y", "since(never)", "since(now)", "foes[9].hp"]);
    agree(
        "vec3",
        &["normalize(v)", "normalize(v * zero)", "lerp(v, w, x)", "x * v - w / 3", "-v", "sum(n in ns, v * n)"],
    );
}

#[test]
fn conditions_and_elements() {
    agree("bool", &["never < now", "name == 'ann'", "name != 'bob'", "v == w", "sqrt(-x) >= 0", "i <= -7 && !(x > 3)"]);
    agree("bool", &["any(f in foes, f.who == #3)", "all(f in nobody, f.hp > 99)", "all(f in foes, f.hp > 3)"]);
    agree(
        "entity",
        &["best(f in foes, f.hp).who", "best(f in foes, sqrt(f.hp - 5)).who", "best(f in nobody, f.hp).who"],
    );
    agree("entity", &["i < 0 ? self : #0", "foes[1].who"]);
}

#[test]
fn filters_extremes_and_membership() {
    agree(
        "int",
        &["count(f in foes where f.hp > 3, f.who != #4)", "lowest(n in ns, n)", "highest(n in ns where n < 0, n)"],
    );
    agree("float", &["highest(f in foes, sqrt(f.hp - 5))", "lowest(f in nobody, f.hp + 1)", "lowest(f in foes, f.hp)"]);
    agree("float", &["sin(x)", "cos(big)", "atan2(x, i)", "exp(-x)", "pow(i, 3)", "pow(x, x)", "radians(i)"]);
    agree("moment", &["highest(n in ns, n > 0 ? now : never)", "lowest(n in ns, n > 0 ? now : never)"]);
    agree("bool", &["#3 in foes", "foes[0] in nobody", "x + 0.5 in ns", "x in ns", "i + 6 in ns == true"]);
}
