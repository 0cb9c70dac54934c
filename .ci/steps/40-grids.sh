# Every scenario of the Moving AI maps in ../shared/suites/grids must have its published length, to 0.01.
cargo build --locked -p etho-cli
etho=${CARGO_TARGET_DIR:-target}/debug/etho
checked=0
for scenarios in ../shared/suites/grids/*.map.scen; do
    while read -r _ _ _ _ x y to_x to_y expected; do
        length=$("$etho" path "${scenarios%.scen}" "$x,$y" "$to_x,$to_y" --format json | sed -n 's/.*"length": \([0-9.]*\).*/\1/p')
        if ! awk -v a="$length" -v b="$expected" 'BEGIN { exit !(a != "" && a - b <= 0.01 && b - a <= 0.01) }'; then
            echo "$scenarios: $x,$y to $to_x,$to_y has length $length, not $expected" >&2
            exit 1
        fi
        checked=$((checked + 1))
    done < <(tail -n +2 "$scenarios" | tr -d '\r')
done
echo "$checked path lengths match"
[ "$checked" -ge 300 ]
