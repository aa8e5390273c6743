fuselab_tests(io fuselab_io libjpeg-turbo::jpeg ZLIB::ZLIB)
