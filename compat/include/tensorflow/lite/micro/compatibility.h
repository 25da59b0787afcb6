// For a class with a virtual destructor, in firmware that has no operator delete.

#ifndef TENSORFLOW_LITE_MICRO_COMPATIBILITY_H_
#define TENSORFLOW_LITE_MICRO_COMPATIBILITY_H_

#ifdef TF_LITE_STATIC_MEMORY
#define TF_LITE_REMOVE_VIRTUAL_DELETE                                                              \
    static void operator delete(void *) {                                                          \
    }
#else
#define TF_LITE_REMOVE_VIRTUAL_DELETE
#endif

#endif
