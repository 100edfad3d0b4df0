face_layer(methods face_training)
