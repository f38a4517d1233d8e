# Sourced by the other scripts. `set_up [EXTRA]` installs the checkout into .venv if need be.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
venv=$root/.venv

fail() {
  echo "redzone: error: $*" >&2
  exit 125
}

# A stamp is written last, so an interrupted set-up is done again. A venv cannot be moved.
stamp() { echo "$root" | cat - "$root/pyproject.toml" | cksum; }
is_stamped() { [ -x "$venv/bin/python" ] && [ "$(cat "$venv/.$1" 2>/dev/null)" = "$(stamp)" ]; }

make_venv() {
  local python
  for python in python3 python3.{14..11}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -m venv --clear "$venv" >/dev/null ||
        fail "cannot create $venv. On Debian, install the package python3-venv."
      return
    fi
  done
  fail "Python 3.11 or newer is needed. Install it, with its venv module."
}

install_checkout() {
  echo "redzone: setting up $venv. This happens once." >&2
  is_stamped base || make_venv
  if ! "$venv/bin/python" -m pip install --editable "$root${1:+[$1]}" >"$venv/pip.log" 2>&1; then
    fail "pip failed, as $venv/pip.log shows. Check the network and the free space."
  fi
  # As pip does for a wheel. Under PYTHONDONTWRITEBYTECODE, every compile would pay for it.
  "$venv/bin/python" -m compileall -q "$root/src" >&2
  stamp | tee "$venv/.base" >"$venv/.${1:-base}"
}

set_up() {
  if ! is_stamped "${1:-base}"; then
    (
      flock 9
      is_stamped "${1:-base}" || install_checkout "${1:-}"
    ) 9<"$root/scripts" </dev/null
  fi
}
