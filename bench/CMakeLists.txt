find_package(benchmark REQUIRED)

add_executable(gltensor_bench main.cc convolution.cc overhead.cc planning.cc)
gltensor_target_defaults(gltensor_bench)
gltensor_use_internals(gltensor_bench) # for the hand-written GL that it compares with
target_link_libraries(gltensor_bench PRIVATE gltensor::gltensor benchmark::benchmark)
