#!/usr/bin/env bash
# docs_test.sh MXTC Config|Command|Snippet|Transcript: runs every shipped config, or from the manual
# every mxtc command in an `sh` block, every `yaml` block, or every `console` block, which must
# print what it shows. Each command must exit with 0, or with 1 if it shows a mismatch. What needs
# Yosys is left to testbenches/study/cost.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
pages=("$root"/README.md "$root"/docs/*.md)
program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

ran=0
mxtc() {
  echo "mxtc $*"
  "$program" "$@" >/dev/null
  ran=$((ran + 1))
}

# blocks LANGUAGE PAGE...: the fenced blocks, each with the fence that closes it.
blocks() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`$1/!p}" "${@:2}"
}

# checkpoint FILE TENSOR SHAPE: stands in for a download, with one BF16 tensor of zeros.
checkpoint() {
  local bytes=$((2 * ${3//,/*}))
  mkdir -p "$(dirname "$1")"
  printf '\0\1\0\0\0\0\0\0%-256s' \
    "{\"$2\": {\"dtype\": \"BF16\", \"shape\": [$3], \"data_offsets\": [0, $bytes]}}" >"$1"
  truncate -s "+$bytes" "$1"
}

every_Config() {
  checkpoint configs/gpt2/model.safetensors h.0.attn.c_proj.weight 768,768
  local config command
  for config in configs/{,formats/,profiles/,sweeps/,claims/}*.yaml; do
    command=run
    ! grep -q '^device:' "$config" || command=project
    mxtc $command "$config"
    ! grep -q '^sweep:' "$config" || mxtc sweep "$config" --out "out/$ran"
  done
  ((ran > 20))
}

every_Command() {
  # Stand-ins for the files that the manual leaves to its reader.
  cp -r "$root/examples" .
  cp -r "$root/rtl" my_rtl
  cp configs/sweeps/bandwidth.yaml big.yaml
  checkpoint model.safetensors h.0.attn.c_proj.weight 64,64
  mxtc run configs/formats/bf16.yaml --out t4.npy

  local page commands
  for page in "${pages[@]}"; do
    commands=$(blocks sh "$page" | sed -e ':join' -e '/\\$/{N; s/\\\n//; b join}' |
      sed -n -E 's/^(scripts\/)?(mxtc |[a-z]+=)/\2/p' |
      { grep -v -E 'mxtc synth|--area' || true; })
    rm -rf out
    eval "$commands"
  done
  ((ran > 20))
}

every_Snippet() {
  checkpoint gpt-oss-20b/model.safetensors model.layers.0.mlp.experts.down_proj 6,32,64
  printf 'Layer,M,N,K\nfc,1,1000,2048\n' >resnet50.csv
  blocks yaml "${pages[@]}" | csplit -s -z --suppress-matched -f snippet - '/^```$/' '{*}'
  local snippet
  for snippet in snippet*; do
    case $(<"$snippet") in
      device:*) mxtc project configs/train_llama3_70b_mx.yaml --set "$(sed 's/: /=/' "$snippet")" ;;
      sweep:*) mxtc sweep "$snippet" --set 'workload={m: 1, n: 1, k: 1}' --out "out/$ran" ;;
      *) mxtc run "$snippet" ;;
    esac
  done
  ((ran > 5))
}

every_Transcript() {
  cp -r "$root/examples" .
  mkdir scripts
  ln -s "$program" scripts/mxtc
  blocks console "${pages[@]}" | grep -v '^```' >shown
  local command status expected
  sed -n 's/^\$ //p' shown | while read -r command; do
    echo "\$ $command"
    status=0
    PATH=$PWD/scripts:$PATH bash -o pipefail -c "$command" </dev/null >output || status=$?
    cat output
    expected=0
    ! grep -q '^MISMATCH' output || expected=1
    ((status == expected)) || echo "exit status $status, expected $expected"
  done >printed
  test -s shown
  diff shown printed
}

"$program" init configs >/dev/null
"every_$2"
