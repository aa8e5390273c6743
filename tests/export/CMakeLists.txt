fuselab_tests(export fuselab_cli fuselab_export nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(test_export PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  NVCC="$<$<BOOL:${CUDAToolkit_NVCC_EXECUTABLE}>:${CUDAToolkit_NVCC_EXECUTABLE}>")
