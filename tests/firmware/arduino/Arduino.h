// What a sketch needs of an Arduino core, for an emulated board. Serial writes to serial.txt.

#ifndef MIDGE_TESTS_FIRMWARE_ARDUINO_ARDUINO_H
#define MIDGE_TESTS_FIRMWARE_ARDUINO_ARDUINO_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Cores define these, and a library's headers come after them.
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) < 0 ? -(x) : (x))
#define round(x) (static_cast<long>((x) + ((x) < 0 ? -0.5 : 0.5)))
#define INPUT 0
#define OUTPUT 1
#define DEFAULT 1
#define PI 3.141592653589793

struct SerialPort {
    static void begin(long baud);
    static void print(const char *text);
    static void print(int number);

    template <typename T> static void println(T value) {
        print(value);
        print("\n");
    }
};

extern SerialPort Serial;

void setup();
void loop();

#endif
