#!/usr/bin/env bash
# Remakes the log and the .hp file of one retainer profile. GHC 9.0.2 made the stored ones.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ghc -v0 -O -prof -fprof-auto -eventlog -rtsopts -outputdir . "$here/../programs/Pipeline.hs" -o retainers
env -i ./retainers +RTS -hr -R2 -i0.2 -l-a -RTS > /dev/null
cp retainers.eventlog retainers.hp "$here"
