#!/usr/bin/env bash
# Checks that the checkout gives the release's bytes: checkpoints of short runs, place's schedules and simulated
# clusters. It builds both programs, unless it is given them:
#
#   tools/same_as_release.sh [RELEASE_PROGRAM [CURRENT_PROGRAM]]
set -euo pipefail
release=${1:+$(realpath "$1")} current=${2:+$(realpath "$2")}
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ -z "$release" ]; then
  release=$scratch/ppotrain-release
  mkdir "$scratch/source"
  git archive "$(cat tools/release/commit)" | tar -x -C "$scratch/source"
  "${GO:-go}" -C "$scratch/source" build -buildvcs=false -o "$release" ./cmd/ppotrain
fi
if [ -z "$current" ]; then
  current=$scratch/ppotrain-current
  "${GO:-go}" build -o "$current" ./cmd/ppotrain
fi

mkdir "$scratch/inputs" "$scratch/release" "$scratch/current"
cp examples/{video.yaml,platform.csv,workload.csv} "$scratch/inputs"
for name in workflow jobshop; do
  git show "$(cat tools/release/commit):internal/builtin/$name.safetensors" >"$scratch/inputs/$name.safetensors"
done
cd "$scratch"
"$release" gen --env workflow --tasks 30,60 --count 3 --out inputs/workflows.npz >/dev/null
"$release" gen --env workflow --graphs flexible-jobshop --tasks 40,60 --count 1 --out inputs/flexible.npz >/dev/null
"$release" gen --jobs 5 --devices 6 --count 1 --out inputs/placement.npz >/dev/null
awk 'BEGIN { # 8 jobs on 5 machines, in the standard text form
  print 8, 5
  for (j = 0; j < 8; j++) for (k = 0; k < 5; k++)
    printf "%d %d%s", (j + k * (j % 4 + 1)) % 5, (37 * j + 23 * k + 11 * j * k) % 89 + 1, k < 4 ? " " : "\n"
}' >inputs/jobshop.txt

failed=0

# content FILE prints what must agree. The header of a state file holds timings, so only its tensors count.
content() {
  case $1 in
    */state/*) tail -c +$((9 + $(od -An -N4 -tu4 "$1"))) "$1" ;;
    *) cat "$1" ;;
  esac
}

# same NAME FILES ARGUMENTS... runs both programs, each in a folder of its own, and compares the files that the
# pattern FILES matches. Standard output is the file NAME.out. The current program also gets the flags in $original,
# which give later settings the release's values.
same() {
  local name=$1 pattern=$2 side file count=0 different= more=
  shift 2
  for side in release current; do
    [ $side = release ] || more=${original:-}
    if ! (cd $side && "${!side}" "$@" $more >"$name.out" 2>"$name.log"); then
      echo "FAILED     $name: the $side program, given $*"
      cat "$side/$name.log"
      failed=1
      return
    fi
  done
  for file in release/$pattern; do
    file=${file#release/} count=$((count + 1))
    if [ ! -s "release/$file" ] || ! cmp -s <(content "release/$file") <(content "current/$file"); then
      different+=" $file"
    fi
  done
  if [ -n "$different" ]; then
    echo "DIFFERENT  $name:$different"
    failed=1
  else
    echo "same       $name ($count compared)"
  fi
}

# trains NAME ARGUMENTS... compares the best checkpoints. These could be the untrained ones, so it also compares the
# states, which hold the last parameters and the optimiser.
trains() {
  same "$1" "$1/*/*.safetensors" "${@:2}" --dir "$1" --updates 4 --envs 8 --validate-every 2 --validation-count 4
}

# places NAME FILE ARGUMENTS...
places() { same "$1" "$1.json" place "../inputs/$2" "${@:3}" --out "$1.json"; }

original='--least-probability 0' trains placement pareto --jobs 5 --devices 6 --weights 55,73,100
original='--least-probability 0 --tie-share 0' \
  trains capacity train --jobs 4 --devices 6 --capacity 3 --encode-every 2 --group 2 --normalize-advantages
trains workflow pareto --env workflow --tasks 10,40 --weights 55,100
trains conditioned train --env workflow --tasks 10,40 --conditioned
trains jobshop train --env workflow --graphs jobshop,flexible-jobshop --tasks 20,50 --time-weight 1
original='--horizon 0' trains cluster train --env cluster --jobs 8,12 --nodes 4

# The built-in checkpoints have been trained again, so both programs play the release's, as those of a run.
for side in release current; do
  cp -r $side/conditioned $side/builtin-workflow
  cp -r $side/jobshop $side/builtin-jobshop
  cp inputs/workflow.safetensors $side/builtin-workflow/models/wany.safetensors
  cp inputs/jobshop.safetensors $side/builtin-jobshop/models/w100.safetensors
done
workflow=(--dir builtin-workflow) jobshop=(--dir builtin-jobshop)

places place-video video.yaml --platform ../inputs/platform.csv --methods ppo,greedy,heft,moheft "${workflow[@]}"
places place-workflow workflows.npz --instance 1 --methods ppo "${workflow[@]}"
places place-sampled workflows.npz --instance 2 --methods ppo --episodes 12 --samples 8 --billing busy "${workflow[@]}"
places place-weight workflows.npz --methods ppo --time-weight 0.7 "${workflow[@]}"
places place-baselines workflows.npz --methods greedy,heft,moheft,random,nsga2 \
  --draws 20 --population 20 --generations 5
places place-trained workflows.npz --methods ppo --dir workflow
places place-placement placement.npz --methods ppo --dir placement
places place-jobshop jobshop.txt --methods ppo "${jobshop[@]}"
places place-rules jobshop.txt --methods spt,mwkr,mopnr
places place-flexible flexible.npz --methods ppo "${jobshop[@]}"

same simulate simulate.out cluster simulate --jobs 20 --nodes 8 --policy fifo,tiresias,optimus --json
same simulate-trained 'simulate-trained.[oc]*' \
  cluster simulate --workload ../inputs/workload.csv --nodes 16 --policy ppo --dir cluster --json \
  --out simulate-trained.csv

if [ $failed = 1 ]; then
  trap - EXIT
  echo "the results differ from the release's; both sets are in $scratch" >&2
  exit 1
fi
