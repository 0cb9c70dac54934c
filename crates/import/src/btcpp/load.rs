//! Gathers the trees and the model of a file, of those that it includes, and of those given as models.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use etho_compiler::Sources;
use etho_syntax::Span;

use super::builtin;
use super::model::{self, Model};
use crate::Options;
use crate::report::Report;
use crate::script::{self, Dialect, Statement};
use crate::xml::{self, Attribute, Element};

/// Files that include one another in a chain.
const DEEPEST_INCLUDE: usize = 32;
/// How far above a file a ROS package is looked for.
const FOLDERS_ABOVE: usize = 4;
/// Files in one project.
const MOST_FILES: usize = 1000;

#[derive(Default)]
pub(super) struct Project {
    pub trees: Vec<Tree>,
    positions: HashMap<String, usize>,
    pub main: Option<String>,
    pub model: Model,
    pub comments: Vec<String>,
    /// The names that some node sets or passes, which are therefore entries of a blackboard.
    pub entries: HashSet<String>,
    /// For each file whose `<root>` gives its version, in the order of reading: whether that is 4.
    stated_versions: BTreeMap<u32, bool>,
    /// Some file has what only version 4 has.
    looks_like_version_4: bool,
}

pub(super) struct Tree {
    pub id: String,
    /// The `<BehaviorTree>`.
    pub element: Element,
}

struct Loader<'a> {
    project: Project,
    sources: &'a dyn Sources,
    include_paths: &'a [String],
    report: &'a mut Report,
    /// The chain of includes that leads to the present file.
    open: Vec<PathBuf>,
    seen: HashSet<String>,
}

impl Project {
    pub fn load(root: Element, options: &Options, sources: &dyn Sources, report: &mut Report) -> Option<Self> {
        let path = normal(Path::new(report.files.path(root.place.file)));
        let main = root.attribute("main_tree_to_execute").filter(|main| !main.value.is_empty()).cloned();
        let place = root.place;
        let (project, include_paths) = (Self::default(), &options.include_paths);
        let mut loader = Loader { project, sources, include_paths, report, open: Vec::new(), seen: HashSet::new() };
        for path in &options.models {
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
        project.model = model;
        project.entries = project.find_entries();
        (!report.has_errors()).then_some(project)
    }

    pub fn tree(&self, id: &str) -> Option<&Tree> {
        self.positions.get(id).map(|&position| &self.trees[position])
    }

    /// Every element that is a node.
    pub fn nodes(&self) -> impl Iterator<Item = &Element> {
        self.trees.iter().flat_map(|tree| tree.element.descendants().skip(1))
    }

    /// One library reads all the files, so a file that gives no version has that of the others.
    pub fn is_version_4(&self, element: &Element) -> bool {
        let stated = self.stated_versions.get(&element.place.file).or(self.stated_versions.values().next());
        stated.copied().unwrap_or(self.looks_like_version_4)
    }

    pub fn version_is_guessed(&self) -> bool {
        self.stated_versions.is_empty()
    }

    fn find_entries(&self) -> HashSet<String> {
        let mut entries: Vec<String> = Vec::new();
        for node in self.nodes() {
            let is_subtree = self.is_subtree(node);
            let described = if is_subtree { &self.model.subtrees } else { &self.model.nodes }.get(model::id(node));
            let ports = described.map_or(&[][..], |description| &description.ports);
            let defaults = ports.iter().filter_map(|port| model::pointer(&port.name, port.default.as_ref()?));
            entries.extend(defaults.map(str::to_owned));
            entries.extend(node.children.iter().filter_map(|remap| remap.get("internal")).map(str::to_owned));
            for Attribute { name, value, .. } in &node.attributes {
                let names_entry = ["output_key", "key", "entry", "current_child_idx"].contains(&name.as_str())
                    || ports.iter().any(|port| port.name == *name && port.output)
                    || is_subtree && !self.is_version_4(node);
                entries.extend(model::pointer(name, value).or(names_entry.then_some(value)).map(str::to_owned));
                entries.extend(is_subtree.then(|| name.clone()));
                for statement in script::statements(value, Dialect::Btcpp).unwrap_or_default() {
                    if let Statement::Assign(target, _) = statement {
                        entries.push(target);
                    }
                }
            }
        }
        entries.extend(self.model.subtrees.values().flat_map(|tree| &tree.ports).map(|port| port.name.clone()));
        entries.iter().map(|entry| entry.trim_start_matches('@').to_owned()).collect()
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
    fn likely_main(&self, root: Span, report: &mut Report) -> Option<String> {
        let used: HashSet<_> = self.nodes().filter(|node| self.is_subtree(node)).map(model::id).collect();
        let mut free: Vec<_> = self.trees.iter().filter(|tree| !used.contains(tree.id.as_str())).collect();
        if free.iter().any(|tree| tree.element.place.file == root.file) {
            free.retain(|tree| tree.element.place.file == root.file);
        }
        let main = &free.first().copied().or(self.trees.first())?.id;
        if free.len() > 1 {
            report.guessed(root, format!("no `main_tree_to_execute` says which tree is the root, so it is `{main}`"));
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
            Some(version @ ("3" | "4")) => drop(self.project.stated_versions.insert(root.place.file, version == "4")),
            None => self.project.looks_like_version_4 |= root.descendants().any(is_of_version_4),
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
                    self.project.comments.extend(child.comments.into_iter().filter(|comment| !is_separator(comment)));
                }
                "include" => self.include(&child),
                other => self.report.ignored(child.place, format!("`<{other}>` means nothing here, and is left out")),
            }
        }
        self.open.pop();
    }

    fn tree(&mut self, mut element: Element) {
        element.comments.retain(|comment| !is_separator(comment));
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
        let Some(path) = self.find(include, &written.value) else { return };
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

    /// An included file is looked for beside the one that includes it, in the working folder and in the include paths.
    /// One of a ROS package is looked for under the package's name, there and in the folders above.
    fn find(&mut self, include: &Element, written: &str) -> Option<PathBuf> {
        let own = self.open.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let package = include.get("ros_pkg").unwrap_or_default();
        let relative = Path::new(package).join(written.replace('\\', "/"));
        let folders = [own, Path::new("")].into_iter().chain(self.include_paths.iter().map(Path::new));
        let above = (1..=FOLDERS_ABOVE).map(|levels| own.join("../".repeat(levels))).filter(|_| !package.is_empty());
        let mut candidates = folders.map(Path::to_owned).chain(above).map(|folder| normal(&folder.join(&relative)));
        let missing = |path: &PathBuf| {
            self.sources.read(&path.to_string_lossy()).is_err_and(|error| error.kind() == ErrorKind::NotFound)
        };
        let found = candidates.find(|path| !missing(path));
        if found.is_none() {
            let (nearest, relative) = (normal(&own.join(&relative)), relative.display());
            let help = format!("give the folder that holds `{relative}` with `--include-path`");
            self.report.malformed(
                include.place,
                format!("cannot read `{}`: there is no such file; {help}", nearest.display()),
            );
        }
        found
    }

    fn identify(&self, path: &Path) -> String {
        self.sources.identify(&path.to_string_lossy())
    }

    fn model_file(&mut self, path: &str, wanted_at: Span) {
        let Some(root) = self.read(path, wanted_at) else { return };
        let models: Vec<_> = root.descendants().filter(|element| element.name == "TreeNodesModel").collect();
        if models.is_empty() {
            self.report.malformed(root.place, "this file is given as a model, but has no `<TreeNodesModel>`");
        }
        models.into_iter().for_each(|model| self.project.model.read(model, false, self.report));
    }

    fn read(&mut self, path: &str, wanted_at: Span) -> Option<Element> {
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
fn is_separator(comment: &str) -> bool {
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
