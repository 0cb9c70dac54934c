"""Holds the examples against schemas/ with the jsonschema package: each must pass, and fail with a field misspelt.

Usage: validate_schemas.py CONVERTED FILE.., where CONVERTED is the output of `cargo xtask json`.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

# Their keys are the user's own names, so any spelling is right.
MAPS = {
    "params",
    "inputs",
    "vars",
    "shared",
    "tokens",
    "enums",
    "defs",
    "trees",
    "curves",
    "action_sets",
    "answer",
    "of",
}


def load(path: str) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def fields(value: Any, is_map: bool = False) -> Iterator[tuple[dict[str, Any], str]]:
    """Each field at any depth, with the object that holds it."""
    if isinstance(value, list):
        for item in value:
            yield from fields(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not is_map:
                yield value, key
            yield from fields(item, not is_map and key in MAPS)


def main(converted: str, *paths: str) -> None:
    validators = {kind: Draft202012Validator(load(f"schemas/{kind}.schema.json")) for kind in ("source", "test")}
    for validator in validators.values():
        Draft202012Validator.check_schema(validator.schema)
    examples = load(converted) | {path: load(path) for path in paths}
    misspelt: set[tuple[str, str]] = set()
    for path, example in examples.items():
        kind = "test" if ".test." in path else "source"
        for error in validators[kind].iter_errors(example):
            sys.exit(f"{path}: {error.json_path}: {error.message}")
        for holder, key in list(fields(example)):
            if (kind, key) not in misspelt:
                misspelt.add((kind, key))
                holder[key + "x"] = holder.pop(key)
                if validators[kind].is_valid(example):
                    sys.exit(f"{path}: the schema accepts `{key}x`")
                holder[key] = holder.pop(key + "x")
    if not misspelt:
        sys.exit("no examples were found")
    print(f"{len(examples)} files accepted, {len(misspelt)} misspelt fields rejected")


main(*sys.argv[1:])
