#!/usr/bin/env bash
# Installs what is missing of a list such as config/packages.txt, on Debian and Ubuntu: config/install-packages.sh FILE...
# A line names a package and its witness: a command, a header, or a pattern of an absolute path.
set -euo pipefail

missing=()
while read -r package witness; do
  command -v "$witness" >/dev/null || { [[ $witness == /* ]] && compgen -G "$witness" >/dev/null; } ||
    compgen -G "/usr/include/$witness" >/dev/null ||
    compgen -G "/usr/local/include/$witness" >/dev/null || compgen -G "/usr/include/*-linux-gnu/$witness" >/dev/null ||
    missing+=("$package")
done < <(grep -hv '^#' "$@")
((${#missing[@]})) || exit 0

echo "Missing packages: ${missing[*]}" >&2
if ! command -v apt-get >/dev/null; then
  echo "Install this system's equivalents of these Debian packages, then run this script again." >&2
  exit 1
fi
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
