#!/usr/bin/env bash
# Packs the program, its docs, its examples and the Python package into dist/, for each OS/ARCH given or else for all six.
# Windows gets a zip file, which needs the zip program.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}

# With the docs comes all that they link to or run.
contents=(README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs examples proto python/pyproject.toml python/src
  tools/check tools/peers tools/problems envs/cluster/traces/applications.csv models/builtin/*.yaml)
version=$(git describe --tags --always --dirty)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist
for platform; do
  name=ppotrain-${version//\//-}-${platform/\//-}
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} "${GO:-go}" build -trimpath -ldflags=-s -o "$stage/$name/" ./cmd/ppotrain
  git archive HEAD "${contents[@]}" | tar -x -C "$stage/$name"
  if [[ $platform = windows/* ]]; then
    archive=dist/$name.zip
    (cd "$stage" && zip -qr - "$name") >"$archive"
  else
    archive=dist/$name.tar.gz
    tar -C "$stage" -czf "$archive" "$name"
  fi
  echo "$archive"
done
