# The inner loops are compiled once for each instruction set; instruction_set.cpp chooses among them at run time.
set(sse2_flags "")
set(avx2_flags -mavx2 -mfma)
set(avx512_flags -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
# Neither -fno- flag changes a result, and the packing loops do not vectorise without them.
set(loop_flags -O3 -fno-math-errno -fno-trapping-math)
foreach(flags loop_flags avx2_flags avx512_flags)  # A user's filter is compiled likewise.
  list(JOIN ${flags} " " words)
  set(fuselab_${flags} ${words} PARENT_SCOPE)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
fuselab_layer(cpu SOURCES ${sources} PUBLIC fuselab_backend PRIVATE TBB::tbb)

fuselab_shards(shards simd/shard.cpp.in ${math_headers})
foreach(isa sse2 avx2 avx512)
  add_library(fuselab_cpu_${isa} OBJECT simd/routines.cpp ${shards})
  target_include_directories(fuselab_cpu_${isa} PRIVATE ${PROJECT_BINARY_DIR}/include/cpu)
  target_link_libraries(fuselab_cpu_${isa} PRIVATE fuselab_kernel_headers)
  target_compile_definitions(fuselab_cpu_${isa} PRIVATE ISA=${isa})
  target_compile_options(fuselab_cpu_${isa} PRIVATE ${loop_flags} ${${isa}_flags})
  target_sources(fuselab_cpu PRIVATE $<TARGET_OBJECTS:fuselab_cpu_${isa}>)
endforeach()
