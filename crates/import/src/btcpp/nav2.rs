//! Nav2's controls and decorators.

use super::{Node, Parent, Translator, model};
use crate::Value;
use crate::script::{Code, Type};
use crate::xml::Element;

impl<'a> Translator<'a> {
    pub(super) fn nav2(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let id = model::id(element);
        let node = match id {
            "PipelineSequence" => self.pipeline(element, parent),
            "NonblockingSequence" => self.nonblocking(element),
            "RecoveryNode" => self.recovery(element, parent)?,
            "RoundRobin" => self.round_robin(element, parent)?,
            "PersistentSequence" => {
                self.port(element, "current_child_idx", Type::Int, None)?;
                let step = self.named_entry(element, "current_child_idx")?.text;
                self.resuming(element, parent, &step, "true")
                    .or(Node::statement(format!("{step} = 0")).wrapped("ForceFailure"))
            }
            "GoalUpdater" => {
                let how =
                    "`GoalUpdater` is a command that comes before every tick of its child; the game sets its outputs";
                self.report.for_game(element.place, how);
                let update = Value::list([Value::text(self.call(element, "commands")?)]);
                let child = self.node(&element.children[0], parent.for_child(parent.skipped));
                return Some(child.inside("Every", [("seconds", Value::bare(0)), ("do", update)]));
            }
            "PathLongerOnApproach" => {
                let how =
                    "`PathLongerOnApproach` is a query: the game compares the paths, and the child runs while it holds";
                self.report.for_game(element.place, how);
                let shorter = Node::check(format!("!{}", self.call(element, "queries")?));
                Node::group(
                    "ReactiveSelector",
                    vec![shorter, self.node(&element.children[0], parent.for_child(parent.skipped))],
                )
            }
            _ => self.throttle(element, parent)?,
        };
        Some(node.annotated(id))
    }

    /// Children that are ticked again after they succeed, and the statements that make them forget.
    fn kept_children(&mut self, element: &'a Element) -> (Vec<Node>, Vec<Node>) {
        let earlier = self.resets.len();
        let parent = Parent { kept: true, recheck: "false", skipped: &Node::answer(true) };
        let translate = |child| match model::id(element) {
            "PipelineSequence" => self.node(child, parent),
            _ => self.never_skipped(child, parent),
        };
        let children = element.children.iter().map(translate).collect();
        (children, self.resets.drain(earlier..).map(Node::statement).collect())
    }

    /// Each child joins the race once the one before it has first succeeded. Only the last one's success ends it.
    fn pipeline(&mut self, element: &'a Element, parent: Parent) -> Node {
        self.refuse_if_skip_matters(element, parent, true);
        let (children, resets) = self.kept_children(element);
        let (stage, last) = (self.helper_var(element, "stage", "int"), children.len() - 1);
        let branches = children.into_iter().enumerate().map(|(index, child)| {
            let branch = if index == last {
                child
            } else {
                child.then(format!("{stage} = max({stage}, {})", index + 1)).endlessly()
            };
            if index == 0 { branch } else { Node::steps([Node::until(format!("{stage} >= {index}")), branch]) }
        });
        let race = Node::group("Race", branches.collect());
        Node::steps(resets.into_iter().chain([Node::statement(format!("{stage} = 0")), race]))
    }

    fn nonblocking(&mut self, element: &'a Element) -> Node {
        let (children, resets) = self.kept_children(element);
        let (successes, all) = (self.helper_var(element, "successes", "int"), children.len());
        let mut branches = vec![Node::statement(format!("{successes} = 0")).endlessly()];
        branches.extend(children.into_iter().map(|child| child.then(format!("{successes} += 1")).endlessly()));
        branches.push(Node::until(format!("{successes} == {all}")));
        Node::steps(resets.into_iter().chain([Node::group("Race", branches)]))
    }

    /// `next` is cleared at the start and set on a success, so that a failure or an abort goes back to the first child.
    fn round_robin(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let described = self.project.model.nodes.get("RoundRobin").map(|node| !node.ports.is_empty());
        let has_port = described.unwrap_or(self.project.is_version_4(element));
        let wraps: bool =
            self.constant_port(element, "wrap_around", Type::Bool, if has_port { "false" } else { "true" })?;
        if element.get("wrap_around").is_none() && described.is_none() {
            let how = match has_port {
                true => {
                    "this fails when its last child ends, as in Nav2 today; for older releases, add `wrap_around=\"true\"`"
                }
                false => {
                    "this starts again after its last child, as in older Nav2; for today's, add `wrap_around=\"false\"`"
                }
            };
            self.report.guessed(element.place, how);
        }
        self.refuse_if_skip_matters(element, parent, false);
        let children = self.children(element, parent.for_child(&Node::answer(false)));
        let (turn, next, last) =
            (self.helper_var(element, "turn", "int"), self.helper_var(element, "next", "int"), children.len() - 1);
        let tried = |comparison: &str, index: usize| {
            let test = Node::check(format!("{turn} {comparison} {index}"));
            Node::steps([test, children[index].clone()]).then(format!("{next} = {}", index + 1))
        };
        let mut turns: Vec<_> = (0..last).map(|index| tried("<=", index)).collect();
        turns.push(if wraps { children[last].clone() } else { children[last].clone().wrapped("ForceFailure") });
        turns.extend((0..last).filter(|_| wraps).map(|index| tried(">", index)));
        let start = Node::statement(format!("{turn} = {next}")).then(format!("{next} = 0"));
        Some(Node::steps([start, Node::group("Selector", turns)]))
    }

    /// A decorator that ticks its child at first, and after a success answers Running until it is due again.
    fn throttle(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let id = model::id(element);
        let child = self.node(&element.children[0], parent.for_child(parent.skipped));
        if !parent.kept {
            let why = "its parent resets it whenever it ends, so in Nav2 too it ticks its child every time";
            self.report.ignored(element.place, format!("this `{id}` is left out: {why}"));
            return Some(child);
        }
        let ran = self.helper_var(element, "ran", "bool");
        self.resets.push(format!("{ran} = false"));
        let child = child.then(format!("{ran} = true"));
        let (due, before, after) = match id {
            "SingleTrigger" => return Some(Node::steps([Node::check(format!("!{ran}")), child])),
            "RateController" => {
                let hz = self.port(element, "hz", Type::Float, Some("10"))?;
                let at = self.helper_var(element, "ran_at", "moment");
                (format!("since({at}) >= {}", period(&hz)), Vec::new(), vec![format!("{at} = now")])
            }
            "DistanceController" => {
                let distance = self.port(element, "distance", Type::Float, Some("1"))?.text;
                let position = self.game_input(element, "robot_position", "vec3", "Where the robot is, with z = 0.");
                let at = self.helper_var(element, "ran_at", "vec3");
                (format!("length({position} - {at}) >= {distance}"), Vec::new(), vec![format!("{at} = {position}")])
            }
            "SpeedController" => self.by_speed(element, &ran)?,
            _ => {
                let (changed, remember) = self.goal_watch(element);
                (changed, remember, Vec::new())
            }
        };
        let statements = |list: Vec<String>| Node::steps(list.into_iter().map(Node::statement));
        Some(Node::steps([Node::until(format!("!{ran} || {due}")), statements(before), child, statements(after)]))
    }

    /// When it is due, and the statements before and after its child.
    fn by_speed(&mut self, element: &Element, ran: &str) -> Option<(String, Vec<String>, Vec<String>)> {
        let mut port = |name, default| self.port(element, name, Type::Float, Some(default)).map(|value| value.text);
        let (slowest, fastest) = (port("min_rate", "0.1")?, port("max_rate", "1")?);
        let (low, high) = (port("min_speed", "0")?, port("max_speed", "0.5")?);
        let speed = self.game_input(element, "robot_speed", "float", "How fast the robot is going.");

        let (at, rate) = (self.helper_var(element, "ran_at", "moment"), self.helper_var(element, "rate", "float"));
        let (changed, remember) = self.goal_watch(element);
        let scaled = format!("lerp({slowest}, {fastest}, clamp(({speed} - {low}) / ({high} - {low}), 0, 1))");
        // The first period, and the one after a new goal, is the shortest.
        let mut before = vec![format!("{rate} = !{ran} || {changed} ? {fastest} : {scaled}"), format!("{at} = now")];
        before.extend(remember);
        Some((format!("since({at}) >= 1 / {rate} || {changed}"), before, Vec::new()))
    }

    /// Whether the goal differs from the one last seen, and the statements that remember it.
    fn goal_watch(&mut self, element: &Element) -> (String, Vec<String>) {
        let (mut changed, mut remember) = (Vec::new(), Vec::new());
        for port in ["goal", "goals"] {
            let key = self.entry(element.get(port).and_then(|value| model::pointer(port, value)).unwrap_or(port));
            let seen = self.helper_var(element, port, key.ty().name());
            changed.push(format!("{} != {seen}", key.text));
            remember.push(format!("{seen} = {}", key.text));
        }
        self.report.for_game(element.place, "the game must give each new goal another handle");
        (changed.join(" || "), remember)
    }

    /// An input in place of something that Nav2 asks ROS for.
    fn game_input(&mut self, element: &Element, wish: &str, ty: &'static str, comment: &str) -> String {
        let name = self.common_key(wish, ty, true, comment);
        self.report
            .for_game(element.place, format!("this reads the input `{name}`, which the game must keep up to date"));
        name
    }
}

fn period(hz: &Code) -> String {
    match hz.text.parse::<f64>() {
        Ok(0.0) => "1e38".to_owned(),
        Ok(hz) if (1000.0 / hz).fract() == 0.0 => Code::number(1.0 / hz, true).text,
        _ => format!("1 / {}", hz.text),
    }
}
