//! Nothing is dropped or changed without a message at its line.

use etho_compiler::MemorySources;
use etho_import::{Options, import};

use crate::{imported, says, tree};

fn state(body: &str) -> etho_import::Translation {
    imported(format!("<scxml><datamodel><data id='x' expr='1'/></datamodel><state id='a'>\n{body}</state></scxml>"))
}

#[test]
fn what_scxml_has_and_etho_lacks_is_an_error() {
    for (body, words) in [
        ("<invoke src='b.scxml'/>", "`<invoke>`"),
        ("<onentry><foreach array='x' item='y'/></onentry>", "no loops"),
        ("<onentry><script>alert(1)</script></onentry>", "only assignments"),
        ("<onentry><send event='e' target='#_other'/></onentry>", "cannot send events to"),
        ("<onentry><send event='e' delay='soon'/></onentry>", "a delay is"),
        ("<onentry><assign location='y' expr='1'/></onentry>", "no `<data>` declares"),
        ("<onentry><assign location='x' expr='[1]'/></onentry>", "no arrays"),
        ("<onentry><assign location='x' expr='_event.data.n'/></onentry>", "only in a transition"),
        ("<onentry><play xmlns='urn:mine'/></onentry>", "not part of SCXML"),
        ("<transition cond='isReady()'/>", "no function `isReady`"),
        ("<transition cond=\"In('b')\"/>", "`In` needs"),
        ("<transition event='e' target='b'/>", "no state named `b`"),
        ("<transition event='e' cond=\"_event.name == 'e.now'\"/>", "a transition for each event"),
        ("<stat id='b'/>", "no meaning inside"),
    ] {
        let translation = state(body);
        assert!(translation.output().is_none(), "{body}");
        let error = &translation.diagnostics()[0];
        assert!(error.location().line() == 2 && error.message().contains(words), "{body}: {error}");
    }
}

#[test]
fn what_means_something_else_in_a_chart_is_a_warning() {
    says(&state("<transition event='e' cond='x % 2'/>"), "main:2:23: warning", "sign of the divisor");
    says(&state("<transition event='e' cond='y'/>"), "main:2:23: warning", "becomes an input");
    says(&state("<transition event='e' guard='x'/>"), "main:2:23: warning", "not an attribute");
    says(&state("<transition event='error.execution'/>"), "main:2:1: warning", "no `error` events");
    says(&state("<onentry><send event='e' delay='1s'/></onentry>"), "main:2:10: warning", "one timer");
    says(&state("<onentry><log expr='_event'/></onentry>"), "main:2:15: warning", "logs the expression itself");
    says(&state("<datamodel><data id='y'/></datamodel>"), "main:2:12: warning", "no `undefined`");
}

#[test]
fn faults_in_a_tree_are_errors_at_their_line() {
    says(&imported(tree("<Shuffle><A/><B/></Shuffle>")), "main:2:1: error", "`Shuffle` is an unknown control");
    says(
        &imported(tree("<Decorator ID='Twice'><A/></Decorator>")),
        "main:2:1: error",
        "`Twice` is an unknown decorator",
    );
    says(&imported(tree("<Inverter><A/><B/></Inverter>")), "main:2:1: error", "has 2 children, and takes 1");
    says(&imported(tree("<Repeat><A/></Repeat>")), "main:2:1: error", "needs the port `num_cycles`");
    says(&imported(tree("<Sleep msec='long'/>")), "main:2:8: error", "an int is needed");
    says(&imported(tree("<SubTree ID='Other'/>")), "main:2:1: error", "no tree has the ID `Other`");
    says(&imported(tree("<SubTree ID='Main'/>")), "main:2:1: error", "inside itself");
    says(&imported(tree("<Script code=\"a := 'x' .. 'y'\"/>")), "main:2:9: error", "cannot join texts");
}

#[test]
fn what_means_something_else_in_a_tree_is_a_warning() {
    says(&imported(tree("<A _skipif='x'/>")), "main:2:4: warning", "not a pre- or post-condition");
    says(&imported(tree("<Sequence size='2'><A/></Sequence>")), "main:2:11: warning", "no port `size`");
    says(&imported(tree("<Go to='{door/front}'/>")), "main:2:5: warning", "called `door_front`");
    says(&imported(tree("<ScriptCondition code='colour == RED'/>")), "main:2:18: warning", "enum registered in C++");
    says(&imported(tree("<Sequence><Go to='1'/><Go/></Sequence>")), "main:2:23: warning", "have no default: `to`");
    let mixed = "<Sequence><Script code='n := 4'/><Say what='hello'/><Say what='{n}'/></Sequence>";
    says(&imported(tree(mixed)), "main:2:58: warning", "calls `Say_int`");
    let sources = MemorySources::new().with("main", tree("<!-- why --><A/>"));
    says(&import(&sources, "main", &Options::new().json(true)), "main:2:13: warning", "JSON has no comments");
}

#[test]
fn goap_solver_files_are_held_to_their_shape() {
    let actions = |action: &str| imported(format!("[\n{action}]"));
    says(&actions(r#"{"name": "a", "preconditions": {"x": false}, "effects": {}}"#), "main:2:38: warning", "absent");
    says(&actions(r#"{"name": "a", "cost": 2, "effects": {}}"#), "main:2:23: warning", "`cost` means nothing");
    says(&actions(r#"{"name": "a", "effects": {"x": 0.1}}"#), "main:2:32: warning", "32-bit float");
    says(&actions(r#"{"name": "a", "effects": {"x": "1"}}"#), "main:2:32: error", "or a number");
    says(&actions(r#"{"effects": {}}"#), "main:2:1: error", "needs `name`");
    says(&actions(r#"{"name": "a", "preconditions": {"x": 1}, "effects": {"x": true}}"#), "main:2:59: error", "both");
    assert_eq!(actions(r#"{"name": "a", "preconditions": {"x": true, "y": 1}, "effects": {}}"#).diagnostics(), []);
}
