# Finds the filters and stages. filters/box_blur.hpp must define `struct BoxBlur`.

# Sets RESULT to the includes of FOLDER's headers, and a macro that calls X(Type, "header") for each.
function(list_definitions result folder macro)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.hpp)
  set(includes "")
  set(calls "")
  foreach(header IN LISTS headers)
    cmake_path(GET header STEM stem)
    string(REPLACE "_" ";" words ${stem})
    set(type "")
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 initial)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${initial} initial)
      string(APPEND type ${initial}${rest})
    endforeach()
    string(APPEND includes "#include \"${header}\"\n")
    string(APPEND calls " X(${type}, \"${header}\")")
  endforeach()
  set(${result} "${includes}#define ${macro}(X)${calls}\n" PARENT_SCOPE)
endfunction()

list_definitions(filters filters FOR_EACH_FILTER)
list_definitions(stages stages FOR_EACH_STAGE)
file(CONFIGURE OUTPUT generated/all_definitions.hpp CONTENT "#pragma once\n${filters}${stages}" @ONLY)

add_library(fuselab_kernels INTERFACE)
target_include_directories(fuselab_kernels INTERFACE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
