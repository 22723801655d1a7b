cmake_minimum_required(VERSION 3.18)
project(rvcc CXX)

find_program(PATSEL patsel REQUIRED)

# Only patsel knows how many files it will write, so it runs when CMake configures.
# Editing a rule makes it configure again.
set(matcher_dir "${CMAKE_CURRENT_BINARY_DIR}/matcher")
file(GLOB rules CONFIGURE_DEPENDS *.td)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
execute_process(
  COMMAND ${PATSEL} gen "${CMAKE_CURRENT_SOURCE_DIR}/rv32.td" --lang cpp --namespace isel
          --require-proved -o "${matcher_dir}"
  RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "patsel gen failed: ${status}")
endif()

file(GLOB matcher_sources "${matcher_dir}/*.cpp")
list(REMOVE_ITEM matcher_sources "${matcher_dir}/main.cpp")
add_library(matcher STATIC ${matcher_sources})
target_include_directories(matcher PUBLIC "${matcher_dir}")
target_compile_features(matcher PUBLIC cxx_std_17)

add_executable(rvcc host/main.cpp)
target_link_libraries(rvcc PRIVATE matcher)
