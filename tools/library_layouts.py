"""The folders and manifests that firmware tools expect of a library."""

import json

SUMMARY = "Runs .tflite models on microcontrollers, without a heap"


def layouts(version: str) -> dict[str, tuple[str, dict[str, str]]]:
    """For each: the folder of the sources, and the manifests by their paths."""
    properties = {
        "name": "Midge",
        "version": version,
        "author": "Midge",
        "maintainer": "Midge",
        "sentence": f"{SUMMARY}.",
        "paragraph": "",
        "category": "Data Processing",
        "url": "",
        "architectures": "*",
        "includes": "midge.h",
    }
    library = {
        "name": "Midge",
        "version": version,
        "description": SUMMARY,
        "license": "Apache-2.0",
        "frameworks": "*",
        "platforms": "*",
        "headers": "midge.h",
    }
    zephyr = {
        "zephyr/module.yml": "name: midge\nbuild:\n  cmake: zephyr\n  kconfig: zephyr/Kconfig\n",
        "zephyr/Kconfig": 'config MIDGE\n\tbool "Midge"\n\tselect REQUIRES_FULL_LIBC\n',
        "zephyr/CMakeLists.txt": (
            "if(CONFIG_MIDGE)\n  zephyr_include_directories(../src)\n"
            "  zephyr_library_named(midge)\n"
            "  zephyr_library_sources(../src/midge.c)\n"
            "  zephyr_library_compile_definitions(MIDGE_HOSTED=0)\n"
            "  zephyr_library_compile_options(-std=gnu11)\nendif()\n"
        ),
    }
    esp_idf = {
        "CMakeLists.txt": 'idf_component_register(SRCS "src/midge.c" INCLUDE_DIRS "src")\n',
        "idf_component.yml": f'version: "{version}"\ndescription: "{SUMMARY}"\n',
    }
    return {
        "single-file": (".", {}),
        "arduino/Midge": (
            "src",
            {"library.properties": "".join(f"{k}={v}\n" for k, v in properties.items())},
        ),
        "esp-idf/midge": ("src", esp_idf),
        "platformio/Midge": ("src", {"library.json": json.dumps(library, indent=2) + "\n"}),
        "zephyr/midge": ("src", zephyr),
    }
