//! What imported charts do.

use super::passes;

#[track_caller]
fn chart(body: &str, steps: &str) -> String {
    passes(&format!(r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">{body}</scxml>"#), steps)
}

#[test]
fn regions_history_and_finals_carry_over() {
    let body = r#"
      <parallel id="work">
        <state id="left"><initial><transition target="l2"/></initial>
          <history id="was" type="deep"><transition target="l1"/></history>
          <state id="l1"><transition event="go" cond="In('r_end')" target="l_end"/></state>
          <state id="l2"><transition event="go.*" target="l1"/></state><final id="l_end"/></state>
        <state id="right"><state id="r1"><transition event="key-press" target="r_end"/></state><final id="r_end"/></state>
        <transition event="pause" target="paused"/><transition event="done.state.work" target="end"/>
      </parallel>
      <state id="paused"><transition event="resume" target="was"/></state>
      <final id="end"/>"#;
    let steps = r#"(states: ["l2", "r1"]), (send: ["go", "pause"], states: ["paused"]),
        (send: ["resume", "go"], states: ["l1", "r1"]), (send: ["key-press", "go"], result: Success),
        (states: [], result: Success)"#;
    assert_eq!(chart(body, steps), "");
}

#[test]
fn a_done_event_that_no_state_gives_is_an_ordinary_event() {
    let body = r#"<state id="a"><transition event="done.state.a" target="b"/></state>
      <state id="b"><final id="f"/><transition event="done.state" target="c"/></state><state id="c"/>"#;
    chart(body, r#"(states: ["a"]), (send: ["done.state.a"], states: ["c"])"#);
}

#[test]
fn a_delayed_send_outlives_its_state_and_can_be_cancelled() {
    let body = r#"
      <state id="a"><transition event="arm" target="b"><cancel sendid="fuse"/><send id="fuse" event="boom" delay="1500ms"/></transition>
        <transition event="boom" target="gone"/></state>
      <state id="b"><transition target="a"/></state>
      <state id="gone"/>
      <transition event="cut"><cancel sendid="fuse"/></transition>"#;
    let steps = r#"(send: ["arm"]), (at: 1, send: ["cut"]), (at: 2, send: ["arm"], states: ["a"]),
        (at: 3.4, states: ["a"]), (at: 3.5, states: ["gone"])"#;
    assert_eq!(chart(body, steps), "");
}

#[test]
fn a_send_comes_after_raised_events_and_carries_its_values() {
    let body = r#"
      <datamodel><data id="hp" expr="10"/><data id="wait" expr="hp * 20"/></datamodel>
      <state id="a">
        <onentry><send event="hit"><param name="damage" expr="2.5"/></send><raise event="first"/></onentry>
        <transition event="first" target="b"/></state>
      <state id="b"><transition event="hit" cond="_event.data.damage > 1" target="c">
        <assign location="hp" expr="hp - _event.data.damage"/>
        <send event="later" delayexpr="wait + 'ms'" namelist="hp"/><assign location="hp" expr="0"/></transition></state>
      <state id="c"><transition event="later"><assign location="hp" expr="_event.data.hp"/></transition></state>"#;
    let steps =
        r#"(states: ["b"]), (at: 1, states: ["c"]), (at: 1.1, check: "hp == 0"), (at: 1.2, check: "hp == 7.5")"#;
    chart(body, steps);
}

#[test]
fn an_if_takes_one_branch_even_when_it_changes_its_own_condition() {
    let body = r#"
      <datamodel><data id="n" expr="0"/><data id="word" expr="''"/></datamodel>
      <state id="a"><transition event="step">
        <if cond="n === 0"><assign location="n" expr="1"/><assign location="word" expr="'first'"/>
        <elseif cond="n &lt; 2"/><assign location="n" expr="2"/>
          <if cond="word == 'first'"><log expr="'n is ' + n"/><raise event="one"/></if><raise event="two"/>
        <else/><assign location="word" expr="'never'"/></if>
        </transition><transition event="one" target="b"/></state>
      <state id="b"><transition event="two" target="c"/></state><state id="c"/>"#;
    let steps = r#"(send: ["step"], check: "n == 1 && word == 'first'", expect: [], states: ["a"]),
        (send: ["step"], check: "word == 'first'", expect: ["log_text_int('n is ', 2)"], states: ["c"])"#;
    chart(body, steps);
}

#[test]
fn expressions_convert_as_in_ecmascript() {
    let body = r#"
      <datamodel><data id="half" expr="1"/><data id="up" expr="0"/><data id="name">Ann</data><data id="pick" expr="0"/></datamodel>
      <script>var count = 2; count++</script>
      <state id="a"><onentry>
        <assign location="half" expr="half / 2"/><assign location="up" expr="Math.round(-2.5) + Math.max(1, 2, count)"/>
        <assign location="pick" expr="pick || 9"/><log label="hi" expr='"it&apos;s"'/></onentry>
        <transition cond="name &amp;&amp; !(count !== 3) &amp;&amp; half" target="b"/></state>
      <state id="b"/>"#;
    let steps =
        r#"(states: ["b"], check: "half == 0.5 && up == 1 && pick == 9", expect: ["log_text_text('hi', 'it\\'s')"])"#;
    assert_eq!(chart(body, steps), "");
}
