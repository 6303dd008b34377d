#!/usr/bin/env bash
# Runs go test with the given arguments, and lists the tests that were skipped, with their reasons. Where the
# reference data is there, it fails unless the tests found all that they looked for in it.
set -euo pipefail
cd "$(dirname "$0")/.."
events=$(mktemp)
trap 'rm -f "$events"' EXIT

go -C tools/lint build -o "$PWD/bin/" gotest.tools/gotestsum
# Go's cache of results does not notice a change to files outside the module, such as the data.
bin/gotestsum --format-hide-empty-pkg --jsonfile "$events" -- -count=1 "$@"

if [ -z "${PPOTRAIN_DATA:-}" ] && [ ! -d ../shared/data ]; then
  echo "there is no reference data in ../shared/data, and PPOTRAIN_DATA is not set: its tests were skipped"
elif grep -q 'the reference data is absent' "$events"; then
  echo "tests were skipped because ${PPOTRAIN_DATA:-../shared/data} lacks their files: see the list above" >&2
  exit 1
elif ! grep -q '"Key":"reference"' "$events"; then
  echo "no test read the reference data in ${PPOTRAIN_DATA:-../shared/data}" >&2
  exit 1
fi
