fuselab_tests(fuzz fuselab_graph fuselab_io)
