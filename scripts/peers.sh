# Installs the tools that mxtc is compared with, under build/peers.
# shellcheck shell=bash
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/setup.sh"

# install_peer NAME REQUIREMENT...: makes the Python environment build/peers/NAME, once.
install_peer() {
  local environment=$build/peers/$1
  shift
  [[ $(cat "$environment/installed" 2>/dev/null) == "$*" ]] && return
  echo "Installing $* in $environment ..." >&2
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet "$@" >&2
  echo "$*" >"$environment/installed"
}

install_torch() {
  install_peer torch torch torchao==0.18.0 mmasim==2.1.1 nanobind numpy safetensors
}

install_scalesim() { install_peer scalesim scalesim==3.0.0 'numpy==1.26.*'; }

install_packages build test
cmake_options=(-DMXTC_TESTS=ON)
export PYTHONDONTWRITEBYTECODE=1
