//! Codes for `etho import` and `etho export`. No source in RON can show them, so they have no examples.

crate::diagnostic::codes! { IMPORTING:
    MALFORMED_INPUT: Error "malformed-input",
        "A file to import breaks the rules of its own format, or is too large.",
        "Mend it at the place shown. If its format was mistaken, name the right one with `--from`.",
        "";
    UNTRANSLATABLE: Error "untranslatable",
        "Something in a file to import or export has no counterpart in the other format.",
        "Nothing is written. Take that part out, translate the rest, and write the part anew in the result.",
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
