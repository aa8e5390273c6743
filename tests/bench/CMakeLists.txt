# The yardstick of batch.py, which looks for it beside fuselab-cli.
add_executable(fuselab-recode recode.cpp)
target_link_libraries(fuselab-recode PRIVATE fuselab_io)
