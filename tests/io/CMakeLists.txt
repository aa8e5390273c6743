fuselab_tests(io fuselab_io libjpeg-turbo::jpeg ZLIB::ZLIB TIFF::TIFF OpenEXR::OpenEXR ${WEBP_AND_LCMS_LIBRARIES})
