# Real Neovim and Helix drive `etho lsp`, set up as the docs say; then the VS Code extension is checked and packaged.
. .ci/common.sh
root=$PWD
editors=$root/crates/lsp/editors
prefix=$cache/editors
[ -x "$prefix/bin/hx" ] || micromamba create -y -q -p "$prefix" -c conda-forge nvim=0.12 helix=25.07
command -v luacheck > /dev/null || apt_install lua-check
(cd "$editors" && luacheck -q neovim.lua)
[ -n "${ETHO:-}" ] || cargo build --locked -q

mkdir -p "$work"/{bin,config/helix,config/nvim}
ln -s "$(realpath "${ETHO:-${CARGO_TARGET_DIR:-target}/debug/etho}")" "$work/bin/etho"
block docs/editors.md lua > "$work/config/nvim/init.lua"
block docs/editors.md toml > "$work/config/helix/languages.toml"
cp -r behaviors "$work/my behaviors"
(
    export PATH=$work/bin:$prefix/bin:$PATH
    export XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work XDG_DATA_HOME=$work XDG_STATE_HOME=$work
    cd "$work/my behaviors"
    git init -q .
    timeout 300 nvim --headless -n -c "autocmd VimEnter * ++nested luafile $editors/neovim.lua" < /dev/null
    grep -q '"health": ' fighter.ron
    grep -q '"health = 49"' boss.test.ron
    "$editors/helix.sh"
    grep -q '"vigor < 20"' soldier.ron
    etho check --deny-warnings boss.ron boss.test.ron soldier.ron soldier.test.ron
)

cd "$editors/vscode"
[ -d node_modules ] || npm ci --no-audit --no-fund
npm run --silent check
npm run --silent package
python3 -m zipfile -l etho.vsix | grep -c -E 'extension/(dist/extension.js|ron.tmLanguage.json|package.json) ' | grep -qx 3
