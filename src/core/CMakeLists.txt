fuselab_layer(core PUBLIC Threads::Threads)
target_compile_definitions(fuselab_core PUBLIC FUSELAB_VERSION="${PROJECT_VERSION}")
