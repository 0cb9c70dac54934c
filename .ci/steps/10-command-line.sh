# Installed either way, `etho` works outside the checkout: it passes the outside test files, and runs every example
# to the same state from its source and from a pack.
. .ci/common.sh
top=$PWD

# Both installs share the workspace's target folder, so that dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$top/target}
cargo install --locked -q --path crates/cli --root "$work/by-path"
mkdir "$work/repository"
tar -c --exclude=./target --exclude=./.git --exclude=node_modules . | tar -x -C "$work/repository"
git -C "$work/repository" init -q
git -C "$work/repository" add -A
git -C "$work/repository" -c user.name=ci -c user.email=ci@example.invalid commit -qm "The tree under test"
cargo install --locked -q --debug --git "file://$work/repository" --root "$work/by-git" etho-cli

cp -r behaviors "$work/behaviors"
shared=$(realpath ../shared)
cd "$work"
rm -rf repository

state() {
    "$@" --format json | grep -E '"state_hash": "[0-9a-f]{16}"'
}

for etho in by-path/bin/etho by-git/bin/etho; do
    $etho test "$shared/examples" | tail -n 1
    $etho test "$shared/suites/statecharts" | tail -n 1
    $etho test behaviors | tail -n 1
done

for source in $(grep -lE '^ *"?(root|extends)"?:' behaviors/*.ron behaviors/*.json); do
    by-path/bin/etho build "$source" -o one.etho
    by-path/bin/etho run "$source" --agents 100000 --ticks 60 --format json >crowd.json
    grep -q -- '-bit vectors"' crowd.json
    from_source=$(grep '"state_hash"' crowd.json)
    from_pack=$(state by-path/bin/etho run one.etho --agents 100000 --ticks 60 --threads 2)
    test "$from_source" = "$from_pack"

    release=$(state by-path/bin/etho run one.etho --agents 500 --ticks 90)
    debug=$(state by-git/bin/etho run "$source" --agents 500 --ticks 90)
    test "$release" = "$debug"
done
