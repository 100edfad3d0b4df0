face_layer(algebra face_kernels Eigen3::Eigen)
