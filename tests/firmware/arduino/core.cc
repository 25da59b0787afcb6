// Calls a sketch's setup, and then its loop twice.

#include <stdio.h>

#include "Arduino.h"

extern "C" {
#include "board.h"

extern void (*const constructors_start[])();
extern void (*const constructors_end[])();
}

SerialPort Serial;

static intptr_t serial_file;

void SerialPort::begin(long /* baud */) {
    serial_file = board_open("serial.txt", true);
}

void SerialPort::print(const char *text) {
    board_write(serial_file, text, strlen(text));
}

void SerialPort::print(int number) {
    char text[12];
    snprintf(text, sizeof text, "%d", number);
    print(text);
}

// A core has these in place of the C++ library. Classes with virtual functions refer to them.
// NOLINTBEGIN(bugprone-reserved-identifier,misc-new-delete-overloads,cert-dcl54-cpp)
void *__dso_handle;

void operator delete(void * /* object */) noexcept {
    __builtin_trap();
}

extern "C" void __cxa_pure_virtual() {
    __builtin_trap();
}
// NOLINTEND(bugprone-reserved-identifier,misc-new-delete-overloads,cert-dcl54-cpp)

int main() {
    for (const auto *constructor = &constructors_start[0]; constructor != &constructors_end[0];
         constructor++)
        (*constructor)();
    setup();
    loop();
    loop();
}
