// A mock of Arm's driver for the Ethos-U, which records its calls in driver.bin for
// test_ethos_u.py. A call is a count, and then that many pieces of memory: the commands, and the
// memory at each base address. A piece is its address, its size and its bytes.
//
// In place of running the commands, the mock counts from 1 in the last piece, which is an output.

#include "board.h"

struct ethosu_driver {
    bool is_reserved;
};

struct ethosu_driver *ethosu_reserve_driver(void);
void ethosu_release_driver(struct ethosu_driver *driver);
int ethosu_invoke_v3(struct ethosu_driver *driver, const void *commands, int command_bytes,
                     uint64_t *addresses, const size_t *sizes, int count, void *user);

static struct ethosu_driver only_driver;

struct ethosu_driver *ethosu_reserve_driver(void) {
    if (only_driver.is_reserved)
        return NULL;
    only_driver.is_reserved = true;
    return &only_driver;
}

void ethosu_release_driver(struct ethosu_driver *driver) {
    if (driver)
        driver->is_reserved = false;
}

static uint8_t *at(uint64_t address) {
    return (uint8_t *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static bool record_number(intptr_t file, uint64_t number) {
    return board_write(file, &number, sizeof number);
}

static bool record_piece(intptr_t file, uint64_t address, size_t bytes) {
    return record_number(file, address) && record_number(file, bytes) &&
           (!bytes || board_write(file, at(address), bytes));
}

// NOLINTBEGIN(readability-non-const-parameter): the real driver may change an address.
int ethosu_invoke_v3(struct ethosu_driver *driver, const void *commands, int command_bytes,
                     uint64_t *addresses, const size_t *sizes, int count, void *user) {
    // NOLINTEND(readability-non-const-parameter)
    (void)user;
    static intptr_t file = -1;
    file = file < 0 ? board_open("driver.bin", true) : file;
    bool is_sound = driver == &only_driver && record_number(file, 1 + (uint64_t)count) &&
                    record_piece(file, (uintptr_t)commands, (size_t)command_bytes);
    for (int i = 0; i < count; i++)
        is_sound = is_sound && record_piece(file, addresses[i], sizes[i]);
    for (size_t i = 0; i < sizes[count - 1]; i++)
        at(addresses[count - 1])[i] = (uint8_t)(i + 1);
    return is_sound ? 0 : -1;
}
