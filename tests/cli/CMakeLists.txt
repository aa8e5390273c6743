fuselab_tests(cli fuselab_cli nlohmann_json::nlohmann_json)
