face_layer(kernels face_support Eigen3::Eigen)
# A fused multiply-add rounds differently, and scores must not depend on the processor.
target_compile_options(face_kernels PRIVATE -O3 -ffp-contract=off -fno-math-errno -fopenmp-simd)
# This one only bounds scores, with room for either rounding.
set_source_files_properties(screen.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

add_subdirectory(matrix)
