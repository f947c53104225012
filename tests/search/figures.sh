#!/bin/sh
# Usage: figures.sh BUILD FILE...
# Prints, for each file and strategy, the mean number of runs to the first failure over seeds 1 to
# 20. A dash means that some seed found none.
set -eu
build=$1
shift
seeds=20
max_runs=20000
strategies='portfolio reads-from pos pct random'

mean_runs() {
    total=0
    for seed in $(seq $seeds); do
        runs=$("$build/subloop" fuzz "$1" --strategy "$2" --seed "$seed" --runs $max_runs --jobs 1 \
            --json --out "$build/search-figures" 2>/dev/null |
            sed -n 's/.*"first_failure": *\([0-9][0-9]*\).*/\1/p')
        if [ -z "$runs" ]; then
            echo -
            return
        fi
        total=$((total + runs))
    done
    echo "$((total / seeds)).$((total * 10 / seeds % 10))"
}

printf '%-22s' ''
for strategy in $strategies; do
    printf '%12s' "$strategy"
done
echo
for file; do
    printf '%-22s' "$(basename "$file" .yaml)"
    for strategy in $strategies; do
        printf '%12s' "$(mean_runs "$file" "$strategy")"
    done
    echo
done
rm -rf "$build/search-figures"
