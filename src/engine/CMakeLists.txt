fuselab_layer(engine PUBLIC fuselab_backend fuselab_io fuselab_cpu fuselab_cuda PRIVATE TBB::tbb)
target_include_directories(fuselab_engine SYSTEM PRIVATE ${STB_INCLUDE_DIR})
