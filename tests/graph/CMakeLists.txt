fuselab_tests(graph fuselab_graph)
