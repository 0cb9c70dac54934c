//! The codes of the command line's own errors. Those of problems inside files are the compiler's.

/// Each code, and what it means.
pub const CODES: [(&str, &str); 22] = [
    ("bad-argument", "An argument names something that does not exist, or has the wrong form."),
    ("bad-cell", "A cell is off the map, or cannot be walked on."),
    ("bad-map", "A file is not a Moving AI map."),
    ("bad-option", "An option cannot be used here, or has a value that it does not take."),
    ("bad-output", "The output's name would replace an input, or does not fit what is written."),
    ("bad-pack", "A pack is truncated, damaged, or of a newer format. Build it again."),
    ("broken-connection", "`etho lsp` cannot talk to the editor that started it."),
    ("cannot-replay", "A recording is damaged, of a newer format, or lacks what was asked for."),
    ("cannot-run", "The runtime refused to make or drive the crowd."),
    ("file-changed", "A file was saved while `etho fmt` worked on it. The save is kept."),
    ("file-exists", "The output would replace a file of another kind, or one that people edit. `--force` allows it."),
    ("low-coverage", "The tests reach less than `--fail-under` asks for."),
    ("no-files", "The paths hold no behavior files."),
    ("no-planner", "The behavior has no `Planner`."),
    ("no-root", "The file is a library: it has no `root` to run."),
    ("no-tests", "The paths hold no tests."),
    ("not-a-scene", "The file is not named like a scene."),
    ("not-a-source", "The file is not a behavior in RON or JSON."),
    ("studio", "The studio cannot listen, or cannot open what was asked for."),
    ("unreadable-path", "A file or folder is missing, or cannot be read."),
    ("unwritable-path", "A file cannot be written. What was there is untouched."),
    ("watch", "The system cannot watch these files for changes."),
];
