#!/usr/bin/env bash
# Fuzzes each parser for a time. build.sh copies this beside the program, which is where it runs.
#   run.sh SECONDS [PARSER...]    JOBS parsers at once, by default one for each core
# An input that fails is kept as PARSER-crash-HASH; `./fuzz_parsers --parser=PARSER FILE` repeats it.
set -euo pipefail

seconds=${1:?give the seconds for each parser}
shift
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")"
(($# > 0)) || set -- corpus/*

fuzz() {
  if ./fuzz_parsers "--parser=$2" "corpus/$2" "-dict=$2.dict" "-max_total_time=$1" "-artifact_prefix=$2-" \
    -timeout=10 -rss_limit_mb=2048 -malloc_limit_mb=1024 >"$2.log" 2>&1; then
    echo "$2: $(tail -n 1 "$2.log")"
  else
    echo "$2: FAILED, see $PWD/$2.log"
    return 1
  fi
}
export -f fuzz
printf '%s\n' "${@##*/}" | xargs -n 1 -P "${JOBS:-$(nproc)}" bash -c 'fuzz "$@"' fuzz "$seconds"
