cmake_minimum_required(VERSION 3.18)
project(zipfvec VERSION 0.3.0 LANGUAGES CXX)

option(ZIPFVEC_TESTS "Build the C++ tests (needs doctest)" OFF)
option(ZIPFVEC_BENCH "Build the C++ benchmarks" OFF)
set(ZIPFVEC_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
set(ZIPFVEC_WITHOUT_KERNELS "" CACHE STRING "Kernels to leave out of a quick build, such as avx512")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a source's time goes into its headers, so sources are compiled in batches. Their private
# names must therefore differ.
option(CMAKE_UNITY_BUILD "Compile sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 40 CACHE STRING "Sources in a batch")

add_compile_options(-Wall -Wextra)
include_directories(cpp)
add_compile_definitions(ZIPFVEC_VERSION="${PROJECT_VERSION}")
if(ZIPFVEC_SANITIZE)
  add_compile_options(-fsanitize=${ZIPFVEC_SANITIZE} -fno-sanitize-recover=all -DZIPFVEC_MOST_HELD=3)
  add_link_options(-fsanitize=${ZIPFVEC_SANITIZE})
endif()
find_package(Threads REQUIRED)

# In a folder of its own, because pip empties the top one's objects before each install.
add_subdirectory(cpp)

if(ZIPFVEC_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(ZIPFVEC_BENCH)
  add_executable(zipfvec-roofline bench/roofline.cpp)
  target_link_libraries(zipfvec-roofline PRIVATE zipfvec_core)
endif()
