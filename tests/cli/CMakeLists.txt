fuselab_tests(cli fuselab_cli nlohmann_json::nlohmann_json)
set_source_files_properties(commands_test.cpp own_filters_test.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
