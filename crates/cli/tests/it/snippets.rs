//! Every RON and JSON block of the README and the docs is a file that compiles, or a test file that passes.
//!
//! A block is named by a first line `// NAME.ron` or by `file=NAME` after the language, and the blocks of one page can
//! use each other. `expect=CODE` marks one that must get that diagnostic, and `data` JSON that is not an etho file.

use std::fs;
use std::path::{Path, PathBuf};

use crate::folder::{Folder, repository};

struct Snippet {
    line: usize,
    name: String,
    text: String,
    marks: Vec<String>,
}

#[test]
fn snippets_compile_and_their_tests_pass() {
    let mut pages = vec![repository().join("README.md")];
    find_pages(&repository().join("docs"), &mut pages);
    let (mut seen, mut problems) = (0, Vec::new());
    for page in pages {
        let snippets = snippets(&fs::read_to_string(&page).unwrap());
        let folder = Folder::with(&[]);
        for snippet in &snippets {
            assert!(!folder.path(&snippet.name).exists(), "{} has two blocks named {}", page.display(), snippet.name);
            folder.write(&snippet.name, &snippet.text);
        }
        for snippet in &snippets {
            seen += 1;
            problems
                .extend(problem(snippet, &folder).map(|text| format!("{}:{}: {text}", page.display(), snippet.line)));
        }
    }
    assert!(seen >= 30, "only {seen} snippets were found");
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn problem(snippet: &Snippet, folder: &Folder) -> Option<String> {
    if snippet.marks.iter().any(|mark| mark == "data") {
        return serde_json::from_str::<serde_json::Value>(&snippet.text).err().map(|error| error.to_string());
    }
    if let Some(code) = snippet.marks.iter().find_map(|mark| mark.strip_prefix("expect=")) {
        let ran = folder.etho(&["check", &snippet.name, "--format", "json"]);
        let found = ran.json()["diagnostics"].as_array().unwrap().iter().any(|diagnostic| diagnostic["code"] == code);
        return (!found).then(|| format!("no `{code}` in {}", ran.out));
    }
    let ran = folder.etho(&[
        if [".test.", ".scene."].iter().any(|mark| snippet.name.contains(mark)) { "test" } else { "check" },
        &snippet.name,
    ]);
    (ran.code != 0).then(|| format!("\n{}{}", ran.out, ran.err))
}

fn find_pages(folder: &Path, pages: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            find_pages(&path, pages);
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
}

fn snippets(page: &str) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    let mut lines = (1..).zip(page.lines());
    while let Some((line, opening)) = lines.next() {
        let Some(info) = opening.trim_start().strip_prefix("```") else { continue };
        let body: Vec<_> = lines.by_ref().map(|(_, text)| text).take_while(|text| text.trim() != "```").collect();
        let mut words = info.split_whitespace();
        let Some(language @ ("ron" | "json")) = words.next() else { continue };
        let marks: Vec<String> = words.map(Into::into).collect();
        let heading = body.first().and_then(|first| first.strip_prefix("// "));
        let name = marks.iter().find_map(|mark| mark.strip_prefix("file="));
        let name = name.or(heading.filter(|name| name.ends_with(language) && !name.contains(' ')));
        let name = name.map_or_else(|| format!("line{line}.{language}"), Into::into);
        snippets.push(Snippet { line, name, text: body.join("\n"), marks });
    }
    snippets
}
