// What the server is asked, and what it answers. The other side is in `desk.rs`, `engine.rs`, `play/control.rs` and `view/`.

/** A line and a column in characters, both from 1. */
export type Position = [number, number];
export type Place = { file: string; from: Position; to: Position };
export type Problem = {
  severity: "error" | "warning";
  code: string;
  message: string;
  help: string | null;
  place: Place;
};
export type Unbuilt = { cause: string; errors: Problem[] };
export type FileEntry = { path: string; kind: "behavior" | "library" | "test" | "scene" };
export type OnDisk = { text: string; stamp: string };
export type Hint = { kind: string; code: string; about: string };
export type Completions = { typed: string; items: { label: string; before: string; after: string; hint: Hint }[] };
export type TestResult = { name: string; passed: boolean; failure: Problem | null };

export type Field = { name: string; type: string; range: [number, number] | null; variants: string[]; zero: string };
export type Key = { role: "param" | "input" | "var" | "shared"; isList: boolean; field: Field };
export type Signature = { name: string; params: Field[]; result: Field | null };
export type Curve = {
  shape: "Linear" | "Smooth" | "Power" | "Step" | "Logistic" | "Bell" | "Points";
  numbers: number[];
  range: [number, number];
  hasRange: boolean;
  isNamed: boolean;
  place: Place | null;
};
/** A node, state, transition, option, consideration, goal or planner action. Its key outlasts edits of other parts. */
export type Part = {
  key: string;
  parent: string | null;
  kind: string;
  title: string;
  details: string[];
  place: Place;
  curve?: Curve;
  /** Of a utility node: the positions of the keys that its scores read. */
  reads?: number[];
};
export type Described = {
  version: number;
  name: string;
  about: string;
  file: string;
  keys: Key[];
  actions: Signature[];
  events: Signature[];
  queries: Signature[];
  parts: Part[];
};

/** Left, top, width and height. */
export type Area = [number, number, number, number];
export type Point = [number, number];
export type Box = {
  key: string | null;
  kind: string;
  area: Area;
  header: number;
  isFrame: boolean;
  canFold: boolean;
  title: string[];
  details: string[];
  plot: { area: Area; ends: [number, number]; points: Point[] } | null;
};
export type Line = {
  key: string | null;
  kind: "branch" | "initial" | "transition" | "enables";
  area: Area;
  path: string;
  head: string | null;
  label: { area: Area; lines: string[] } | null;
};
export type Layout = { size: Point; boxes: Box[]; lines: Line[] };

export type Mark = "active" | "succeeded" | "failed" | "aborted" | "taken" | "refused" | "barred";
export type Outcome = "running" | "success" | "failure";
/** A number that is not finite is `null`. */
export type Score = { score: number | null; input?: number | null; barred?: string | null; element?: string | null };
export type Think = {
  number: number;
  seconds: number;
  version: number;
  behavior: string;
  values: Record<string, { text: string; hasChanged: boolean }>;
  marks: Record<string, Mark>;
  scores: Record<string, Score>;
  log: { kind: string; text: string; key?: string | null }[];
  running: { name: string; text: string; key: string | null }[];
  plans: { goal: string | null; steps: string[] }[];
};
export type Reason = {
  text: string;
  key: string | null;
  place: Place | null;
  think: { number: number; seconds: number } | null;
  values: [string, string][];
  reasons: Reason[];
};
export type Explanation = { happened: boolean; headline: string; reasons: Reason[] };
export type Winners = { resolution: number; cells: (number | null)[]; notes: string[] };

export type Agent = { handle: string; name: string; entity: number | null; isAlive: boolean };
export type Thing = { name: string; position: Point };
export type Backdrop = { rows: string[]; teams: string[]; places: { name: string; low: Point; high: Point }[] };
/** x, y, heading, share of health, radius, sight, degrees of view, team. */
export type Body = [number, number, number, number, number, number, number, number];
export type Mind = { states: string[]; actions: string[]; path: Point[]; sees: number[]; last_known: Point | null };
export type Still = {
  agents: Body[];
  doors: Thing[];
  open: number[];
  items: Thing[];
  effects: { kind: "Blow" | "Shot" | "Slam" | "Noise"; from: Point; to: Point; radius: number }[];
  minds: Record<number, Mind>;
};
export type Source =
  | { kind: "sandbox"; seed: string; answers: Record<string, Outcome>; replies: Record<string, string> }
  | { kind: "scene"; seed: string; still: Still | null }
  | { kind: "recording" }
  | { kind: "game"; isLinked: boolean };
export type Bar = { label: string; key: string | null; think: number; seconds: number; kind: string };
export type Play = {
  title: string;
  source: Source;
  isRunning: boolean;
  /** While the replay catches up, how far it has come. */
  progress: number | null;
  unbuilt: Unbuilt | null;
  mismatch: string | null;
  newest: number;
  agents: number;
  watched: Agent | null;
  /** When it was despawned. */
  gone: number | null;
  seconds: number;
  span: [number, number];
  window: [number, number];
  thinks: [number, number] | null;
  changes: [number | null, number | null] | null;
  lanes: { name: string; bars: Bar[] }[];
  think: Think | null;
};
export type Look = {
  revision: number;
  /** These count up when another play begins, and when files have changed. */
  opened: number;
  refreshed: number;
  notices: { number: number; text: string; isBad: boolean }[];
  unbuilt: { path: string; why: Unbuilt } | null;
  play: Play | null;
};
/** With neither, it is the present. */
export type Cursor = { think?: number; seconds?: number };
export type Axis = [key: string, from: number, to: number];

type Text = { path: string; text: string };
type Nothing = Record<string, never>;

/** By name: what goes with a request, and its answer. */
export type Errands = {
  list: [Nothing, FileEntry[]];
  read: [{ path: string }, OnDisk | null];
  save: [Text & { stamp: string | null }, string | null];
  check: [Text, Problem[]];
  format: [Text, string];
  complete: [Text & { offset: number }, Completions];
  hover: [Text & { offset: number }, Hint | null];
  test: [{ path: string }, TestResult[]];
};
export type Orders = {
  open: [{ path: string }, null];
  attach: [{ url: string }, null];
  look: [{ at: Cursor & { window: number | null } }, Look];
  run: [{ speed: number }, null];
  pause: [Nothing, null];
  step: [Nothing, null];
  restart: [{ seed?: number }, null];
  rewind: [{ think: number }, null];
  watch: [{ agent: string }, null];
  pick: [{ entity: number }, null];
  push: [Nothing, null];
  set: [{ key: string; value: string }, null];
  param: [{ key: string; value: string }, null];
  send: [{ event: string }, null];
  reply: [{ query: string; value: string }, null];
  answer: [{ action: string; status: Outcome }, null];
  end: [{ action: string; position: number; status: Outcome }, null];
  bend: [{ version: number; key: string; range: (number | null)[]; curve: (number | null)[] }, null];
  keep: [{ path: string; name: string; think: number }, { path: string; steps: number; notes: string[] }];
  chart: [{ version: number; behavior: string }, Described];
  layout: [{ version: number; behavior: string; folded: string[] }, Layout];
  why: [{ think: number; key: string }, Explanation];
  winners: [{ think: number; key: string; x: Axis; y: Axis; resolution: number }, Winners];
  agents: [{ search: string }, Agent[]];
  backdrop: [Nothing, Backdrop];
};
