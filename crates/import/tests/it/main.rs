//! What an import writes and reports. What the results do when they run is tested through the `etho` command.

mod input;
mod messages;
mod sources;

use etho_compiler::MemorySources;
use etho_import::{Options, Translation, import};

fn imported(bytes: impl Into<Vec<u8>>) -> Translation {
    import(&MemorySources::new().with("main", bytes), "main", &Options::new())
}

fn tree(body: &str) -> String {
    format!("<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\">\n{body}</BehaviorTree></root>")
}

#[track_caller]
fn output(translation: &Translation) -> &str {
    translation.output().unwrap_or_else(|| panic!("{:#?}", messages(translation)))
}

fn messages(translation: &Translation) -> Vec<String> {
    translation.diagnostics().iter().map(ToString::to_string).collect()
}

/// Asserts that a message starts with `start` and holds `words`, and that there is output unless it is an error.
#[track_caller]
fn says(translation: &Translation, start: &str, words: &str) {
    let messages = messages(translation);
    assert!(messages.iter().any(|text| text.starts_with(start) && text.contains(words)), "{messages:#?}");
    assert_eq!(translation.output().is_none(), start.contains("error"));
}
