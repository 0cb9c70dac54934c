-- What `require("etho")` gives.
local parts = ...

return {
    VERSION = parts.version,
    SUCCESS = "success",
    FAILURE = "failure",
    RUNNING = "running",
    pack = parts.crowd.as_pack,
    crowd = parts.crowd.new,
    on_abort = parts.actions.on_abort,
}
