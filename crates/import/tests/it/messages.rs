//! Nothing is dropped or changed without a message at its line.

use etho_compiler::MemorySources;
use etho_import::{Options, import};

use crate::{imported, messages, says, tree};

fn state(body: &str) -> etho_import::Translation {
    imported(format!("<scxml><datamodel><data id='x' expr='1'/></datamodel><state id='a'>\n{body}</state></scxml>"))
}

#[test]
fn what_scxml_has_and_etho_lacks_is_an_error() {
    for (body, words) in [
        ("<invoke src='b.scxml'/>", "`<invoke>`"),
        ("<onentry><foreach array='x' item='y'/></onentry>", "no loops"),
        ("<onentry><script>if (x) go()</script></onentry>", "no `if`"),
        ("<onentry><log expr='_event'/></onentry>", "nothing like `_event`"),
        ("<onentry><assign location='x' expr='3000000000'/></onentry>", "3000000000 does not fit"),
        ("<onentry><assign location='x' expr='1e-60'/></onentry>", "does not fit"),
        ("<onentry><assign location='x' expr='16777217 + 0.5'/></onentry>", "used as a float"),
        ("<onentry><script>x = 100000; var y = x * x</script></onentry>", "100000 * 100000"),
        ("<onentry><assign location='x' expr='010'/></onentry>", "octal"),
        ("<onentry><script>x = x > 1 && 2; var y = x === 0</script></onentry>", "now a boolean and now a number"),
        (
            "<onentry><raise event='e'/></onentry><transition event='e' cond='_event.data.n'/>",
            "must always have a value",
        ),
        ("<onentry><if cond='x'><script>open(); x = isOpen()</script></if></onentry>", "asked in the same step"),
        ("<transition cond=\"'10' > '9'\"/>", "which of two texts"),
        ("<onentry><send event='e' target='#_other'/></onentry>", "cannot send events to"),
        ("<onentry><send event='e' delay='soon'/></onentry>", "a delay is"),
        ("<onentry><assign location='y' expr='1'/></onentry>", "no `<data>` declares"),
        ("<onentry><assign location='x' expr='[1]'/></onentry>", "no arrays"),
        ("<onentry><assign location='x' expr='_event.data.n'/></onentry>", "only in a transition"),
        ("<onentry><play xmlns='urn:mine'/></onentry>", "not part of SCXML"),
        ("<transition cond='parseInt(x)'/>", "no function `parseInt`"),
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
fn another_data_model_is_refused_by_name() {
    let chart = imported("<scxml datamodel='jexl'><state id='a'><transition cond='n ge 3'/></state></scxml>");
    says(&chart, "main:1:8: error", "the data model is JEXL, and only ECMAScript is read");
    assert_eq!(chart.diagnostics().len(), 1);
}

#[test]
fn what_a_chart_needs_of_the_game_is_a_warning() {
    says(&state("<transition event='e' cond='y'/>"), "main:2:23: warning", "becomes an input");
    says(&state("<transition event='e' guard='x'/>"), "main:2:23: warning", "not an attribute");
    says(&state("<transition event='error.execution'/>"), "main:2:1: warning", "no `error` events");
    says(&state("<onentry><send event='e'/></onentry>"), "main:2:10: warning", "it is the command `e`");
    says(&state("<datamodel><data id='y'/></datamodel>"), "main:2:12: warning", "so the game must");
}

#[test]
fn faults_in_a_tree_are_errors_at_their_line() {
    says(&imported(tree("<IfThenElse><A _skipIf='s'/><B/></IfThenElse>")), "main:2:13: error", "throws");
    says(&imported(tree("<WhileDoElse><Action ID='A'/><B/></WhileDoElse>")), "main:2:14: error", "cannot pause");
    let unset = "<Sequence><Script code='n := 1'/><UnsetBlackboard key='n'/><Say what='{n}'/></Sequence>";
    says(&imported(tree(unset)), "main:2:34: error", "finds no entry");
    says(&imported(tree("<Inverter><A/><B/></Inverter>")), "main:2:1: error", "has 2 children, and takes 1");
    says(&imported(tree("<Repeat><A/></Repeat>")), "main:2:1: error", "needs the port `num_cycles`");
    says(&imported(tree("<Sleep msec='long'/>")), "main:2:8: error", "an int is needed");
    says(&imported(tree("<SubTree ID='Other'/>")), "main:2:1: error", "no tree has the ID `Other`");
    says(&imported(tree("<SubTree ID='Main'/>")), "main:2:1: error", "inside itself");
    says(&imported(tree("<Script code=\"a := 'x' .. 'y'\"/>")), "main:2:9: error", "cannot join texts");
}

#[test]
fn guesses_and_holes_in_a_tree_are_warnings() {
    says(&imported(tree("<Shuffle><A/><B/></Shuffle>")), "main:2:1: warning", "`Shuffle` is an unknown control");
    says(&imported(tree("<Go to='{place}'/>")), "main:2:1: warning", "which way `Go` passes `to`");
    let bare =
        "<root><BehaviorTree><Sequence>\n<Spell result='word'/><Say what='{word}'/></Sequence></BehaviorTree></root>";
    says(&imported(bare), "main:2:8: warning", "if it is an output");
    let remap = "<root><BehaviorTree>\n<SubTree ID='S' msg='hi'/></BehaviorTree><BehaviorTree ID='S'><A/></BehaviorTree></root>";
    says(&imported(remap), "main:2:1: warning", "taken for version 3");
    says(&imported(tree("<A _skipif='x'/>")), "main:2:4: warning", "not a pre- or post-condition");
    says(&imported(tree("<Sequence size='2'><A/></Sequence>")), "main:2:11: warning", "no port `size`");
    says(&imported(tree("<Go to='{door/front}'/>")), "main:2:5: warning", "called `door_front`");
    says(&imported(tree("<ScriptCondition code='colour == RED'/>")), "main:2:18: warning", "enum registered in C++");
    says(&imported(tree("<Sequence><Go to='1'/><Go/></Sequence>")), "main:2:23: warning", "calls `Go_without_to`");
    let mixed = "<Sequence><Script code='n := 4'/><Say what='hello'/><Say what='{n}'/></Sequence>";
    says(&imported(tree(mixed)), "main:2:53: warning", "calls `Say_int`");
    let sources = MemorySources::new().with("main", tree("<!-- why --><A/>"));
    says(&import(&sources, "main", &Options::new().json(true)), "main:2:13: warning", "JSON has no comments");
}

#[test]
fn goap_solver_files_are_held_to_their_shape() {
    let actions = |action: &str| imported(format!("[\n{action}]"));
    says(&actions(r#"{"name": "a", "cost": 2, "effects": {}}"#), "main:2:23: warning", "`cost` means nothing");
    says(
        &actions(r#"{"name": "a", "preconditions": {"x": 1}, "effects": {"x": 0.1}}"#),
        "main:2:38: error",
        "other side",
    );
    says(&actions(r#"{"name": "a", "effects": {"x": "1"}}"#), "main:2:32: error", "or a number");
    says(&actions(r#"{"effects": {}}"#), "main:2:1: error", "needs `name`");
    says(&actions(r#"{"name": "a", "preconditions": {"x": 1}, "effects": {"x": true}}"#), "main:2:59: error", "both");
    assert_eq!(actions(r#"{"name": "a", "preconditions": {"x": true, "y": 1}, "effects": {}}"#).diagnostics(), []);
}

#[test]
fn scripts_whose_order_at_a_halt_matters_are_refused() {
    let both = |control: &str, first: &str, second: &str| {
        imported(tree(&format!("<{control}><A _onHalted='{first}'/>\n<B _onHalted='{second}'/></{control}>")))
    };
    says(&both("Parallel", "x := 1", "x := 2"), "main:2:14: error", "opposite order");
    let reads = both("PipelineSequence", "y := x + 1", "x := 2");
    assert!(reads.output().is_none() && messages(&reads).concat().contains("this sets `x`"));
    for harmless in
        [both("Parallel", "x := 1", "y := 2"), both("Parallel", "n += 1", "n+=1"), both("Sequence", "x := 1", "x := 2")]
    {
        assert_eq!(messages(&harmless), [""; 0]);
    }
}

#[test]
fn a_product_that_overflows_only_after_some_steps_is_refused() {
    let chart = |step: &str| {
        imported(format!(
            "<scxml><datamodel><data id='x' expr='1'/></datamodel><state id='a'><transition event='e'>\n\
             <assign location='x' expr='{step}'/></transition></state></scxml>"
        ))
    };
    says(&chart("x * 16807 % 2147483647"), "main:2:22: error", "2147483646 * 16807");
    assert_eq!(messages(&chart("(x * 75 + 74) % 65537")), [""; 0]);
}
