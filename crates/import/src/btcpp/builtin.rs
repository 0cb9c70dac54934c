//! The nodes whose meaning is known: BehaviorTree.CPP's own, and Nav2's controls and decorators.

use std::ops::RangeInclusive;

use super::load::Project;
use super::model;
use crate::names::listed;
use crate::report::Report;
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Control,
    Decorator,
    Leaf,
    Nav2,
}

const ANY: RangeInclusive<usize> = 1..=usize::MAX;
/// In place of a list of ports: the node becomes a call to the game, with whatever ports it has.
const ANY_PORTS: &str = "*";

/// Names, their family, how many children they take, and their ports.
const NODES: &[(&str, Family, RangeInclusive<usize>, &str)] = &[
    ("Sequence Fallback AsyncSequence AsyncFallback ReactiveSequence ReactiveFallback", Family::Control, ANY, ""),
    ("SequenceWithMemory SequenceStar", Family::Control, ANY, ""),
    ("Parallel", Family::Control, ANY, "success_count failure_count success_threshold failure_threshold threshold"),
    ("ParallelAll", Family::Control, ANY, "max_failures"),
    ("IfThenElse WhileDoElse", Family::Control, 2..=3, ""),
    ("TryCatch", Family::Control, 2..=usize::MAX, "catch_on_halt"),
    ("Switch2", Family::Control, 3..=3, "variable case_1 case_2"),
    ("Switch3", Family::Control, 4..=4, "variable case_1 case_2 case_3"),
    ("Switch4", Family::Control, 5..=5, "variable case_1 case_2 case_3 case_4"),
    ("Switch5", Family::Control, 6..=6, "variable case_1 case_2 case_3 case_4 case_5"),
    ("Switch6", Family::Control, 7..=7, "variable case_1 case_2 case_3 case_4 case_5 case_6"),
    ("Inverter ForceSuccess ForceFailure KeepRunningUntilFailure", Family::Decorator, 1..=1, ""),
    ("Repeat", Family::Decorator, 1..=1, "num_cycles"),
    ("RetryUntilSuccessful RetryUntilSuccesful", Family::Decorator, 1..=1, "num_attempts"),
    ("Timeout", Family::Decorator, 1..=1, "msec"),
    ("Delay", Family::Decorator, 1..=1, "delay_msec"),
    ("RunOnce", Family::Decorator, 1..=1, "then_skip"),
    ("Precondition", Family::Decorator, 1..=1, "if else"),
    ("SkipUnlessUpdated WaitValueUpdate", Family::Decorator, 1..=1, "entry"),
    ("LoopInt LoopBool LoopDouble LoopString", Family::Decorator, 1..=1, "queue value if_empty"),
    ("BlackboardCheckInt BlackboardCheckDouble", Family::Decorator, 1..=1, "value_A value_B return_on_mismatch"),
    ("BlackboardCheckString BlackboardCheckBool", Family::Decorator, 1..=1, "value_A value_B return_on_mismatch"),
    ("AlwaysSuccess AlwaysFailure", Family::Leaf, 0..=0, ""),
    ("Script ScriptCondition", Family::Leaf, 0..=0, "code"),
    ("SetBlackboard", Family::Leaf, 0..=0, "value output_key"),
    ("UnsetBlackboard", Family::Leaf, 0..=0, "key"),
    ("WasEntryUpdated", Family::Leaf, 0..=0, "entry"),
    ("Sleep", Family::Leaf, 0..=0, "msec"),
    ("PipelineSequence NonblockingSequence", Family::Nav2, ANY, ""),
    ("PersistentSequence", Family::Nav2, ANY, "current_child_idx"),
    ("RecoveryNode", Family::Nav2, 2..=2, "number_of_retries"),
    ("RoundRobin", Family::Nav2, ANY, "wrap_around"),
    ("RateController", Family::Nav2, 1..=1, "hz"),
    ("DistanceController", Family::Nav2, 1..=1, "distance global_frame robot_base_frame"),
    ("SpeedController", Family::Nav2, 1..=1, "min_rate max_rate min_speed max_speed goal goals"),
    ("GoalUpdatedController", Family::Nav2, 1..=1, "goal goals"),
    ("SingleTrigger", Family::Nav2, 1..=1, ""),
    ("GoalUpdater PathLongerOnApproach", Family::Nav2, 1..=1, ANY_PORTS),
];

const CONDITIONS: &str = "_failureIf _successIf _skipIf _while _onSuccess _onFailure _onHalted _post";
const ANNOTATIONS: &str = "_description _uid _fullpath _fullPath _autoremap __autoremap __shared_blackboard";

/// A leaf is the game's own if its name is not reserved in its version, as `Sleep` is not in version 3.
pub(super) fn family(element: &Element, project: &Project) -> Option<Family> {
    let &(_, family, ..) = entry(element)?;
    let own_leaf = match model::id(element) {
        "Sleep" => element.get("msec").is_none(),
        "Script" | "ScriptCondition" => element.get("code").is_none() && !project.is_version_4(element),
        _ => {
            element.children.is_empty()
                && (family == Family::Nav2 || element.name == "Action" && family != Family::Leaf)
        }
    };
    (!own_leaf).then_some(family)
}

/// Whether the element becomes a call to the game.
pub(super) fn is_game_call(element: &Element, project: &Project) -> bool {
    match family(element, project) {
        Some(_) => entry(element).is_some_and(|entry| entry.3 == ANY_PORTS),
        None => element.children.is_empty(),
    }
}

/// Whether it has the right number of children. A port that it does not have is reported too.
pub(super) fn check(element: &Element, report: &mut Report) -> bool {
    let Some((_, _, children, ports)) = entry(element) else { return false };
    let id = model::id(element);
    for port in model::ports(element).filter(|port| *ports != ANY_PORTS && !listed(ports, &port.name)) {
        report.ignored(port.place, format!("`{id}` has no port `{}`, so this is left out", port.name));
    }
    let wanted = match (*children.start(), *children.end()) {
        _ if children.contains(&element.children.len()) => return true,
        (least, usize::MAX) => format!("at least {least}"),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} or {most}"),
    };
    report.malformed(element.place, format!("`{id}` has {} children, and takes {wanted}", element.children.len()));
    false
}

/// Reports attributes that look like conditions but are none.
pub(super) fn check_conditions(element: &Element, report: &mut Report) {
    for attribute in element.attributes.iter().filter(|attribute| attribute.name.starts_with('_')) {
        if !listed(CONDITIONS, &attribute.name) && !listed(ANNOTATIONS, &attribute.name) {
            report.ignored(
                attribute.place,
                format!("`{}` is not a pre- or post-condition, and is left out", attribute.name),
            );
        }
    }
}

fn entry(element: &Element) -> Option<&'static (&'static str, Family, RangeInclusive<usize>, &'static str)> {
    NODES.iter().find(|(names, ..)| listed(names, model::id(element)))
}
