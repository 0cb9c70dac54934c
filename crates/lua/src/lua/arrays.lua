-- Loops between Lua's arrays and the native half's memory. LuaJIT compiles them, and they are then several times as
-- fast as calls to its C interface. Each gives false if that interface has to do the work after all.
local jit = rawget(_G, "jit")
local has_ffi, ffi = pcall(require, "ffi")
if not (jit and has_ffi) then return {} end

local rawget, rawset, type = rawget, rawset, type
local floats, bytes, indices = ffi.typeof("float *"), ffi.typeof("uint8_t *"), ffi.typeof("const uint32_t *")
local arrays = {}

function arrays.read_floats(array, address, count)
    if not jit.status() then return false end
    local to = ffi.cast(floats, address)
    for position = 1, count do
        local value = rawget(array, position)
        if type(value) ~= "number" then return false end
        to[position - 1] = value
    end
    return true
end

function arrays.read_bools(array, address, count)
    if not jit.status() then return false end
    local to = ffi.cast(bytes, address)
    for position = 1, count do
        local value = rawget(array, position)
        if value == true then
            to[position - 1] = 1
        elseif value then
            return false
        end
    end
    return true
end

function arrays.write_indices(array, address, count)
    if not jit.status() then return false end
    local from = ffi.cast(indices, address)
    for position = 1, count do rawset(array, position, from[position - 1] + 1) end
    return true
end

return arrays
