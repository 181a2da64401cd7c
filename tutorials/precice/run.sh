#!/usr/bin/env bash
# Runs the two participants, and stops both if one fails or a minute passes.
# Usage: run.sh FOLDER, where FOLDER holds panel_solid and panel_fluid.
set -euo pipefail

config=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/precice-config.xml
programs=$(realpath "${1:?Name the folder that holds panel_solid and panel_fluid.}")

# A new folder, since the address file that a killed run leaves would mislead the next one.
folder=$(mktemp -d)
stop() {
  jobs -pr | xargs -r kill 2>/dev/null || true
  wait
  rm -rf "$folder"
}
trap stop EXIT
cd "$folder"

# Each participant reports its exit status here, so that the first failure is seen at once.
mkfifo ended
exec 3<>ended
for name in solid fluid; do
  (
    trap 'kill $! 2>/dev/null || true; wait' TERM
    timeout 60 "$programs/panel_$name" "$config" &
    wait $! && echo 0 >&3 || echo "$?" >&3
  ) &
done
for _ in solid fluid; do
  read -r status <&3
  ((status == 0)) || exit "$status"
done
