//! Gathers the trees and the model of a file, of those that it includes, and of those given as models.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use etho_compiler::Sources;

use super::builtin;
use super::model::{self, Model};
use crate::report::{Place, Report};
use crate::xml::{self, Element};

/// Files that include one another in a chain.
const DEEPEST_INCLUDE: usize = 32;
/// Files in one project.
const MOST_FILES: usize = 1000;

#[derive(Default)]
pub(super) struct Project {
    pub trees: Vec<Tree>,
    positions: HashMap<String, usize>,
    pub main: Option<String>,
    pub model: Model,
    pub comments: Vec<String>,
    /// Each file whose `<root>` says or shows that it is of version 4.
    version_4: HashSet<usize>,
}

pub(super) struct Tree {
    pub id: String,
    /// The `<BehaviorTree>`.
    pub element: Element,
}

struct Loader<'a> {
    project: Project,
    sources: &'a dyn Sources,
    report: &'a mut Report,
    /// The chain of includes that leads to the present file.
    open: Vec<PathBuf>,
    seen: HashSet<String>,
}

impl Project {
    pub fn load(root: Element, models: &[String], sources: &dyn Sources, report: &mut Report) -> Option<Self> {
        let path = normal(Path::new(report.path(root.place.file)));
        let main = root.attribute("main_tree_to_execute").filter(|main| !main.value.is_empty()).cloned();
        let place = root.place;
        let mut loader = Loader { project: Self::default(), sources, report, open: Vec::new(), seen: HashSet::new() };
        for path in models {
            loader.model_file(path, place);
        }
        loader.file(root, path);
        let mut project = loader.project;
        if project.trees.is_empty() && project.model.nodes.is_empty() && !report.has_errors() {
            report.malformed(place, "this file has no `<BehaviorTree>`");
        }
        if let Some(main) = main.as_ref().filter(|main| project.tree(&main.value).is_none() && !report.has_errors()) {
            report.malformed(main.place, format!("no tree has the ID `{}`", main.value));
        }
        project.main = main.map(|main| main.value).or_else(|| project.likely_main(place, report));
        let mut model = std::mem::take(&mut project.model);
        model.infer(&project, report);
        (!report.has_errors()).then_some(Self { model, ..project })
    }

    pub fn tree(&self, id: &str) -> Option<&Tree> {
        self.positions.get(id).map(|&position| &self.trees[position])
    }

    /// Every element that is a node.
    pub fn nodes(&self) -> impl Iterator<Item = &Element> {
        self.trees.iter().flat_map(|tree| tree.element.descendants().skip(1))
    }

    pub fn is_version_4(&self, element: &Element) -> bool {
        self.version_4.contains(&element.place.file)
    }

    /// Version 3 also lets a leaf name a tree.
    pub fn is_subtree(&self, element: &Element) -> bool {
        let id = model::id(element);
        let by_name = self.tree(id).is_some() && !self.is_version_4(element) && !self.model.is_declared_leaf(id);
        ["SubTree", "SubTreePlus"].contains(&element.name.as_str())
            || by_name && element.children.is_empty() && builtin::family(element, self).is_none()
    }

    /// Every word that may be the name of a key, a port or a call.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let elements = self.trees.iter().flat_map(|tree| tree.element.descendants());
        let texts = elements.flat_map(|element| {
            let attributes = element.attributes.iter().flat_map(|attribute| [&*attribute.name, &*attribute.value]);
            attributes.chain([&*element.name])
        });
        texts.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
    }

    /// The tree that no other one uses, preferring the first file's.
    fn likely_main(&self, root: Place, report: &mut Report) -> Option<String> {
        let used: HashSet<_> = self.nodes().filter(|node| self.is_subtree(node)).map(model::id).collect();
        let mut free: Vec<_> = self.trees.iter().filter(|tree| !used.contains(tree.id.as_str())).collect();
        if free.iter().any(|tree| tree.element.place.file == root.file) {
            free.retain(|tree| tree.element.place.file == root.file);
        }
        let main = &free.first().copied().or(self.trees.first())?.id;
        if free.len() > 1 {
            report.changed(root, format!("no `main_tree_to_execute` says which tree is the root, so it is `{main}`"));
        }
        Some(main.clone())
    }
}

impl Loader<'_> {
    fn file(&mut self, root: Element, path: PathBuf) {
        if root.name != "root" {
            let message = format!("a BehaviorTree.CPP file starts with `<root>`, not `<{}>`", root.name);
            return self.report.malformed(root.place, message);
        }
        match root.get("BTCPP_format") {
            Some("3") => {}
            None if !root.descendants().any(is_of_version_4) => {}
            Some("4") | None => drop(self.project.version_4.insert(root.place.file)),
            Some(other) => {
                self.report.untranslatable(root.place, format!("format {other} is unknown; 3 and 4 are read"))
            }
        }
        self.seen.insert(self.identify(&path));
        self.open.push(path);
        self.project.comments.extend(root.comments);
        for child in root.children {
            match child.name.as_str() {
                "BehaviorTree" => self.tree(child),
                "TreeNodesModel" => {
                    self.project.model.read(&child, true, self.report);
                    self.project.comments.extend(child.comments.into_iter().filter(|comment| !is_ruler(comment)));
                }
                "include" => self.include(&child),
                other => self.report.ignored(child.place, format!("`<{other}>` means nothing here, and is left out")),
            }
        }
        self.open.pop();
    }

    fn tree(&mut self, mut element: Element) {
        element.comments.retain(|comment| !is_ruler(comment));
        let id = element.get("ID").map_or(format!("BehaviorTree_{}", self.project.trees.len()), str::to_owned);
        if element.children.len() != 1 {
            self.report.malformed(element.place, format!("the tree `{id}` must have exactly one node at its top"));
        } else if self.project.positions.insert(id.clone(), self.project.trees.len()).is_some() {
            self.report.malformed(element.place, format!("a second tree has the ID `{id}`"));
        }
        self.project.trees.push(Tree { id, element });
    }

    fn include(&mut self, include: &Element) {
        self.project.comments.extend(include.comments.clone());
        let Some(written) = include.require("path", self.report) else { return };
        if let Some(package) = include.attribute("ros_pkg") {
            let message = "ROS packages are not looked up; give `path` relative to this file, without `ros_pkg`";
            return self.report.untranslatable(package.place, message);
        }
        let folder = self.open.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let path = normal(&folder.join(written.value.replace('\\', "/")));
        if let Some(start) = self.open.iter().position(|open| self.identify(open) == self.identify(&path)) {
            let chain: Vec<_> =
                self.open[start..].iter().chain([&path]).map(|file| file.display().to_string()).collect();
            self.report.malformed(
                include.place,
                format!("these files include one another in a cycle: {}", chain.join(" -> ")),
            );
        } else if self.open.len() > DEEPEST_INCLUDE || self.seen.len() > MOST_FILES {
            let message = format!("includes go more than {DEEPEST_INCLUDE} deep or reach more than {MOST_FILES} files");
            self.report.malformed(include.place, message);
        } else if !self.seen.contains(&self.identify(&path))
            && let Some(root) = self.read(&path.to_string_lossy(), include.place)
        {
            self.file(root, path);
        }
    }

    fn identify(&self, path: &Path) -> String {
        self.sources.identify(&path.to_string_lossy())
    }

    fn model_file(&mut self, path: &str, wanted_at: Place) {
        let Some(root) = self.read(path, wanted_at) else { return };
        let models: Vec<_> = root.descendants().filter(|element| element.name == "TreeNodesModel").collect();
        if models.is_empty() {
            self.report.malformed(root.place, "this file is given as a model, but has no `<TreeNodesModel>`");
        }
        models.into_iter().for_each(|model| self.project.model.read(model, false, self.report));
    }

    fn read(&mut self, path: &str, wanted_at: Place) -> Option<Element> {
        let bytes = self.sources.read(path);
        let bytes =
            bytes.map_err(|cause| self.report.malformed(wanted_at, format!("cannot read `{path}`: {cause}"))).ok()?;
        xml::read(crate::decode::add_file(path, &bytes, self.report)?, self.report)
    }
}

fn is_of_version_4(element: &Element) -> bool {
    let own = |name: &str| name.starts_with('_') && !name.starts_with("__");
    ["Script", "ScriptCondition", "SequenceWithMemory", "Precondition"].contains(&element.name.as_str())
        || element.attributes.iter().any(|attribute| own(&attribute.name))
}

/// Groot writes these between the parts of a file.
fn is_ruler(comment: &str) -> bool {
    comment.chars().all(|letter| letter == '/') || comment.starts_with("Description of Node Models")
}

/// Without `.`, and without `..` where a folder stands before it.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && normal.file_name().is_some() {
            normal.pop();
        } else {
            normal.push(part);
        }
    }
    normal
}
