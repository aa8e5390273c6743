fuselab_tests(cli fuselab_cli nlohmann_json::nlohmann_json)
add_dependencies(test_cli fuselab-cli)  # Signals and shared caches take real processes.
set_source_files_properties(batch_test.cpp commands_test.cpp own_filters_test.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
