# build.sh NAME FLAGS SOURCE...: compiles the driver NAME and each source on its own, and links.
set -euo pipefail
name=$1
read -ra flags <<<"$CFLAGS -w $2"
shift 2
here=$(dirname "$0")
linker=$CC
objects=()
for source in "$here/$name".c* "$@"; do
  compiler=$CC
  if [[ $source == *.cpp ]]; then
    compiler=$CXX linker=$CXX
  fi
  objects+=("${#objects[@]}.o")
  "$compiler" "${flags[@]}" -I"$here/shim" -c "$source" -o "${objects[-1]}"
done
"$linker" "${flags[@]}" "${objects[@]}" -o program -lm -lpthread -ldl
