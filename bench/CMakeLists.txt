find_package(benchmark REQUIRED)

add_executable(mote-bench bake.cpp main.cpp workloads.cpp)
mote_options(mote-bench)
target_link_libraries(mote-bench PRIVATE mote::mote mote_internal benchmark::benchmark)

file(GLOB effects CONFIGURE_DEPENDS effects/*)
mote_embed(mote-bench workload_files ${effects})
