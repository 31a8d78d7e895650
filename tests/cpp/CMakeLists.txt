find_path(DOCTEST_HEADER_DIR doctest.h PATH_SUFFIXES doctest PATHS /usr/include REQUIRED)

# AVX-512's source and vector width on baseline instructions, so that any CPU can test it.
add_kernel(sixteen_lanes 16 -Wno-psabi)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(zipfvec-tests main.cpp ${test_sources})
target_include_directories(zipfvec-tests SYSTEM PRIVATE ${DOCTEST_HEADER_DIR})
target_link_libraries(zipfvec-tests PRIVATE zipfvec_core kernel_sixteen_lanes)
add_test(NAME core COMMAND zipfvec-tests)

# The kernels alone, which is quick to build for another CPU.
add_executable(zipfvec-kernel-tests EXCLUDE_FROM_ALL main.cpp kernels_test.cpp
  ../../cpp/kernels/dispatch.cpp ../../cpp/base/os/pages.cpp)
target_include_directories(zipfvec-kernel-tests SYSTEM PRIVATE ${DOCTEST_HEADER_DIR})
target_link_libraries(zipfvec-kernel-tests PRIVATE
  kernel_sixteen_lanes $<TARGET_PROPERTY:zipfvec_core,INTERFACE_LINK_LIBRARIES>)

# Each test file has its own helpers, whose names would clash.
set_target_properties(zipfvec-tests zipfvec-kernel-tests PROPERTIES UNITY_BUILD OFF)
