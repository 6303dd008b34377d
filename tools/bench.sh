#!/usr/bin/env bash
# Times whole commands of bin/ppotrain, in turn with the JAX and PyTorch peers if $PPOTRAIN_PYTHON can run them. The peak
# memory needs GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PPOTRAIN_PYTHON:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# milliseconds FLAGS... prints the time of the whole train command, over its 60 updates.
milliseconds() {
  local TIMEFORMAT=%R
  rm -rf "$scratch/train"
  { time bin/ppotrain train "$@" --updates 60 --validate-every 60 --dir "$scratch/train" >/dev/null 2>&1; } 2>&1 |
    awk '{ print 1000 * $1 / 60 }'
}

# compare PEER JOBS DEVICES PEER_UPDATES sets the peer's updates, without its start-up, against the whole train command.
compare() {
  local size=(--jobs "$2" --devices "$3") theirs
  theirs=$("$python" "tools/peers/$1_baseline.py" "${size[@]}" --updates "$4" | tail -n 1)
  awk -v what="$2 x $3: $1" -v theirs="${theirs%% *}" -v ours="$(milliseconds "${size[@]}")" \
    -v every="$(milliseconds "${size[@]}" --quiet-advantage 0)" 'BEGIN {
      printf "%s %.1f ms an update, ppotrain %.1f (ratio %.2f), with every episode %.1f (ratio %.2f)\n",
        what, 1000 * theirs, ours, 1000 * theirs / ours, every, 1000 * theirs / every }'
}

measure() {
  echo "ppotrain ${*//$scratch/runs}"
  if command time -f '' true 2>/dev/null; then
    command time -o "$scratch/time" -f '  %e s, at most %M kB' bin/ppotrain "$@" 2>"$scratch/log" | tail -n 1
    cat "$scratch/time"
  else
    bin/ppotrain "$@" 2>"$scratch/log" | tail -n 1
  fi
}

# avx512 JOBS DEVICES UPDATES prints the least CPU time of seven turns without AVX-512, and of seven with it.
avx512() {
  local TIMEFORMAT='%U %S' state
  for _ in {1..7}; do
    for state in off on; do
      { time GODEBUG=cpu.avx512f=$state bin/ppotrain bench train --jobs "$1" --devices "$2" --updates "$3" --threads 1 \
        --quiet-advantage 0 >/dev/null 2>&1; } 2>&1
    done
  done | awk -v size="$1 x $2" -v updates="$3" '
    { ms = 1000 * ($1 + $2) / updates; if (NR <= 2 || ms < best[NR % 2]) best[NR % 2] = ms }
    END { printf "%s: AVX2 %.1f ms, AVX-512 %.1f ms, ratio %.2f\n", size, best[1], best[0], best[1] / best[0] }'
}

if [[ $(bin/ppotrain --version) = *avx512* ]]; then
  avx512 3 9 100
  avx512 20 10 15
  avx512 9 999 30
fi
if "$python" -c 'import jax' 2>/dev/null; then
  compare jax 3 9 60
  for _ in 1 2 3 4 5; do compare jax 20 10 60; done
  compare jax 9 999 10
else
  echo "no comparison with JAX: set PPOTRAIN_PYTHON to a Python that has it"
fi
if "$python" -c 'import torch' 2>/dev/null; then
  compare torch 20 10 10
fi
measure pareto --jobs 20 --devices 10 --dir "$scratch/placement"
measure pareto --jobs 20 --devices 10 --dir "$scratch/alone" --threads 1
measure pareto --env workflow --dir "$scratch/workflow"
measure bench train --jobs 20 --devices 100
measure bench train --jobs 64 --updates 3
measure bench train --jobs 128 --updates 1
measure bench train --encode-every 1 --updates 1
bin/ppotrain gen --jobs 64 --out "$scratch/large.npz" >/dev/null
measure inspect "$scratch/large.npz"

"${GO:-go}" build -tags purego -o "$scratch/portable" ./cmd/ppotrain
"$scratch/portable" bench train --updates 5
bin/ppotrain bench train --updates 5
