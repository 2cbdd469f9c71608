# The commands of `./dev` that need Node: the explorer's tests, its lint and its benchmark.

# Puts the tools of package.json on PATH.
need_node_tools() {
    command -v npm >/dev/null || need nodejs npm
    if ! cmp -s package-lock.json node_modules/installed-lock.json; then
        echo "Installing: the tools of package.json, in node_modules/" >&2
        npm ci --no-audit --no-fund --ignore-scripts >&2
        cp package-lock.json node_modules/installed-lock.json
    fi
    PATH=$PWD/node_modules/.bin:$PATH
}

need_browser() {
    [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || need chromium fonts-dejavu-core
    need_node_tools
    configure_for_tests build
    build build --target scenedb
}

# run_browser [NAME...]: tests/browser/test_NAME.js, or all of them.
run_browser() {
    need_browser
    local name files=()
    for name in "${@:-*}"; do files+=(tests/browser/test_$name.js); done
    node --test --test-reporter=spec "${files[@]}"
}

lint_page() {
    need_node_tools
    sources '*.js' '*.css' '*.html' | xargs prettier --log-level warn --check
    sources '*.js' | xargs eslint --max-warnings 0
    tsc
}

format_page() {
    need_node_tools
    sources '*.js' '*.css' '*.html' | xargs prettier --log-level warn --write
}

# Takes the options of `./dev bench`.
bench_explorer() {
    case " $* " in
    *" --help "*) echo 'The rows of the explorer follow; `--only explorer` runs just them.' && return ;;
    *" --only explorer "*) ;;
    *" --only "* | *" --growth "*) return ;;
    esac
    need_browser
    node tests/bench/explorer.js "$@"
}
