# launch.sh OUR_COMPILER [LAUNCHER...] --in-place-of THEIR_COMPILER ARGUMENTS...
#
# CMake can put a launcher before a target's compiler, but cannot change the compiler itself.
ours=$1
shift
launcher=()
while [ "$1" != --in-place-of ]; do
  launcher+=("$1")
  shift
done
shift 2

# ccache and sccache go by the flags, and would not notice that redzone itself has changed.
if [ ${#launcher[@]} -gt 0 ]; then
  set -- "-DREDZONE_DIGEST=$("$ours" --version | cksum | cut -d' ' -f1)" "$@"
fi
exec "${launcher[@]}" "$ours" "$@"
