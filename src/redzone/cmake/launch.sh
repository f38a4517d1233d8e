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

exec "${launcher[@]}" "$ours" "$@"
