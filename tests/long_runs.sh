# The commands that take too long for every change. `./dev` sources this, and lends it its functions.

. tests/released.sh

command_coverage() {
    need gcovr
    configure_for_tests build-coverage -DSCENEDB_INSTALL=OFF -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_FLAGS="--coverage -fprofile-update=atomic" -DCMAKE_C_FLAGS_DEBUG=-O0
    build build-coverage
    find build-coverage -name '*.gcda' -delete
    local folder status=0 report=build-coverage/report
    ctest --test-dir build-coverage -j "$JOBS" --output-on-failure --no-tests=error >&2 || status=$?
    mkdir -p $report
    gcovr -j "$JOBS" --filter '(storage|db|query)/' --json $report/lines.json \
        --html-details $report/index.html build-coverage/CMakeFiles/scenedb_objects.dir
    for folder in storage db query; do
        gcovr --add-tracefile $report/lines.json --filter $folder/ |
            awk -v name=$folder/ '/^TOTAL/ { printf "%-9s%5.1f%% of %d lines\n", name, 100 * $3 / $2, $2 }'
    done
    echo "Line by line: $report/index.html"
    return $status
}

command_bench() {
    need_entt
    configure_for_tests build
    build_released
    export SCENEDB_RELEASED=$RELEASED/libscenedb.so
    build build --target bench scenedb_python
    [[ " $* " =~ " --only "(python|explorer|csharp)" " ]] || build/tests/bench/bench "$@"
    PYTHONPATH=build/python "$PYTHON" -B tests/bench/bench.py "$@"
    . packaging/nuget.sh
    bench_on_dotnet "$@"
    . tests/browser/commands.sh
    bench_explorer "$@"
}

# Only the sanitizers see a leak after a failed call; the other trials are quicker without them.
command_faults() {
    configure_for_tests build
    configure_with_sanitizers
    build build --target faults_kill faults_power faults_damage faults_full faults_salvage
    build build-asan --target faults_failures
    for program in build/tests/faults/faults_{kill,power,damage,full,salvage} \
        build-asan/tests/faults/faults_failures; do
        SCENEDB_FAULTS=1 "$program"
    done
}

command_stress() {
    configure_for_tests build
    build build --target follow_stress
    SCENEDB_STRESS_COMMITS=${1:-100000} build/tests/follow/follow_stress
}

command_races() {
    local program programs=(follow/follow_threads batch/batch_committer saves/saves_memory)
    configure_for_tests build-tsan -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-g1 -O1" \
        -DSCENEDB_SANITIZE=thread
    build build-tsan --target "${programs[@]#*/}"
    for program in "${programs[@]}"; do "build-tsan/tests/$program"; done
}

command_posix() {
    configure_for_tests build-posix -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1 \
        -DSCENEDB_PLAIN_POSIX=ON -DSCENEDB_PYTHON=OFF -DSCENEDB_INSTALL=OFF
    build build-posix -j "$JOBS"
    ctest --test-dir build-posix -j "$JOBS" --output-on-failure --no-tests=error "$@"
}

command_fuzz() {
    local seconds=600 name
    [[ ${1:-} =~ ^[0-9]+$ ]] && seconds=$1 && shift
    (($#)) || set -- $(basename -s .c tests/fuzz/fuzz_*.c | sed 's/^fuzz_//')
    need "${FUZZ_PACKAGES[@]}"
    configure_for_tests build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_FLAGS_DEBUG="-g -O1" -DSCENEDB_WERROR=OFF \
        -DSCENEDB_SANITIZE=fuzzer-no-link,address,undefined
    for name in "$@"; do
        build build-fuzz --target "fuzz_$name"
        mkdir -p "build-fuzz/corpus/$name"
        [ ! -d "tests/fuzz/corpus/$name" ] || cp "tests/fuzz/corpus/$name"/* "build-fuzz/corpus/$name"
        "build-fuzz/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=25 \
            -artifact_prefix=build-fuzz/ "build-fuzz/corpus/$name"
    done
}
