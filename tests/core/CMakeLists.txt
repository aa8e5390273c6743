fuselab_tests(core fuselab_core)
