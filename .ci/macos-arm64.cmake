# Cross-compiles for arm64 macOS with PyPI's ziglang. Only the compiler is told the processor.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_CXX_COMPILER python-zig c++ -target aarch64-macos.13.3)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)  # To link, zig would first build libc++.
set(CMAKE_INSTALL_NAME_TOOL true)
set(CMAKE_CXX_ARCHIVE_CREATE "python-zig ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
