/* The command line defines flash_start and ram_start. The boards have at least this much. */
MEMORY {
    FLASH (rx) : ORIGIN = flash_start, LENGTH = 512K
    RAM (rw) : ORIGIN = ram_start, LENGTH = 512K
}

ENTRY(start)

SECTIONS {
    .text : { KEEP(*(.start)) *(.text*) *(.rodata* .srodata*) } > FLASH
    .init_array : { constructors_start = .; KEEP(*(.init_array*)) constructors_end = .; } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data* .sdata*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : ALIGN(8) { bss_start = .; *(.bss* .sbss*) bss_end = .; } > RAM
    data_image = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
