// A port supplies the log, the clock and InitializeTarget. Each has a weak default, which a
// program's own definition replaces.
//
// A file cannot hold both a default and its replacement. So midge.c has the defaults wherever it is
// built as ELF, as it is for every board. Otherwise the headers have them, and a file that defines
// its own must first define MIDGE_MICRO_OWN_LOG, MIDGE_MICRO_OWN_CLOCK or MIDGE_MICRO_OWN_SETUP.

#ifndef TENSORFLOW_LITE_MICRO_PORT_H_
#define TENSORFLOW_LITE_MICRO_PORT_H_

#define MIDGE_MICRO_IS_SINGLE_FILE 0 // tools/distribute.py makes it 1.

#if MIDGE_MICRO_IS_SINGLE_FILE && defined(__ELF__)
#define MIDGE_MICRO_DEFAULTS_IN_HEADERS 0
#else
#define MIDGE_MICRO_DEFAULTS_IN_HEADERS 1
#endif

// MIDGE_MICRO_DEFAULT marks a default in a header. MIDGE_MICRO_WORK marks a function that does a
// default's work. It is compiled even if only midge.c calls it, and the linker drops it, with what
// it needs of the C library, if nothing does.
#if defined(__GNUC__) && !defined(_WIN32)
#define MIDGE_MICRO_DEFAULT __attribute__((weak))
#define MIDGE_MICRO_WORK extern "C" __attribute__((used)) inline
#else
#define MIDGE_MICRO_DEFAULT inline
#define MIDGE_MICRO_WORK extern "C" inline
#endif

#endif
