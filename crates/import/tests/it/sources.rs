//! The sources that an import writes, as the manual shows them.

use crate::{imported, output};

const MANUAL: &str = include_str!("../../../../docs/import.md");

/// Each block of XML or JSON in the manual is followed by its import.
#[test]
fn the_manuals_examples_are_what_an_import_writes() {
    let blocks: Vec<_> = MANUAL.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let pairs: Vec<_> = blocks.windows(2).filter(|pair| ["xml", "json data"].contains(&pair[0].0)).collect();
    assert_eq!(pairs.len(), 3);
    for pair in pairs {
        let translation = imported(pair[0].1);
        assert_eq!(output(&translation), pair[1].1);
        assert_eq!(translation.diagnostics(), []);
    }
}

#[test]
fn comments_are_kept_and_layout_is_not() {
    let translation = imported(
        r#"<!--one--><scxml xmlns:qt="http://www.qt.io/2015/02/scxml-ext" qt:editorversion="4.14.0">
          <qt:editorinfo initialGeometry="1;2"/>
          <!--two--><datamodel>
            <!--three--><data id="x" expr="1"/></datamodel>
          <state id="a"><!-- node-size-and-position x=1 -->
            <!--four--><onentry>
              <!--five--><assign location="x" expr="2"/> <!--six-->
            </onentry>
            <onexit><!--seven--></onexit>
            <transition event="e" target="a"><qt:editorinfo endTargetFactors="3;4"/><!--eight--></transition>
          </state></scxml><!--nine
          "ten"-->"#,
    );
    let source = output(&translation);
    for comment in ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "\"ten\""] {
        assert!(source.contains(&format!("// {comment}\n")), "{comment} is not in {source}");
    }
    assert!(!source.contains("node-size") && translation.diagnostics().is_empty());
}

#[test]
fn a_tree_that_is_not_used_and_a_model_alone_are_kept() {
    let trees = r#"<root main_tree_to_execute="A"><BehaviorTree ID="A"><Go/></BehaviorTree>
        <BehaviorTree ID="Spare"><Stop/></BehaviorTree></root>"#;
    assert!(output(&imported(trees)).contains(r#""Spare": Do("Stop")"#));
    let model = r#"<root><TreeNodesModel><Condition ID="Near"><input_port name="to" type="Pose"/></Condition>
        </TreeNodesModel></root>"#;
    assert!(output(&imported(model)).contains("Near(to: entity) -> bool"));
}

#[test]
fn a_tree_that_is_not_used_does_not_cost_the_file() {
    let trees = r#"<root main_tree_to_execute="A"><BehaviorTree ID="A"><Go/></BehaviorTree>
<BehaviorTree ID="Spare"><AskFirst><Stop/></AskFirst></BehaviorTree><BehaviorTree ID="Bad"><Sleep msec="x"/></BehaviorTree></root>"#;
    let translation = imported(trees);
    crate::says(&translation, "main:2:1: warning", "the tree `Spare` is left out");
    assert!(!output(&translation).contains("todo") && !output(&translation).contains("Stop"));
}
