std = "min"
max_line_length = 120
files["types"] = { unused_args = false, ignore = { "241" } }
files["examples/sheep"] = { std = "luajit+love" }
