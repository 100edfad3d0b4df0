face_layer(metrics face_support)
target_compile_options(face_metrics PRIVATE -ffp-contract=off -fno-math-errno)
set_source_files_properties(bootstrap.cpp PROPERTIES COMPILE_OPTIONS -O3)
