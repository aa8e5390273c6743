fuselab_tests(engine fuselab_engine)
