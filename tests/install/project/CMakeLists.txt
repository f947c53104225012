cmake_minimum_required(VERSION 3.13)
project(outside C)

find_package(Subloop 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

foreach(kind IN ITEMS "" _static)
  add_executable(real${kind} program.c)
  target_link_libraries(real${kind} Subloop::subloop${kind})

  add_executable(simulated${kind} program.c)
  target_compile_definitions(simulated${kind} PRIVATE SIMULATED)
  target_link_libraries(simulated${kind} Subloop::sim${kind})

  add_executable(fuzzed${kind} fuzzed.c)
  target_link_libraries(fuzzed${kind} Subloop::sim${kind} PkgConfig::cmocka)
endforeach()
