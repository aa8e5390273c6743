fuselab_layer(compiler PUBLIC fuselab_graph)
fuselab_embed(fuselab_compiler kernel_sources ${PROJECT_SOURCE_DIR}/kernels lib/*.hpp lib/*.cu filters/*.hpp stages/*.hpp passes/*.hpp host/text.hpp)

fuselab_shards(shards shard.cpp.in ${filter_headers})
target_sources(fuselab_compiler PRIVATE ${shards})
# This code runs once an edit, and there is a lot of it.
set_source_files_properties(${shards} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
