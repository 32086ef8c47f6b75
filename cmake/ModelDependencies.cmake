# What the golden and SystemC models need, here and in a project that uses them.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
# Debian's SystemC is built as C++17 and refuses to link unless every user says the same.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)
