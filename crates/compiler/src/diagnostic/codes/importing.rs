//! Codes for `etho import` and `etho export`. Most are about other formats than RON, so they have no examples.

crate::diagnostic::codes! { IMPORTING:
    MALFORMED_INPUT: Error "malformed-input",
        "A file to import breaks the rules of its own format, or is too large.",
        "Mend it at the place shown. If its format was mistaken, name the right one with `--from`.",
        "";
    UNTRANSLATABLE: Error "untranslatable",
        "Something in a file to import or export has no counterpart in the other format.",
        "Nothing is written. Take that part out, translate the rest, and write the part anew in the result.",
        "";
    UNFINISHED: Error "unfinished",
        "A `todo` marks a place where something is still to be written.",
        "`etho import` leaves one for each node whose meaning is in C++. Write nodes that do the same, and take the `todo` out.",
        r#"(actions: ["open"], root: Sequence([Do("todo('ask first')"), Do("open")]))"#;
    HOLE: Warning "hole",
        "An import has left a `todo` in place of a node whose meaning it cannot know.",
        "The file is written, and `etho check` rejects it until the `todo` is replaced.",
        "";
    GUESSED: Warning "guessed",
        "A file to import does not tell its version, or which way a port goes, so the import had to assume it.",
        "If the assumption is wrong, add `BTCPP_format` or a `TreeNodesModel` as the message says, and import again.",
        "";
    FOR_THE_GAME: Warning "for-the-game",
        "An import needs something of the game that the original took from its host.",
        "Set the key, or bind the call, that the message names.",
        "";
    CHANGED_MEANING: Warning "changed-meaning",
        "Something was translated, but does not mean quite the same.",
        "The message says how it differs. If the behavior relies on that case, edit the result.",
        "";
    RENAMED: Warning "renamed",
        "A name is taken or cannot be spelt in the other format, so the translation has another.",
        "A game finds keys, actions and events by name, so it must use the new one.",
        "";
    LEFT_OUT: Warning "left-out",
        "Something is not in the translation, because it has no effect or no place there.",
        "It is often a misspelt attribute. Comments are left out of JSON; import to a `.ron` file to keep them.",
        "";
}
