// The agent's keys at the cursor. In the sandbox they are controls, beside those for events, actions and queries.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { cause, latestOnly } from "../api";
import type { Chart } from "../chart";
import type { Key, Outcome, Signature, Source, Think, Untraced } from "../protocol";
import { command, isLive, lag, order, play, select } from "../state";
import { IconButton, Name, Refusal, Rows, Section, rounded } from "../widgets";
import { Breakpoints } from "./Breakpoints";
import { Control } from "./Control";

type Sandbox = Extract<Source, { kind: "sandbox" }>;

const ROLES: [Key["role"], string][] = [
  ["input", "Inputs"],
  ["param", "Params"],
  ["var", "Vars"],
  ["shared", "Shared"],
];

export function Blackboard({ chart, think, source }: { chart: Chart; think: Think; source: Source }): JSX.Element {
  const sandbox = source.kind === "sandbox" ? source : null;
  const isStale =
    isLive.value &&
    source.kind !== "recording" &&
    !lag.value &&
    play.value?.gone === null &&
    think.version !== play.value.newest;
  const end = (action: string, index: number, status: Outcome): void => {
    const position = think.running.slice(0, index).filter(({ name }) => name === action).length;
    command("end", { action, position, status });
  };
  return (
    <>
      {isStale && <p class="section faint">It has not thought since the edit. This is its last think before that.</p>}
      <Section title="Running">
        <div class="running">
          {think.running.length === 0 && <p class="faint">No action</p>}
          {think.running.map(({ name, text, key }, index) => (
            <div class="row" key={index}>
              <button class="plain name" title={text} onClick={() => key && select(key)}>
                {text}
              </button>
              {sandbox && isLive.value && (
                <IconButton icon="yes" label={`${name} succeeds`} onClick={() => end(name, index, "success")} />
              )}
              {sandbox && isLive.value && (
                <IconButton icon="no" label={`${name} fails`} onClick={() => end(name, index, "failure")} />
              )}
            </div>
          ))}
        </div>
      </Section>
      {ROLES.map(([role, title]) => {
        const own = chart.of.keys.filter((key) => key.role === role && Object.hasOwn(think.values, key.field.name));
        const rows = own.map((key) => <KeyRow key={key.field.name} of={key} think={think} sandbox={sandbox} />);
        return <Rows key={role} title={title} rows={rows} />;
      })}
      {play.value && <Breakpoints play={play.value} />}
      {sandbox && <Answers chart={chart} sandbox={sandbox} />}
    </>
  );
}

/** What the sandbox does in the game's place. */
function Answers({ chart, sandbox }: { chart: Chart; sandbox: Sandbox }): JSX.Element {
  const events = chart.of.events.map((event) => <EventRow key={event.name} event={event} />);
  const queries = chart.of.queries.map((query) => <QueryRow key={query.name} query={query} sandbox={sandbox} />);
  const actions = chart.of.actions.map(({ name }) => <ActionRow key={name} action={name} sandbox={sandbox} />);
  return (
    <>
      <Rows title="Events" rows={events} />
      <Rows title="Queries answer" rows={queries} />
      <Rows title="Actions" rows={actions} />
    </>
  );
}

function RowName({ text }: { text: string }): JSX.Element {
  return (
    <span class="name" title={text}>
      <Name text={text} />
    </span>
  );
}

/** An agent whose code no source gives, as its pack tells it. */
export function UntracedBoard({ of: { states, running, values } }: { of: Untraced }): JSX.Element {
  const rows = (all: string[][]): JSX.Element[] =>
    all.map(([name, value], index) => (
      <div class="row" key={index}>
        <span class="name">
          <Name text={name ?? ""} />
        </span>
        {value && <span class="value">{rounded(value)}</span>}
      </div>
    ));
  return (
    <>
      <p class="section faint">
        No source here gives the code that it runs, so it has no past and no reasons. This is what it holds now.
      </p>
      <Rows title="Active states" rows={rows(states.map((name) => [name]))} />
      <Section title="Running">
        {running.length > 0 ? rows(running.map((name) => [name])) : <p class="faint">No action</p>}
      </Section>
      <Rows title="Keys" rows={rows(values)} />
    </>
  );
}

function KeyRow({
  of: { field, role, isList },
  think,
  sandbox,
}: {
  of: Key;
  think: Think;
  sandbox: Sandbox | null;
}): JSX.Element {
  const { text = "", hasChanged = false } = think.values[field.name] ?? {};
  const queue = useMemo(latestOnly, []);
  const change = (value: string): Promise<void> =>
    queue(() => order(role === "param" ? "param" : "set", { key: field.name, value }));
  const inFile = sandbox ? own(sandbox.defaults, field.name) : undefined;
  const isEager = role !== "param" && play.value?.isRunning;
  return (
    <div class={`row${hasChanged ? " changed" : ""}${isList || text.length > 14 ? " long" : ""}`}>
      <RowName text={field.name} />
      {sandbox ? (
        <Control
          field={field}
          label={field.name}
          value={text}
          isFree={isList}
          example={isList ? `[${field.zero}]` : undefined}
          isEager={isEager}
          change={change}
        />
      ) : (
        <span class="value" title={text}>
          {rounded(text)}
        </span>
      )}
      {inFile !== undefined && (
        <p class="overridden">
          <span class="grow">
            Set here; the file has <code>{rounded(inFile)}</code>
          </span>
          <button
            class="link"
            aria-label={`Reset ${field.name}`}
            onClick={() => command("param", { key: field.name, value: null })}
          >
            Reset
          </button>
        </p>
      )}
    </div>
  );
}

function EventRow({ event: { name, params } }: { event: Signature }): JSX.Element {
  const [payload, setPayload] = useState<ReadonlyMap<string, string>>(new Map());
  const [error, setError] = useState("");
  const values = params.map((field) => payload.get(field.name) ?? field.zero);
  const send = (): Promise<void> =>
    order("send", { event: params.length ? `${name}(${values.join(", ")})` : name }).then(
      () => setError(""),
      (refusal) => setError(cause(refusal)),
    );
  return (
    <div class="event">
      <div class="row">
        <RowName text={name} />
        <button aria-label={`Send ${name}`} onClick={send}>
          Send
        </button>
        <Refusal text={error} />
      </div>
      {params.map((field, index) => (
        <div class="row" key={field.name}>
          <span class="name faint">{field.name}</span>
          <Control
            field={{ ...field, range: null }}
            label={`${field.name} of ${name}`}
            value={values[index] ?? ""}
            change={(value) => setPayload(new Map(payload).set(field.name, value))}
          />
        </div>
      ))}
    </div>
  );
}

function own<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

function QueryRow({
  query: { name, params, result },
  sandbox,
}: {
  query: Signature;
  sandbox: Sandbox;
}): JSX.Element | null {
  if (!result) return null;
  const title = params.length ? `${name}(${params.map((field) => field.name).join(", ")})` : name;
  return (
    <div class="row">
      <RowName text={title} />
      <Control
        field={result}
        label={name}
        value={own(sandbox.replies, name) ?? result.zero}
        isFree={params.length > 0}
        change={(value) => order("reply", { query: name, value })}
      />
    </div>
  );
}

function ActionRow({ action, sandbox }: { action: string; sandbox: Sandbox }): JSX.Element {
  return (
    <div class="row">
      <RowName text={action} />
      <select
        aria-label={`What ${action} does`}
        value={own(sandbox.answers, action) ?? "running"}
        onChange={(event) => command("answer", { action, status: event.currentTarget.value as Outcome })}
      >
        <option value="running">runs on</option>
        <option value="success">succeeds</option>
        <option value="failure">fails</option>
      </select>
    </div>
  );
}
