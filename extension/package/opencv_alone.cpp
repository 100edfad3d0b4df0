// Frees Debian's static OpenCV from LAPACK and OpenGL, which would bring Fortran's runtime and X11
// into the wheel. The linker takes these definitions, and so leaves out those that call them.
#include <cstddef>

#include <opencv2/core/hal/interface.h>

// OpenCV offers large matrices to these hooks, and does the work itself when one declines.
#define FACE_DECLINE(hook, ...) \
  int lapack_##hook(__VA_ARGS__) { return CV_HAL_ERROR_NOT_IMPLEMENTED; }

#define FACE_DECLINE_PRODUCT(hook, T)                                                             \
  FACE_DECLINE(hook, const T*, size_t, const T*, size_t, T, const T*, size_t, T, T*, size_t, int, \
               int, int, int)

#define FACE_DECLINE_ALL(bits, T)                                                   \
  FACE_DECLINE(LU##bits##f, T*, size_t, int, T*, size_t, int, int*)                 \
  FACE_DECLINE(Cholesky##bits##f, T*, size_t, int, T*, size_t, int, bool*)          \
  FACE_DECLINE(QR##bits##f, T*, size_t, int, int, int, T*, size_t, T*, int*)        \
  FACE_DECLINE(SVD##bits##f, T*, size_t, T*, T*, size_t, T*, size_t, int, int, int) \
  FACE_DECLINE_PRODUCT(gemm##bits##f, T)                                            \
  FACE_DECLINE_PRODUCT(gemm##bits##fc, T)

FACE_DECLINE_ALL(32, float)
FACE_DECLINE_ALL(64, double)

// Asked only for images that live in OpenGL. OpenCV makes an exception of the null.
extern "C" void* glXGetProcAddressARB(const unsigned char* /*name*/) { return nullptr; }
