# For find_package(redzone).
include("${CMAKE_CURRENT_LIST_DIR}/redzone.cmake")
