fuselab_layer(cli PUBLIC fuselab_engine PRIVATE fuselab_export CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing here is hot, and its two header-only libraries take twice as long to compile at -O3.
target_compile_options(fuselab_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

add_executable(fuselab-cli main.cpp)
target_link_libraries(fuselab-cli PRIVATE fuselab_cli)
