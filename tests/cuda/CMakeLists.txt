# These reach inside the CUDA back end. Most need NVRTC, but no GPU.
if(CUDAToolkit_FOUND)
  fuselab_tests(cuda fuselab_cuda fuselab_cpu TBB::tbb)
  target_include_directories(test_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
