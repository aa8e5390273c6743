fuselab_layer(io PUBLIC fuselab_core PRIVATE PNG::PNG libjpeg-turbo::jpeg)
target_include_directories(fuselab_io SYSTEM PRIVATE ${STB_INCLUDE_DIR})
