fuselab_tests(app fuselab_app)
