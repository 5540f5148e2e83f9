# shellcheck shell=bash
# What the other scripts share: the packages that Lull needs, and how to get and build with them.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

# Succeeds if a row of scripts/packages.txt is satisfied.
is_present() {
  local package=$1 probe=$2
  if has_apt; then
    [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1)" = installed ]
    return
  fi
  case $probe in
    command:*) command -v "${probe#*:}" ;;
    library:*) pkg-config --exists "${probe#*:}" ;;
    header:*) cc -E -include "${probe#*:}" - </dev/null ;;
    archive:*) [ -f "$(cc -print-file-name="lib${probe#*:}.a")" ] ;;
  esac >/dev/null 2>&1
}

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Usage: install_packages GROUP...
install_packages() {
  local group package probe missing=()
  while read -r group package probe; do
    if [[ " $* " == *" $group "* ]] && ! is_present "$package" "$probe"; then
      missing+=("$package")
    fi
  done <"$root/scripts/packages.txt"
  [ ${#missing[@]} -gt 0 ] || return 0

  if ! has_apt; then
    echo "Install your system's versions of these Debian packages, then try again: ${missing[*]}" >&2
    exit 1
  fi
  if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
    echo "Run this as root, then try again: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing these packages: ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

can_build_window() {
  pkg-config --exists 'gtk4 >= 4.8' 'libadwaita-1 >= 1.2'
}

# Usage: configure FOLDER [MESON-OPTION...]
configure() {
  local folder=$1 options=(-Dgui=true) log
  shift
  if ! can_build_window; then
    echo "The window needs GTK 4.8 and libadwaita 1.2. Building only the command line." >&2
    options=(-Dgui=false)
  fi
  [ ! -f "$folder/build.ninja" ] || options+=(--reconfigure)
  if ! log=$(meson setup "${options[@]}" "$@" "$folder" "$root" 2>&1); then
    echo "$log" >&2
    return 1
  fi
}

# Usage: build FOLDER [MESON-OPTION...]
build() {
  configure "$@" && ninja -C "$1" >&2
}
