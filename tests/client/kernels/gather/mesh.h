/* Shared by the kernel, on each back end, and by the applications that launch it. */
#ifdef __OPENCL_VERSION__
/* NVIDIA's OpenCL compiler refuses a pointer in a struct that is a kernel's parameter. */
#define POINTER_TO(type) ulong
#else
#define POINTER_TO(type) type*
#endif

typedef struct {
    int scale[2];
    POINTER_TO(const int) values;
} Source;

typedef struct {
    int n;
    POINTER_TO(int) out;
    int tile; /* The config decides it, so the client fills it in. */
    Source source;
} Mesh;
