fuselab_tests(kernels fuselab_cpu fuselab_io)

set(FUSELAB_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public test images; tests skip without them")
target_compile_definitions(test_kernels PRIVATE FUSELAB_TEST_DATA="${FUSELAB_TEST_DATA}")
