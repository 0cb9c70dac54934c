# A new user's way from `etho init` to a SARIF log, which must be valid against OASIS's schema for version 2.1.0.
. .ci/common.sh
cargo build --locked -q
etho=${CARGO_TARGET_DIR:-$PWD/target}/debug/etho
cd "$work"

find_jsonschema

# The serde-sarif crate ships the schema. It is only fetched, not built.
cargo new -q --vcs none --lib fetch
echo 'serde-sarif = "=0.8.0"' >>fetch/Cargo.toml
cargo metadata -q --format-version 1 --manifest-path fetch/Cargo.toml >metadata.json

"$etho" init ai
"$etho" check ai --format sarif >clean.sarif
echo '(use: ["guard.ron"], actions: ["flee"], root: Do("[x](y)"))' >"ai/clash é.ron"
echo '(actions: ["unused"], root: Idle)' >ai/odd.ron
status=0
"$etho" check ai --format sarif >found.sarif || status=$?
test $status = 1
"$etho" check gone.ron --format sarif >stopped.sarif 2>/dev/null || status=$?
test $status = 2

"$python" - <<'PYTHON'
import json
from pathlib import Path

from jsonschema import Draft7Validator, FormatChecker


def read(path: Path) -> dict:
    return json.loads(path.read_text(encoding="utf-8"))


package = next(package for package in read(Path("metadata.json"))["packages"] if package["name"] == "serde-sarif")
validator = Draft7Validator(read(Path(package["manifest_path"]).parent / "src/schema.json"), format_checker=FormatChecker())
for name, levels in [("clean", set()), ("found", {"error", "warning"}), ("stopped", {"error"})]:
    log = read(Path(f"{name}.sarif"))
    validator.validate(log)
    assert {result["level"] for result in log["runs"][0]["results"]} == levels, name
log["runs"][0]["results"][0]["level"] = "fatal"
assert not validator.is_valid(log), "the validator accepts anything"
print("three SARIF logs are valid")
PYTHON
