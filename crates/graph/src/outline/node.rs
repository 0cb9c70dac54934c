//! The items of a behavior tree.

use etho_compiler::ast;
use etho_compiler::ir::{Category, Keyword};
use etho_compiler::read::{Entry, Typed, called_name};

use super::{Builder, Context, Item, Kind};

/// A child, with its path and its [`Item::role`].
type Child<'a> = (Typed<'a>, String, Option<String>);

impl<'a> Builder<'a> {
    pub(super) fn node(&mut self, written: Typed<'a>, path: &str, context: Context) -> usize {
        let (node, inner_path) = written.enabled(path);
        let keyword = Keyword::parse(node.keyword());
        let call = (keyword == Some(Keyword::Do)).then(|| node.get("0").map(Typed::text).unwrap_or_default());
        let tree = call.as_ref().and_then(|call| self.declared("trees", called_name(call)));
        let children = children(node, &inner_path, context);
        // A label is no expression, so a tree's arguments have no place in it.
        let field = |name: &str| {
            if keyword == Some(Keyword::Named) { node.get(name).map(Typed::text) } else { context.value(node, name) }
        };
        let (kind, title) = match (&call, &tree) {
            (_, Some(tree)) => (Kind::Name, format!("tree {}", tree.name)),
            (Some(call), _) if call.trim().is_empty() => (Kind::Action, "Do …".into()),
            (Some(call), _) => {
                let kind = self.declared("actions", called_name(call)).map_or(Kind::Leaf, |_| Kind::Action);
                (kind, context.spell(call.strip_suffix("()").filter(|_| kind == Kind::Action).unwrap_or(call)))
            }
            _ if let Some(keyword) = keyword => (keyword.category().into(), keyword.caption(field)),
            _ => (Kind::Leaf, format!("{}?", node.syntax.tag().content())),
        };
        let item = Item { keyword: node.keyword(), ..self.item(written, path, context, kind, title) };
        let index = self.add(item, details(node, context));
        let has_children = kind.holds_children() || !children.is_empty() || tree.is_some();
        let Some(context) = self.open(index, has_children, context) else { return index };
        match (kind, tree) {
            (Kind::Machine, _) => self.machine(node, &inner_path, context),
            (Kind::Utility, _) => self.utility(node, &inner_path, context),
            (Kind::Planner, _) => self.planner(node, &inner_path, context),
            (_, Some(tree)) => self.call(&tree, &call.unwrap_or_default(), context),
            _ => {
                for (child, path, role) in children {
                    let child = self.node(child, &path, context);
                    self.outline.items[child].role = role;
                }
            }
        }
        index
    }

    /// The `run` of a state, an option or an action.
    pub(super) fn run(&mut self, owner: Typed<'a>, path: &str, context: Context) {
        if let Some(run) = owner.get("run") {
            self.node(run, &format!("{path}/run"), context);
        }
    }

    fn call(&mut self, tree: &Entry<'a>, call: &str, context: Context) {
        let mut arguments = Vec::new();
        if let (Ok(signature), Ok(ast::Statement::Call(parsed))) =
            (ast::signature(&tree.head.content()), ast::statement(call))
        {
            let texts =
                parsed.args().iter().map(|it| context.spell(call.get(it.span.start..it.span.end).unwrap_or_default()));
            arguments.extend(signature.params.into_iter().map(|param| param.name.text).zip(texts));
        }
        self.expand(tree, |this| _ = this.node(tree.body, &tree.path, Context { arguments: &arguments, ..context }));
    }

    /// Adds the contents of a tree or an action set, unless this is inside it.
    pub(super) fn expand(&mut self, declared: &Entry, add: impl FnOnce(&mut Self)) {
        if !self.expanding.contains(&declared.body.syntax.span()) {
            self.expanding.push(declared.body.syntax.span());
            add(self);
            self.expanding.pop();
        }
    }
}

/// The nodes that a tree draws beside or below this one.
fn children<'a>(node: Typed<'a>, path: &str, context: Context) -> Vec<Child<'a>> {
    let mut all = Vec::new();
    for (step, member) in node.members() {
        match (member.type_name, &*step) {
            ("Node", "then") => all.insert(0, (member, format!("{path}/{step}"), Some(step))),
            ("Node", _) => all.push((member, format!("{path}/{step}"), (step == "else").then_some(step))),
            ("Choice", _) => {
                let weight = context.value(member, "weight").or(Some("1".into()));
                all.extend(member.get("run").map(|run| (run, format!("{path}/{step}/run"), weight)));
            }
            (_, "of") => all.extend(children(member, &format!("{path}/of"), context)),
            _ => {}
        }
    }
    all
}

impl From<Category> for Kind {
    fn from(category: Category) -> Self {
        match category {
            Category::Condition => Self::Condition,
            Category::Action => Self::Action,
            Category::Leaf => Self::Leaf,
            Category::Composite => Self::Composite,
            Category::Decorator => Self::Decorator,
            Category::Name => Self::Name,
            Category::Machine => Self::Machine,
            Category::Utility => Self::Utility,
            Category::Planner => Self::Planner,
        }
    }
}

fn details(node: Typed, context: Context) -> Vec<String> {
    let statements = [("enter", "enter "), ("exit", "exit "), ("do", "do "), ("bind", "")];
    let mut lines = Vec::from_iter(statements.iter().flat_map(|(field, lead)| context.statements(node, field, lead)));
    let settings = [("combine", "Product"), ("pick", "Best"), ("margin", "0"), ("min_time", "0"), ("retry_after", "1")];
    lines.extend(context.settings(node, &settings));
    lines.extend(context.settings(node, &[("replan_every", "")]));
    lines.extend(node.get("key").filter(|_| node.keyword() == "Cooldown").map(|key| format!("key {}", key.text())));
    lines
}
