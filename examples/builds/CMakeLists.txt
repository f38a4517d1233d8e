# Check everything:      CC=redzone-cc cmake -B build
# Or only one target:    cmake -B build -Dredzone_DIR="$(redzone --cmake-dir)"
cmake_minimum_required(VERSION 3.21)
project(greet C)
include(CTest)

add_compile_options(-g)
add_library(greet greet.c)
add_executable(main main.c)
target_link_libraries(main greet)
add_test(NAME greets COMMAND main)

find_package(redzone CONFIG QUIET)
if(redzone_FOUND)
  redzone_enable(greet)
endif()
