fuselab_layer(io PUBLIC fuselab_core
  PRIVATE PNG::PNG libjpeg-turbo::jpeg TIFF::TIFF OpenEXR::OpenEXR ${WEBP_AND_LCMS_LIBRARIES})
target_include_directories(fuselab_io SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${WEBP_INCLUDE_DIR} ${LCMS_INCLUDE_DIR})
