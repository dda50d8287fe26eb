cmake_minimum_required(VERSION 3.20)
project(tally C)

include(CheckFunctionExists)
include(CheckTypeSize)
check_function_exists(strdup HAVE_STRDUP)
check_function_exists(no_such_function HAVE_NO_SUCH_FUNCTION)
check_type_size(long SIZEOF_LONG)
find_library(MATH m REQUIRED)

add_library(shared SHARED tally.c)
add_library(static STATIC tally.c)
set_target_properties(shared static PROPERTIES OUTPUT_NAME tally SOVERSION 1)
target_link_libraries(shared PRIVATE ${MATH})
target_link_options(shared PRIVATE LINKER:--version-script=${CMAKE_SOURCE_DIR}/tally.map)

add_executable(tally main.c)
target_link_libraries(tally shared)
target_compile_definitions(tally PRIVATE
    SIZEOF_LONG=${SIZEOF_LONG}
    $<$<BOOL:${HAVE_STRDUP}>:HAVE_STRDUP>
    $<$<BOOL:${HAVE_NO_SUCH_FUNCTION}>:HAVE_NO_SUCH_FUNCTION>)
install(TARGETS tally shared static)
