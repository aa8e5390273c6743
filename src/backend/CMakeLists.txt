fuselab_layer(backend PUBLIC fuselab_compiler)
