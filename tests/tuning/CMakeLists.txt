# Built on request: it is for whoever changes the cost model, and needs a GPU.
if(CUDAToolkit_FOUND)
  add_executable(fuselab-sweep EXCLUDE_FROM_ALL sweep.cpp)
  target_link_libraries(fuselab-sweep PRIVATE fuselab_cli fuselab_cuda)
  target_include_directories(fuselab-sweep SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
