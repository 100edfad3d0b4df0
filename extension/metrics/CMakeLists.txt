face_layer(metrics face_support)
