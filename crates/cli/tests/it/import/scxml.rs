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

/// A state that logs every event of these names that it gets.
fn listener(entry: &str, events: &str) -> String {
    let log = |event| format!(r#"<transition event="{event}"><log expr="'{event}'"/></transition>"#);
    format!(r#"<state id="a"><onentry>{entry}</onentry>{}</state>"#, events.split(' ').map(log).collect::<String>())
}

fn logs(words: &str) -> String {
    format!("expect: {:?}", words.split_whitespace().map(|word| format!("log('{word}')")).collect::<Vec<_>>())
}

#[test]
fn a_timer_can_be_cancelled_by_one_that_falls_due_in_the_same_think() {
    let body = r#"<state id="a">
        <onentry><send id="t" event="late" delay="1010ms"/><send event="step" delay="1s"/></onentry>
        <transition event="step"><raise event="one"/></transition><transition event="one"><raise event="two"/></transition>
        <transition event="two" target="b"><cancel sendid="t"/></transition><transition event="*" target="wrong"/></state>
      <state id="b"><transition event="*" target="wrong"/></state><state id="wrong"/>"#;
    chart(body, r#"(at: 0), (at: 0.995), (at: 1.012, states: ["b"]), (at: 2, states: ["b"])"#);
}

#[test]
fn timers_of_one_think_come_by_deadline_and_then_in_the_order_of_sending() {
    let body = listener(r#"<send event="long" delay="1s"/>"#, "long short tied").replace(
        "</state>",
        r#"<transition event="go"><send event="tied" delay="400ms"/><send event="short" delay="500ms"/></transition></state>"#,
    );
    chart(&body, &format!(r#"(at: 0), (at: 0.6, send: ["go"]), (at: 2, {})"#, logs("long tied short")));
}

#[test]
fn a_timer_waits_for_the_sends_that_came_before_it() {
    let body = listener(r#"<send event="timed" delay="1ms"/><send event="one"/><send event="two"/>"#, "one two timed");
    chart(&body, &format!("({}), ({})", logs(""), logs("one two timed")));
}

#[test]
fn a_send_that_is_done_again_delivers_each_event() {
    let body = r#"<state id="a">
        <transition event="arm"><send id="f" event="boom" delay="1s"><param name="n" expr="_event.data.n"/></send></transition>
        <transition event="cut"><cancel sendid="f"/></transition>
        <transition event="boom"><log expr="_event.data.n"/></transition></state>"#;
    let steps = format!(
        r#"(send: ["arm(1)"]), (at: 0.5, send: ["arm(2)", "arm(3)"]), (at: 1, send: ["arm(4)"], expect: ["log_int(1)"]),
        (at: 2, expect: ["log_int(2)", "log_int(3)", "log_int(4)"]),
        (send: {:?}, expect: ["timers_full('boom')"]), (send: ["cut"]), (at: 9, expect: [])"#,
        ["arm(0)"; 65]
    );
    chart(body, &steps);
}

#[test]
fn events_in_an_if_keep_their_place_among_the_others() {
    let entry = r#"<if cond="In('a')"><raise event="one"/><send event="four"/><else/><raise event="never"/></if>
        </onentry><onentry><raise event="two"/><send event="five"/><raise event="three"/>"#;
    let body = listener(entry, "one two three four five never");
    assert_eq!(chart(&body, &format!("({}), ({})", logs("one two three"), logs("four five"))), "");
}

#[test]
fn commands_in_an_if_keep_their_place_even_as_the_chart_ends() {
    let body = r#"<datamodel><data id="n" expr="0"/></datamodel>
      <state id="a"><onexit><if cond="n == 0"><assign location=" n" expr="1"/><log expr="'one'"/><else/><log expr="'no'"/></if></onexit>
        <transition event="go" target="b"><log expr="'two'"/></transition></state>
      <state id="b"><onentry><log expr="'three'"/></onentry><transition target="end"/></state>
      <final id="end"><onentry><if cond="n"><log expr="'four'"/></if></onentry><onexit><log expr="'five'"/></onexit></final>"#;
    assert_eq!(chart(body, &format!(r#"(send: ["go"], {}, result: Success)"#, logs("one two three four five"))), "");
}

#[test]
fn what_only_a_host_would_hear_is_a_command_and_its_functions_are_calls() {
    let body = r#"<state id="shut"><transition event="push" cond="hasKey() && weight(1) > 2.5" target="open"/></state>
      <state id="open"><onentry><script>creak(2);</script><send event="lampOn"/><send event="lampOff" delay="1s"/></onentry></state>"#;
    let steps = r#"(send: ["push"], states: ["shut"]),
        (at: 1, answer: {"hasKey": "true", "weight": "value * 3"}, send: ["push"], expect: ["creak(2)", "lampOn"]),
        (at: 2, expect: ["lampOff"])"#;
    chart(body, steps);
}

/// Each value is what Node.js gives.
#[test]
fn operators_give_what_they_give_in_ecmascript() {
    for (expr, value) in [
        ("seven > 5 && 10 || 20", "10"),
        ("seven < 5 && 10 || 20", "20"),
        ("seven > 5 && zero || 20", "20"),
        ("seven > 5 && 'a' || 'b'", "'a'"),
        ("zero || seven && 3", "3"),
        ("-seven % 3", "-1"),
        ("seven % -3", "1"),
        ("seven % zero == 0", "false"),
        ("seven / zero > 1e30", "true"),
        ("!(zero / zero)", "true"),
        ("seven === '7'", "false"),
        ("zero !== false", "true"),
        ("unset == 0 || unset < 1 || unset + 1 > 0", "false"),
        ("unset == null && unset !== null && unset === undefined", "true"),
        ("empty != 0 && empty >= 0 && empty === null && zero != null", "true"),
        ("unset || empty || 4", "4"),
    ] {
        let body = format!(
            r#"<datamodel><data id="seven" expr="7"/><data id="zero" expr="0"/><data id="unset"/><data id="empty" expr="null"/></datamodel>
            <script>var result = {}</script>
            <state id="a"><transition event="e"><assign location="unset" expr="1"/><assign location="empty" expr="1"/></transition></state>"#,
            expr.replace('<', "&lt;")
        );
        assert_eq!(chart(&body, &format!(r#"(check: "result == {value}")"#)), "", "{expr}");
    }
}

#[test]
fn late_data_gets_its_value_as_its_state_is_first_entered() {
    let file = r#"<scxml binding="late"><datamodel><data id="n" expr="1"/></datamodel>
      <state id="a"><transition event="go" target="b"><assign location="n" expr="n + 1"/></transition></state>
      <state id="b"><datamodel><data id="first" expr="n"/></datamodel><transition event="go" target="a"/></state></scxml>"#;
    assert_eq!(passes(file, r#"(send: ["go", "go", "go"], check: "n == 3 && first == 2")"#), "");
}

#[test]
fn timers_that_are_not_cancelled_outlive_their_states() {
    let light = |name, next| {
        format!(
            r#"<state id="{name}"><onentry><send event="tick" delay="10s"/></onentry>
            <transition event="tick" target="{next}"><log expr="'{next}'"/></transition></state>"#
        )
    };
    // The game's `tick`s take it round while the first timer waits, so that three come later.
    let steps = format!(
        r#"(at: 0), (at: 1, send: ["tick", "tick"], {}), (at: 10, {}), (at: 11, {})"#,
        logs("go stop"),
        logs("go"),
        logs("stop go")
    );
    chart(&(light("stop", "go") + &light("go", "stop")), &steps);
}

#[test]
fn waiting_events_keep_their_own_delays_and_conditions() {
    let body = r#"<state id="a"><transition event="arm"><if cond="_event.data.s &gt; 0">
          <send id="f" event="boom" delayexpr="_event.data.s + 's'"><param name="n" expr="_event.data.s * 2"/></send>
          <elseif cond="_event.data.s &lt; 0"/><cancel sendid="f"/></if></transition>
        <transition event="boom"><log expr="_event.data.n"/></transition></state>"#;
    let steps = r#"(at: 0, send: ["arm(3)", "arm(0)", "arm(1)", "arm(2)", "arm(9)"]), (at: 0.9, expect: []),
        (at: 3, expect: ["log_float(2)", "log_float(4)", "log_float(6)"]), (send: ["arm(-1)"]), (at: 10, expect: [])"#;
    chart(body, steps);
}

#[test]
fn the_game_can_tell_an_argument_without_a_value_from_zero() {
    let body = r#"<datamodel><data id="n"/></datamodel><state id="a">
        <transition event="say"><script>show(n)</script></transition>
        <transition event="zero"><assign location="n" expr="0"/><script>show(1)</script></transition></state>"#;
    let steps = r#"(send: ["say", "zero", "say"], expect: ["show(0, false)", "show(1, true)", "show(0, true)"])"#;
    assert!(chart(body, steps).contains("`value_is_set` is false"));
}
