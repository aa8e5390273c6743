fuselab_layer(engine PUBLIC fuselab_backend fuselab_io fuselab_cpu fuselab_cuda PRIVATE TBB::tbb nlohmann_json::nlohmann_json)
fuselab_embed(fuselab_engine lesson_files ${PROJECT_SOURCE_DIR}/assets/lessons *.json)
target_include_directories(fuselab_engine SYSTEM PRIVATE ${STB_INCLUDE_DIR})

# What it takes to compile a user's filter where there is no source tree.
fuselab_embed(fuselab_engine user_build_sources ${PROJECT_SOURCE_DIR}/src
  compiler/user_*.in compiler/user_code.hpp compiler/math_stage.hpp compiler/pipeline.hpp compiler/tally.hpp
  core/*.hpp cpu/routines.hpp cpu/simd/*.hpp cpu/simd/user_*.in graph/catalog.hpp graph/describe_filter.hpp)
set_source_files_properties(own_filters/host_compiler.cpp PROPERTIES COMPILE_DEFINITIONS
  "FUSELAB_LOOP_FLAGS=\"${fuselab_loop_flags}\";FUSELAB_AVX2_FLAGS=\"${fuselab_avx2_flags}\";FUSELAB_AVX512_FLAGS=\"${fuselab_avx512_flags}\"")
