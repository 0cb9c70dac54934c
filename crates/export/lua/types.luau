export type Status = "success" | "failure" | "running" | boolean
export type Spawn = { entity: any, params: { [string]: any }?, seed: (number | string)?, phase: number? }
export type Squad = { members: (Squad) -> { Agent }, disband: (Squad) -> () }
export type Agent = {
    behavior: string, entity: any, index: number,
    get: (Agent, string) -> any, set: (Agent, string, any) -> (), output: (Agent, string, any) -> (),
    send: (Agent, string, ...any) -> (), despawn: (Agent) -> (), respawn: (Agent, Spawn?) -> (),
    is_alive: (Agent) -> boolean, result: (Agent) -> Status?,
    states: (Agent) -> { string }, actions: (Agent) -> { string },
    sleep: (Agent) -> (), wake: (Agent) -> (), nudge: (Agent) -> (),
    set_paused: (Agent, boolean) -> (), is_paused: (Agent) -> boolean,
    set_priority: (Agent, number) -> (), set_think_every: (Agent, number?) -> (),
    join: (Agent, Squad) -> (), leave: (Agent) -> (), squad: (Agent) -> Squad?,
    keep_history: (Agent, number?) -> (), test_file: (Agent, string?) -> string, -- Only with --debug.
    [string]: unknown,
}
export type Crowd = {
    spawn: (Crowd, Behavior, Spawn?) -> Agent, tick: (Crowd, number) -> (number, number, number),
    after_tick: (Crowd, () -> ()) -> (), set_column: (Crowd, Behavior, string, { any }) -> (),
    bind_inputs: (Crowd, Behavior, { any }?) -> (),
    set_budget: (Crowd, number?) -> (), set_time_budget: (Crowd, number?, (() -> number)?) -> (),
    spread_planning: (Crowd, number?, number?) -> (), intern: (Crowd, string) -> (),
    agents: (Crowd) -> { Agent }, new_squad: (Crowd) -> Squad, now: (Crowd) -> number,
}
export type Batch = {
    name: string, behavior: string, count: number, indices: { number },
    arguments: (Batch, number) -> { any }, agent: (Batch, number) -> Agent,
}
type Batched = (Batch) -> ...any
type Action<F> = F | { run: F?, async: F?, call: F?, start: Batched?, update: Batched?, abort: ((any) -> ...any)? }
type Handler<F> = F | { batch: Batched }
export type Game = {
    actions: Actions?, commands: Commands?, queries: Queries?,
    seed: (number | string)?, on_error: ((string, Agent?) -> ())?, allow_spare: boolean?,
    vector: ((number, number, number) -> any)?,
}
export type Module = {
    VERSION: string, SUCCESS: "success", FAILURE: "failure", RUNNING: "running",
    crowd: (Game?) -> Crowd, on_abort: ((Agent) -> ()) -> (),
}
