# The manual builds as a book, no link or anchor is dead in it or in the plain files, and every code block is accounted for.
. .ci/common.sh
tools=$cache/docs
[ -x "$tools/bin/mdbook" ] || micromamba create -y -q -p "$tools" -c conda-forge mdbook=0.5 lychee=0.23 ruff=0.16 mypy=2.3
if [ -z "${ETHO:-}" ]; then
    cargo build --locked -q --release -p etho-cli
    ETHO=${CARGO_TARGET_DIR:-target}/release/etho
fi
export PATH=$tools/bin:$PATH

lint_python tests/dist
lint_python .ci/docs
mypy --strict --cache-dir "$work/mypy" .ci/docs

mdbook build --dest-dir "$work/book"
grep -q GOAP "$work"/book/searchindex*.js
links() { lychee --offline --include-fragments --no-progress "$@"; }
links ./*.md docs
# The page for a missing address links to the top of a web site, which a folder does not have.
links --exclude-path 404.html "$work/book"

python3 .ci/docs/check.py "$ETHO"
