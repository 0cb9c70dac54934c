// Starts the page, and takes the keys that work in all of it.

import { render } from "preact";
import { current, tieEditor } from "./editor/open";
import { keys } from "./input";
import { App } from "./shell/App";
import { dialog } from "./shell/dialogs";
import { keepFocus } from "./shell/focus";
import { follow, view } from "./state";
import { stepBack, stepOn, stepToChange, togglePlaying } from "./transport";

const PANES = ["blackboard", "diagram", "source", "reasons", "timeline"];

const outsideText = keys({
  " ": togglePlaying,
  ",": stepBack,
  ".": stepOn,
  "<": () => stepToChange(false),
  ">": () => stepToChange(true),
  "/": () => document.getElementById("search")?.focus(),
  "?": () => (dialog.value = "keys"),
});

addEventListener("keydown", (event) => {
  const target = event.target as Element;
  const pane = event.altKey && !event.ctrlKey && PANES.find((_, index) => event.code === `Digit${index + 1}`);
  if (pane) {
    event.preventDefault();
    const isHidden = view.value === { source: "Diagram", diagram: "Source" }[pane];
    const focus = (): void => document.getElementById(pane)?.focus();
    if (!isHidden) return focus();
    view.value = "Both";
    requestAnimationFrame(focus);
  } else if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s") {
    event.preventDefault();
    void current.value?.save();
  } else if (
    !target.closest("input:not([type=range]), select, dialog, .cm-editor") &&
    !(event.key === " " && target.closest("button"))
  ) {
    outsideText(event);
  }
});

tieEditor();
keepFocus();
render(<App />, document.body);
void follow();
