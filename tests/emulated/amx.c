// For the names of the registers.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "amx.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum { TILES = 8, MAX_ROWS = 16, MAX_ROW_BYTES = 64, CONFIGURATION_BYTES = 64 };

typedef struct {
    size_t rows; // 0 if the register is not configured.
    size_t row_bytes;
    uint8_t bytes[MAX_ROWS][MAX_ROW_BYTES];
} tile;

static _Thread_local tile tiles[TILES];
static _Thread_local bool is_configured;
static atomic_ulong products;
static atomic_int configured_threads;

// Ends the program where the processor would fault.
static void require(bool condition, const char *message) {
    if (condition)
        return;
    (void)!write(STDERR_FILENO, message, strlen(message));
    (void)!write(STDERR_FILENO, "\n", 1);
    _exit(1);
}

// The instructions --------------------------------------------------------------------------------

static void release_tiles(void) {
    memset(tiles, 0, sizeof tiles);
    configured_threads -= is_configured;
    is_configured = false;
}

// Byte 0 is the palette. Bytes 16 to 31 hold each tile's bytes in a row, and 48 to 55 its rows.
static void configure_tiles(const uint8_t *bytes) {
    release_tiles();
    require(bytes[0] == 1, "AMX: the palette is not 1");
    for (size_t i = 1; i < CONFIGURATION_BYTES; i++)
        require(!bytes[i] || (i >= 16 && i < 32) || (i >= 48 && i < 56),
                "AMX: the start row or a reserved byte is not 0");
    for (size_t i = 0; i < TILES; i++) {
        tiles[i].row_bytes = bytes[16 + 2 * i] + 256u * bytes[17 + 2 * i];
        tiles[i].rows = bytes[48 + i];
        require(tiles[i].row_bytes <= MAX_ROW_BYTES && tiles[i].rows <= MAX_ROWS &&
                    !tiles[i].rows == !tiles[i].row_bytes,
                "AMX: a tile's size is not allowed");
    }
    configured_threads++;
    is_configured = true;
}

static tile *usable_tile(unsigned number) {
    require(number < TILES && tiles[number].rows, "AMX: a tile is not configured");
    require(tiles[number].row_bytes % 4 == 0, "AMX: a tile's rows are not whole words");
    return &tiles[number];
}

static void move_tile(tile *which, uint8_t *memory, int64_t stride, bool is_store) {
    for (size_t row = 0; row < which->rows; row++) {
        uint8_t *address = memory + (int64_t)row * stride;
        memcpy(is_store ? address : which->bytes[row], is_store ? which->bytes[row] : address,
               which->row_bytes);
    }
}

// TDPBUSD: `left` has unsigned bytes, and `right` signed ones. The sums wrap around.
static void multiply_tiles(tile *sums, const tile *left, const tile *right) {
    require(sums != left && sums != right && left != right, "AMX: a product names a tile twice");
    require(sums->rows == left->rows && sums->row_bytes == right->row_bytes &&
                left->row_bytes == 4 * right->rows,
            "AMX: the sizes of a product's tiles do not agree");
    for (size_t row = 0; row < sums->rows; row++) {
        uint32_t words[MAX_ROW_BYTES / 4];
        memcpy(words, sums->bytes[row], sizeof words);
        for (size_t k = 0; k < right->rows; k++) {
            const uint8_t *a = &left->bytes[row][4 * k];
            const int8_t *b = (const int8_t *)right->bytes[k];
            for (size_t n = 0; n < MAX_ROW_BYTES / 4; n++, b += 4)
                words[n] += (uint32_t)(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
        }
        memcpy(sums->bytes[row], words, sums->row_bytes);
    }
    products++;
}

// Decoding ----------------------------------------------------------------------------------------

// Every AMX instruction starts with these five bytes. VEX stores its fields X, B and vvvv inverted.
enum { ESCAPE, VEX_RXB_MAP, VEX_VVVV_PREFIX, OPCODE, MOD_RM, FIXED_BYTES };

// An opcode and the prefix that VEX implies: 0 for none, 1 for 66, 2 for F3 and 3 for F2.
enum { LDTILECFG_OR_TILERELEASE = 0x490, TILESTORED = 0x4B2, TILELOADD = 0x4B3, TDPBUSD = 0x5E1 };

typedef struct {
    uint8_t *address; // The base plus the displacement.
    int64_t index;    // After scaling. A tile's load or store takes it as the stride.
    size_t instruction_bytes;
} memory_operand;

static memory_operand decode_memory(const uint8_t *code, const greg_t *registers) {
    static const int by_number[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    const unsigned mod = code[MOD_RM] >> 6, high_index = code[VEX_RXB_MAP] & 0x40 ? 0 : 8,
                   high_base = code[VEX_RXB_MAP] & 0x20 ? 0 : 8;
    const bool has_sib = (code[MOD_RM] & 7) == 4;
    const unsigned sib = code[has_sib ? FIXED_BYTES : MOD_RM], index = (sib >> 3 & 7) + high_index;
    const bool lacks_base = mod == 0 && (sib & 7) == 5;
    const uint8_t *next = code + FIXED_BYTES + has_sib;
    int32_t displacement = 0;
    if (mod == 1) {
        displacement = *next < 128 ? *next : *next - 256;
        next++;
    } else if (mod == 2 || lacks_base) {
        memcpy(&displacement, next, sizeof displacement);
        next += sizeof displacement;
    }
    const greg_t base = !lacks_base ? registers[by_number[(sib & 7) + high_base]]
                        : has_sib   ? 0
                                    : (greg_t)next;
    return (memory_operand){(uint8_t *)(base + displacement), // NOLINT(performance-no-int-to-ptr)
                            has_sib && index != 4 ? registers[by_number[index]] * (1 << (sib >> 6))
                                                  : 0,
                            (size_t)(next - code)};
}

static void emulate(int signal_number, siginfo_t *signal, void *context) {
    (void)signal_number;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *code = signal->si_addr;
    require(code[ESCAPE] == 0xC4 && (code[VEX_RXB_MAP] & 0x1F) == 2, "An illegal instruction");
    const int operation = code[OPCODE] << 4 | (code[VEX_VVVV_PREFIX] & 3);
    const unsigned first = code[MOD_RM] >> 3 & 7;
    const bool has_memory = code[MOD_RM] >> 6 != 3;
    const memory_operand memory =
        has_memory ? decode_memory(code, registers) : (memory_operand){NULL, 0, FIXED_BYTES};
    if (operation == LDTILECFG_OR_TILERELEASE && has_memory)
        configure_tiles(memory.address + memory.index);
    else if (operation == LDTILECFG_OR_TILERELEASE)
        release_tiles();
    else if (has_memory && (operation == TILELOADD || operation == TILESTORED))
        move_tile(usable_tile(first), memory.address, memory.index, operation == TILESTORED);
    else if (operation == TDPBUSD)
        multiply_tiles(usable_tile(first), usable_tile(code[MOD_RM] & 7u),
                       usable_tile(15 - (code[VEX_VVVV_PREFIX] >> 3 & 15u)));
    else
        require(false, "An instruction that is illegal, or that the AMX emulator lacks");
    registers[REG_RIP] += (greg_t)memory.instruction_bytes;
}

void start_emulating_amx(void) {
    const struct sigaction action = {.sa_sigaction = emulate, .sa_flags = SA_SIGINFO};
    require(sigaction(SIGILL, &action, NULL) == 0, "SIGILL cannot be handled");
}

unsigned long emulated_tile_products(void) {
    return products;
}

bool are_emulated_tiles_released(void) {
    return configured_threads == 0;
}
