#!/usr/bin/env bash
# The experiments of Lera and Guerrero's repository, acsicuib/DRL-AC-Allocation, on generated instances of their sizes:
# five weights, 50 validation and 30 test instances, and the genetic searches with 100 generations.
#
# It writes a Markdown table for each size, and the figure of one instance's fronts, into the folder that is given, by
# default runs/lera. It needs ppotrain on the PATH. Run it again to continue after a stop.
set -euo pipefail
out=${1:-runs/lera}

for jobs in ${JOBS:-9 12}; do
  for devices in ${DEVICES:-499 999 1499 1999}; do
    size=(--jobs "$jobs" --devices "$devices")
    run=$out/${jobs}_$devices
    [ ! -s "$run.md" ] || continue
    ppotrain pareto "${size[@]}" --weights 100,t0.75,55,t0.25,010 --dir "$run" >/dev/null
    ppotrain gen "${size[@]}" --count 30 --seed 1290 --out "$run.npz"
    tables=$(ppotrain compare ppo="$run" --data "$run.npz" --methods cloud,random,single,ga,nsga2 --metric objective --format markdown)
    printf '## %s tasks on %s devices and the cloud\n\n%s\n\n' $((jobs * jobs)) "$devices" "$tables" >"$run.md"
  done
done
cat "$out"/*_*.md >"$out/tables.md"

# Their figure is of 81 tasks on 999 devices, with NSGA-II at up to 400 generations.
run=$out/9_999
if [ -d "$run" ]; then
  ppotrain eval --dir "$run" --data "$run.npz" --methods ppo,cloud --generations 400 --plot "$out/fronts.png" >/dev/null
fi
echo "wrote $out/tables.md"
