// Programs for TFLite Micro use these standard headers without including them. Midge's headers need
// none of them, so a toolchain without the C++ library is fine.

#ifndef TENSORFLOW_LITE_MICRO_STANDARD_HEADERS_H_
#define TENSORFLOW_LITE_MICRO_STANDARD_HEADERS_H_

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<new>)
#include <new>
#endif

// Arduino's macros of these names would break the rest.
#if __has_include(<algorithm>) && !defined(min) && !defined(abs) && !defined(round)
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>
#endif

#endif
