fuselab_layer(graph PUBLIC fuselab_core PRIVATE fuselab_kernels nlohmann_json::nlohmann_json)
