fuselab_tests(gpu fuselab_engine TBB::tbb)
