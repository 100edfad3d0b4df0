face_layer(model face_algebra face_vision)
