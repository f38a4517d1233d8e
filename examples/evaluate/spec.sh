# spec.sh runspec|runcpu build|run BENCHMARK, for the SPEC templates. It has not been run either.
set -e
here=$PWD
if [ "$2" = build ]; then
  cat - "$SPEC_CONFIG" >spec.cfg <<CONFIG
output_root = $here/spec
CC = $CC
CXX = $CXX
OPTIMIZE = $CFLAGS
CONFIG
  action=(--action build)
else
  action=(--action run --nobuild --size ref --iterations 1)
fi
cd "$SPEC"
. ./shrc
# SPEC's programs leak. The tools exit with 0 after most failures, so read what they say.
ASAN_OPTIONS=detect_leaks=0 "$1" --config "$here/spec.cfg" --tune base --noreportable \
  "${action[@]}" "$3" | tee "$here/spec.log"
grep -qE '^(Build successes.*|Success): .*'"$3" "$here/spec.log"
