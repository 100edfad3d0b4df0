face_layer(methods face_kernels face_metrics face_vision Eigen3::Eigen)
