find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)

add_executable(mote-bench bake.cpp counting.cpp harness.cpp kernels.cpp main.cpp peak.cpp survey.cpp workloads.cpp)
mote_options(mote-bench)
target_link_libraries(mote-bench PRIVATE mote::mote mote_internal benchmark::benchmark hwy::hwy)
set_property(SOURCE peak.cpp PROPERTY COMPILE_DEFINITIONS ${MOTE_SIMD_TARGETS})
set_property(SOURCE peak.cpp PROPERTY COMPILE_OPTIONS ${MOTE_SIMD_OPTIONS})

file(GLOB effects CONFIGURE_DEPENDS effects/*)
mote_embed(mote-bench workload_files ${effects})
file(GLOB effects CONFIGURE_DEPENDS survey/*)
mote_embed(mote-bench survey_files ${effects})
