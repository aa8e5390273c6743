fuselab_layer(export PUBLIC fuselab_engine)
# What exported files are made of, besides the kernels' headers. Most of runtime/ is compiled only as part of one.
fuselab_embed(fuselab_export export_sources ${PROJECT_SOURCE_DIR}
  src/export/runtime/*.hpp src/compiler/alpha_rule.hpp src/core/geometry.hpp src/core/error.hpp kernels/host/affine_warp.hpp)
file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(CONFIGURE OUTPUT licence.hpp CONTENT "#pragma once\nconstexpr const char* licence_text = R\"(${licence})\";\n" @ONLY)
target_include_directories(fuselab_export SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
