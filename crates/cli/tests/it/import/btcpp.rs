//! Each of BehaviorTree.CPP's nodes, held to what its documentation says that it does on each tick.

use super::{passes, steps, tree};

#[test]
fn sequence_and_fallback_resume_at_the_running_child() {
    let ticks = "A succeeds => A B => Running
                 A fails    =>     => Running
                 B fails    =>     => Failure
                            => A   => Failure";
    assert_eq!(tree(r#"<Sequence><A/><Action ID="B"/></Sequence>"#, ticks), "");
    let ticks = "A fails => A B => Running
                 B fails =>     => Failure
                 A succeeds => A => Success";
    assert_eq!(tree("<Fallback><A/><B/></Fallback>", ticks), "");
}

#[test]
fn a_sequence_with_memory_does_not_repeat_what_succeeded() {
    let ticks = "A succeeds, B fails => A B => Failure
                 B runs              => B   => Running
                 go = false          => ~B  => Failure
                 go = true, B succeeds, C succeeds => B C => Success
                                     => A B C => Success";
    let body =
        r#"<ReactiveSequence><ScriptCondition code="go"/><SequenceStar><A/><B/><C/></SequenceStar></ReactiveSequence>"#;
    tree(body, &format!("go = true, {ticks}"));
}

#[test]
fn reactive_controls_check_their_conditions_on_every_tick() {
    let ticks = "Ok true => A => Running
                 Ok false => ~A => Failure";
    assert_eq!(tree(r#"<ReactiveSequence><Condition ID="Ok"/><A/></ReactiveSequence>"#, ticks), "");
    let ticks = "Ok false => A => Running
                 Ok true => ~A => Success";
    assert_eq!(tree(r#"<ReactiveFallback><Condition ID="Ok"/><A/></ReactiveFallback>"#, ticks), "");
}

#[test]
fn an_action_that_ends_at_once_leaves_the_running_child_of_a_reactive_control_alone() {
    let ticks = "A succeeds, B succeeds => A B C => Running
                                        => A B   => Running
                 B runs                 => A B ~C => Running
                 A runs                 => A ~B  => Running
                 A succeeds, B succeeds => B C   => Running
                 B fails                => A B ~C => Failure
                 B succeeds, C succeeds => A B C => Success";
    assert_eq!(tree("<ReactiveSequence><A/><B/><C/></ReactiveSequence>", ticks), "");
    let ticks = "A fails    => A B => Running
                            => A   => Running
                 A runs     => A ~B => Running
                 A fails    => B   => Running
                 A succeeds => A ~B => Success
                 A fails, B fails => A B => Failure";
    assert_eq!(tree("<ReactiveFallback><A/><B/></ReactiveFallback>", ticks), "");
}

#[test]
fn an_earlier_branch_starts_before_the_running_one_is_halted() {
    let body = r#"<ReactiveFallback><Sequence><Condition ID="Hurt"/><Flee/></Sequence><Patrol/></ReactiveFallback>"#;
    let ticks = "=> Patrol => Running\nHurt true, Flee fails => Flee => Running\nFlee runs => Flee ~Patrol => Running";
    assert_eq!(tree(body, ticks), "");
}

#[test]
fn parallel_follows_both_thresholds() {
    let with = |ports: &str| format!("<Parallel {ports}><A/><B/><C/></Parallel>");
    tree(&with(""), "A succeeds => A B C => Running\nB fails => ~C => Failure");
    tree(&with(r#"success_count="1""#), "=> A B C => Running\nB fails => ~C ~A => Failure");
    let ticks = "A fails => A B C => Running\nB succeeds => => Running\nC succeeds => => Success";
    tree(&with(r#"success_count="2" failure_count="2""#), ticks);
    let ticks = "A succeeds => A B C => Running
                 B succeeds => ~C => Success
                 B fails => A B => Failure";
    tree(&with(r#"success_count="-2" failure_count="1""#), ticks);
    tree(
        &with(r#"success_threshold="1" failure_threshold="2""#),
        "A fails => A B C => Running\nC fails => ~B => Failure",
    );
}

#[test]
fn parallel_all_waits_for_every_child() {
    let ticks = "A fails => A B => Running\nB succeeds => => Failure\nA succeeds => A B => Success";
    tree("<ParallelAll><A/><B/></ParallelAll>", ticks);
    tree(r#"<ParallelAll max_failures="2"><A/><B/></ParallelAll>"#, "A fails, B succeeds => A B => Success");
}

#[test]
fn if_then_else_chooses_once_and_while_do_else_on_every_tick() {
    let ticks =
        "=> Test => Running\nTest succeeds => A => Running\nTest fails, A fails => => Failure\n=> Test B => Running";
    tree("<IfThenElse><Test/><A/><B/></IfThenElse>", ticks);
    tree(r#"<IfThenElse><Condition ID="Ok"/><A/></IfThenElse>"#, "=> => Failure\nOk true => A => Running");
    let ticks = "Ok true => A => Running\nOk false => ~A B => Running\nOk true, A fails => ~B A => Failure";
    assert_eq!(tree(r#"<WhileDoElse><Condition ID="Ok"/><A/><B/></WhileDoElse>"#, ticks), "");
}

#[test]
fn a_switch_follows_its_variable() {
    let body = r#"<Switch2 variable="{mode}" case_1="1" case_2="dig"><A/><B/><C/></Switch2>"#;
    tree(body, "=> C => Running\nmode = 'dig' => ~C B => Running\nmode = '1', A fails => ~B A => Failure");
}

#[test]
fn try_catch_cleans_up_and_fails() {
    tree(
        "<TryCatch><A/><B/><C/></TryCatch>",
        "A succeeds, B fails, C succeeds => A B C => Failure\nB succeeds => A B => Success",
    );
}

#[test]
fn decorators_change_the_answer() {
    tree("<Inverter><A/></Inverter>", "=> A => Running\nA fails => => Success");
    tree("<ForceSuccess><A/></ForceSuccess>", "A fails => A => Success");
    tree("<ForceFailure><A/></ForceFailure>", "A succeeds => A => Failure");
    let ticks = "A succeeds => A => Running\n=> A => Running\nA fails => A => Failure";
    assert_eq!(tree("<KeepRunningUntilFailure><A/></KeepRunningUntilFailure>", ticks), "");
}

#[test]
fn loops_count_their_rounds() {
    assert_eq!(tree(r#"<Repeat num_cycles="2"><A/></Repeat>"#, "A succeeds => A => Running\n=> A => Success"), "");
    let retry = |attempts| format!(r#"<RetryUntilSuccessful num_attempts="{attempts}"><A/></RetryUntilSuccessful>"#);
    tree(&retry("2"), "A fails => A => Running\n=> A => Failure");
    tree(&retry("-1"), "A fails => A => Running\n=> A => Running\nA succeeds => A => Success");
    tree(&retry("{n}"), "n = 1, A fails => A => Failure\nn = -1 => A => Running");
    let body = r#"<LoopInt queue="4;7" value="{n}"><Script code="sum += n"/></LoopInt>"#;
    tree(body, "=> => Running, sum == 4\n=> => Running, sum == 11\n=> => Success, sum == 11");
}

#[test]
fn a_round_that_was_running_is_followed_at_once() {
    let body = r#"<RetryUntilSuccessful num_attempts="3"><Sequence><A/><B/></Sequence></RetryUntilSuccessful>"#;
    let ticks = "A succeeds => A B => Running\nB fails => A B => Running\n=> A B => Failure";
    assert_eq!(tree(body, ticks), "");
    let version_3 =
        r#"<root BTCPP_format="3"><BehaviorTree><Repeat num_cycles="3"><A/></Repeat></BehaviorTree></root>"#;
    assert_eq!(passes(version_3, &steps("A succeeds => A A A => Success")), "");
}

#[test]
fn the_rounds_of_a_loop_share_what_their_nodes_remember() {
    let body = r#"<Repeat num_cycles="2"><Sequence><RunOnce then_skip="false"><A/></RunOnce><B/></Sequence></Repeat>"#;
    tree(body, "A succeeds => A B => Running\nB succeeds => B => Success");
}

#[test]
fn a_sequence_star_of_version_3_restarts_after_a_halt_but_not_after_a_failure() {
    let file = r#"<root><BehaviorTree><ReactiveSequence><Condition ID="Ok"/><SequenceStar><A/><B/></SequenceStar>
        </ReactiveSequence></BehaviorTree></root>"#;
    let ticks = "Ok true, A succeeds, B fails => A B => Failure
                 B runs   => B   => Running
                 Ok false => ~B  => Failure
                 Ok true  => A B => Running";
    assert!(passes(file, &steps(ticks)).contains("taken for version 3"));
}

#[test]
fn an_async_sequence_lets_the_reactive_node_above_look_again() {
    let body = r#"<ReactiveSequence><ScriptCondition code="n < 2"/>
        <AsyncSequence><Script code="n += 1"/><Script code="n += 1"/><A/></AsyncSequence></ReactiveSequence>"#;
    assert_eq!(tree(body, "=> => Running, n == 2\n=> => Failure"), "");
}

#[test]
fn a_parallel_tries_a_skipped_child_again() {
    let with = |ports: &str| {
        format!(
            r#"<Fallback><{ports}><A _skipIf="s"/><B _skipIf="t"/></{}><C/></Fallback>"#,
            ports.split(' ').next().unwrap()
        )
    };
    tree(&with("Parallel"), "s = true => B => Running\ns = false => A => Running\nA fails => ~B C => Running");
    tree(&with("Parallel"), "s = true => B => Running\nB succeeds => => Success");
    tree(
        &with("Parallel success_count='2'"),
        "s = true, B succeeds => B => Running\ns = false, A succeeds => A => Success",
    );
    tree(&with("Parallel success_count='1'"), "s = true, t = true => C => Running");
    tree(&with("ParallelAll"), "s = true, B succeeds => B => Success\nt = true => C => Running");
}

#[test]
fn numbers_are_equal_within_a_tolerance() {
    let body = r#"<Sequence><Script code="x := 0.1; x += 0.6; y := 10.1; y += 0.2; z := 10000000.0"/>
        <ScriptCondition code="x == 0.7 && y == 10.3 && x != 0.700001 && z != 10000001"/>
        <Switch2 variable="{x}" case_1="0.6" case_2="0.7"><A/><B/><C/></Switch2></Sequence>"#;
    assert_eq!(tree(body, "=> B => Running"), "");
}

#[test]
fn a_text_counts_as_the_number_or_bool_that_it_spells() {
    let body = r#"<Sequence><Script code="n := '5.0'; yes := 'true'; no := 'false'; ms := '500'"/>
        <ScriptCondition code="n == 5 && n < 10 && yes == true && yes == 1 && '1' == true && n != '5'"/>
        <A _skipIf="no"/><Sleep msec="{ms}"/></Sequence>"#;
    tree(body, "A succeeds => A => Running\nat 0.4 => => Running\nat 0.5 => => Success");
}

#[test]
fn enums_differ_whatever_their_case_and_are_the_same_in_every_subtree() {
    let file = r#"<root BTCPP_format="4" main_tree_to_execute="Main">
      <BehaviorTree ID="Main"><Sequence><Script code="v := Red; w := idle"/><A _skipIf="v == Blue || w == busy"/>
        <SubTree ID="Paint" colour="{v}"/>
        <Switch2 variable="{v}" case_1="Blue" case_2="Red"><A/><C/><A/></Switch2></Sequence></BehaviorTree>
      <BehaviorTree ID="Paint"><B _failureIf="colour != Red"/></BehaviorTree></root>"#;
    assert!(passes(file, &steps("A succeeds, B succeeds => A B C => Running")).contains("if `Red` is an enum"));
}

#[test]
fn a_port_that_is_left_out_is_left_to_the_game() {
    let ticks = "Walk succeeds => Walk(1.5) Walk_without_speed => Running";
    assert!(tree(r#"<Sequence><Walk speed="1.5"/><Walk/></Sequence>"#, ticks).contains("calls `Walk_without_speed`"));
    let file = r#"<root BTCPP_format="4"><BehaviorTree><Walk to="3"/></BehaviorTree><TreeNodesModel><Action ID="Walk">
        <input_port name="speed" type="double"/><input_port name="to" type="int"/></Action></TreeNodesModel></root>"#;
    assert_eq!(passes(file, &steps("=> Walk(3) => Running")), "");
}

#[test]
fn a_port_without_a_type_does_not_join_the_types_of_its_entries() {
    let body = r#"<Sequence><Script code="label := 'deep'; limit := 2.5"/><Report what="{label}"/>
        <SetBlackboard output_key="depth" value="{limit}"/><Report what="{depth}"/></Sequence>"#;
    tree(body, "Report succeeds => Report('deep') Report_float(2.5) => Running");
}

#[test]
fn writing_the_same_value_is_an_update() {
    let body = r#"<Sequence><Script code="x := 0" _skipIf="quiet"/><WasEntryUpdated entry="x"/></Sequence>"#;
    assert_eq!(tree(body, "=> => Success\n=> => Success\nquiet = true => => Failure"), "");
}

#[test]
fn times_are_in_milliseconds() {
    tree(r#"<Timeout msec="250"><A/></Timeout>"#, "=> A => Running\nat 0.24 => => Running\nat 0.25 => ~A => Failure");
    tree(r#"<Timeout msec="0"><A/></Timeout>"#, "=> A => Running\nat 100 => => Running");
    tree(
        r#"<Delay delay_msec="{ms}"><A/></Delay>"#,
        "ms = 500 => => Running\nat 0.4 => => Running\nat 0.5 => A => Running",
    );
    tree(r#"<Sleep msec="2000"/>"#, "=> => Running\nat 2 => => Success");
}

#[test]
fn run_once_is_skipped_afterwards_or_repeats_its_answer() {
    tree("<Sequence><RunOnce><A/></RunOnce><B/></Sequence>", "A fails => A => Failure\n=> B => Running");
    tree("<Fallback><RunOnce><A/></RunOnce><B/></Fallback>", "A succeeds => A => Success\n=> B => Running");
    tree(r#"<RunOnce then_skip="false"><A/></RunOnce>"#, "A fails => A => Failure\nA succeeds => => Failure");
}

#[test]
fn a_precondition_is_checked_at_the_start() {
    let with = |status| format!(r#"<Precondition if="x > 1" else="{status}"><A/></Precondition>"#);
    tree(&with("FAILURE"), "=> => Failure\nx = 2 => A => Running\nx = 0 => => Running");
    tree(&with("SUCCESS"), "=> => Success");
    tree(&with("RUNNING"), "=> => Running\nx = 2 => A => Running");
    tree(
        r#"<A _failureIf="x == 1" _successIf="x >= 1"/>"#,
        "x = 1 => => Failure\nx = 2 => => Success\nx = 0 => A => Running",
    );
}

#[test]
fn a_skipped_child_is_passed_over_by_any_parent() {
    tree(r#"<Sequence><A _skipIf="s"/><B/></Sequence>"#, "s = true => B => Running");
    tree(r#"<Fallback><A _skipIf="s"/><B/></Fallback>"#, "s = true => B => Running");
    tree(r#"<Sequence><Inverter><A _skipIf="s"/></Inverter><B/></Sequence>"#, "s = true => B => Running");
    let body = r#"<Fallback><ForceSuccess><A _skipIf="s"/></ForceSuccess><B/></Fallback>"#;
    tree(body, "A fails => A => Success\ns = true => B => Running");
    let body = r#"<Fallback><Sequence><A _skipIf="s"/><B _skipIf="t"/></Sequence><C/></Fallback>"#;
    tree(body, "s = true, B succeeds => B => Success\nt = true => C => Running");
    tree(r#"<Sequence><A _while="w"/><B/></Sequence>"#, "w = true => A => Running\nw = false => ~A B => Running");
    tree(r#"<Fallback><A _while="w"/><B/></Fallback>"#, "w = true => A => Running\nw = false => ~A B => Running");
}

#[test]
fn post_conditions_run_on_their_own_outcome() {
    let body = r#"<A _while="!stop" _onSuccess="s += 1" _onFailure="f += 1" _post="p += 1" _onHalted="h += 1"/>"#;
    let ticks = "A succeeds  => A  => Success, s == 1 && f == 0 && p == 1 && h == 0
                 A fails     => A  => Failure, s == 1 && f == 1 && p == 2 && h == 0
                 A runs      => A  => Running, p == 2
                 stop = true => ~A => Success, s == 1 && f == 1 && p == 2 && h == 1";
    tree(body, ticks);
}

#[test]
fn scripts_compute_as_they_do_there() {
    let body = r#"<Sequence>
        <Script code="a := 0x10; b := a / 32; b *= 3; name := 'Bo'; a -= 1 + 2; inside := 1 < b < a; n := inside + 1"/>
        <SetBlackboard output_key="copy" value="{name}"/><SetBlackboard output_key="{k}" value="7"/>
        <ScriptCondition code="a && name == 'Bo' && k < 8"/></Sequence>"#;
    tree(body, "=> => Success, a == 13 && b == 1.5 && inside && n == 2 && copy == 'Bo' && k == 7");
    assert!(tree(r#"<ScriptCondition code="true || false && false"/>"#, "=> => Success").contains("since version 4.9"));
}

#[test]
fn updates_of_an_entry_are_noticed() {
    let body =
        r#"<Sequence><ScriptCondition code="x >= 0"/><WaitValueUpdate entry="x"><A/></WaitValueUpdate></Sequence>"#;
    tree(body, "A succeeds => => Running\nx = 1 => A => Success\n=> => Running");
    let body =
        r#"<Sequence><ScriptCondition code="x >= 0"/><SkipUnlessUpdated entry="x"><A/></SkipUnlessUpdated></Sequence>"#;
    tree(body, "A fails => => Success\nx = 1 => A => Failure\n=> => Success");
}

#[test]
fn each_use_of_a_subtree_has_its_own_blackboard() {
    let file = r#"<root BTCPP_format="4" main_tree_to_execute="Main">
      <BehaviorTree ID="Main"><Sequence>
        <SubTree ID="Count" step="2" total="{first}"/><SubTree ID="Count" step="5" total="{second}"/>
        <SubTree ID="Shared" _autoremap="true"/><Say text="{word}"/>
      </Sequence></BehaviorTree>
      <BehaviorTree ID="Count"><Script code="own += step; total := own; @calls += 1"/></BehaviorTree>
      <BehaviorTree ID="Shared"><Script code="word := first > 2 ? 'many' : 'few'"/></BehaviorTree>
    </root>"#;
    let ticks = "Say succeeds => Say('few') => Success, first == 2 && second == 5 && calls == 2
                              => Say('many') => Success, first == 4 && second == 10";
    passes(file, &steps(ticks));
}

#[test]
fn version_3_remaps_without_braces() {
    let file = r#"<root main_tree_to_execute="Main">
      <BehaviorTree ID="Main"><Sequence>
        <SetBlackboard output_key="place" value="door"/>
        <SubTree ID="Go" target="place"/><SubTreePlus ID="Go" target="place"/>
        <BlackboardCheckString value_A="{place}" value_B="door" return_on_mismatch="FAILURE"><Open/></BlackboardCheckString>
      </Sequence></BehaviorTree>
      <BehaviorTree ID="Go"><Move to="{target}"/></BehaviorTree>
    </root>"#;
    let ticks = "Move succeeds => Move('door') Move('place') Open => Running\nplace = 'hall' => ~Open => Failure";
    passes(file, &steps(ticks));
}

#[test]
fn a_model_gives_types_defaults_and_outputs() {
    let file = r#"<root BTCPP_format="4">
      <BehaviorTree ID="Main"><ReactiveSequence><Near range="3"/><Move found="{spot}"/></ReactiveSequence></BehaviorTree>
      <TreeNodesModel>
        <Condition ID="Near"><input_port name="range" type="double"/></Condition>
        <Action ID="Move"><input_port name="speed" type="double" default="1.5"/><output_port name="found" type="int"/></Action>
      </TreeNodesModel></root>"#;
    assert_eq!(
        passes(file, r#"(set: ["spot = 4"], answer: {"Near": "range == 3"}, expect: ["start Move(1.5, 4)"])"#),
        ""
    );
}

#[test]
fn a_loop_that_an_entry_counts_begins_a_round_at_once_and_reads_the_entry_at_each_tick() {
    let ticks = "n = 3      => A   => Running
                 A succeeds => A   => Running
                 A runs     => A   => Running
                 n = 5, A succeeds => A => Running
                 n = 4      =>     => Success
                 A fails    => A   => Failure";
    tree(r#"<Repeat num_cycles="{n}"><A/></Repeat>"#, ticks);
    let version_3 = r#"<root BTCPP_format="3"><BehaviorTree>
        <RetryUntilSuccessful num_attempts="{n}"><A/></RetryUntilSuccessful></BehaviorTree></root>"#;
    passes(
        version_3,
        &steps("n = 3, A fails => A A A => Failure\nn = 0 => => Failure\nn = 2, A succeeds => A => Success"),
    );
}
