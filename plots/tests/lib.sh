# shellcheck shell=bash
# Sourced by condlab-report's tests: result files whose figures are known.
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/tests/lib.sh"

export G_SLICE=always-malloc # so that LeakSanitizer can follow an older GLib's pointers

# rows WORKLOAD LABEL SIZES COUNTERS TIME...: a repetition for each time. COUNTERS are JSON members,
# in which @ stands for that time.
rows() {
    local name="$1/$2/$3/env:${environment:-free}/manual_time" counters=$4 round=0 time
    for time in "${@:5}"; do
        printf '{"name": "%s", "run_type": "iteration", "repetition_index": %d, ' "$name" $((round++))
        printf '"real_time": %s, "time_unit": "ns"%s}\n' "$time" "${counters:+, ${counters//@/$time}}"
    done
}

ring() {
    rows throughput/ring "$1" "threads:$2/notify:locked" '"cpu_ns": @' "${@:3}"
}

# failed WORKLOAD LABEL SIZES MESSAGE
failed() {
    printf '{"name": "%s/%s/%s/env:free", "error_occurred": true, "error_message": "%s"}\n' "$@"
}

# Makes a file of the rows on standard input.
result_file() {
    printf '{"context": {"condlab_format": "1", "condlab_cpu": "%s", "condlab_cores": "2",' "${cpu:-Model A}"
    printf ' "condlab_missing": "%s"},\n' "${missing:-}"
    echo '"benchmarks": ['
    sed '$!s/$/,/'
    echo ']}'
}

# verdict LABEL VERDICT SCRIPTS [MEMBERS]
verdict() {
    printf '{"impl": "%s", "mode": "explore", "verdict": "%s", "scripts": %d%s}\n' "${@:1:3}" "${4:+, $4}"
}

verdict_file() {
    echo '{"condlab_stress_format": 1, "verdicts": ['
    sed '$!s/$/,/'
    echo ']}'
}

# every_family LABEL TIME: rows for each kind of plot.
every_family() {
    local label=$1 times=("$2" $(($2 + 1)) $(($2 + 2)))
    ring "$label" 2 "${times[@]}"
    ring "$label" 16 "${times[@]}"
    rows throughput/queue "$label" producers:4/consumers:4/capacity:8/work:0/notify:locked \
        '"cpu_ns": @' "${times[@]}"
    rows latency/wake "$label" gap:100us '"p50_ns": @, "p99_ns": @e1, "max_ns": @e2' "${times[@]}"
    rows fairness/signal "$label" waiters:2 \
        '"jain": 0.8, "share_0": 0.25, "share_1": 0.75, "order_0_1": 1, "order_1_0": 1' "${times[@]}"
}

# shows FILE PATTERN: a line matches, once tags are spaces and each run of spaces is one.
shows() {
    sed 's/<[^>]*>/ /g' "$1" | tr -s ' ' >"$scratch/shown"
    grep -qE -- "$2" "$scratch/shown" || fail "$1 does not show: $2"
}
