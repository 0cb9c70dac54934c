// Colours for RON and JSON.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

/** What is open at the end of a line: block comments, or a string with what closes it. */
type Open = { comments: number; closer: string | null; isRaw: boolean };

function token(stream: StringStream, open: Open): string | null {
  if (open.closer === null && stream.match("/*")) open.comments++;
  if (open.comments > 0) {
    while (open.comments > 0 && !stream.eol()) {
      if (stream.match("*/")) open.comments--;
      else if (stream.match("/*")) open.comments++;
      else stream.next();
    }
    return "comment";
  }
  if (open.closer === null && stream.match(/^(r#*)?"/)) {
    open.isRaw = stream.current().startsWith("r");
    open.closer = `"${stream.current().replace(/[^#]/g, "")}`;
  }
  if (open.closer !== null) {
    while (open.closer !== null && !stream.eol()) {
      if (stream.match(open.closer)) open.closer = null;
      else if (stream.next() === "\\" && !open.isRaw) stream.next();
    }
    return stream.match(/^\s*:/, false) ? "propertyName" : "string";
  }
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^-?\d[\w.]*|^(true|false|null)\b/)) return "number";
  if (stream.match(/^[A-Z]\w*/)) return "typeName";
  if (stream.match(/^\w+/)) return "propertyName";
  stream.next();
  return null;
}

export const language: Extension = [
  StreamLanguage.define<Open>({
    startState: () => ({ comments: 0, closer: null, isRaw: false }),
    token,
    languageData: { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, class: "code-comment" },
      { tag: tags.string, class: "code-string" },
      { tag: tags.number, class: "code-number" },
      { tag: tags.typeName, class: "code-node" },
      { tag: tags.propertyName, class: "code-field" },
    ]),
  ),
];
