#!/usr/bin/env bash
# Installs a build, then uses the program and the CMake package from there alone.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/my prefix"

cmake --install "$1" --prefix "$prefix" >/dev/null
cd "$scratch"
"$prefix/bin/mxtc" init configs
"$prefix/bin/mxtc" diff configs/wgrad_mxfp4.yaml | grep MATCH:
"$prefix/bin/mxtc" sweep configs/sweeps/lanes.yaml --out results
test -s results/results.csv -a -s results/report.html

# It is the installed RTL that counts.
echo 'not verilog' >>"$prefix/share/mxtc/rtl/common/mx_fifo.sv"
status=0
"$prefix/bin/mxtc" diff configs/wgrad_mxfp4.yaml 2>/dev/null || status=$?
test $status = 2

cmake -S "$prefix/share/doc/mxtc/examples/embed" -B embed -G Ninja "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build embed
embed/embed
