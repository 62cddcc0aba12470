#!/usr/bin/env bash
# Remakes the log and the runtime's machine-readable report of one run. GHC 9.0.2 made the stored ones.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ghc -v0 -O -eventlog -rtsopts -threaded -outputdir . "$here/Terse.hs" -o machine-readable
env -i ./machine-readable +RTS -l -N2 -tmachine-readable.rts-t --machine-readable -RTS > /dev/null
cp machine-readable.eventlog machine-readable.rts-t "$here"
