"""Write src/format/schema.[ch] and compat's operator codes from the pinned LiteRT's schema.

The output holds facts only: enum values, each field's slot, type and default, and the newest
version of each operator.
"""

import argparse
import inspect
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import flatbuffers
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

ROOT = Path(__file__).resolve().parent.parent
BANNER = "// Written by tools/generate_schema.py. Do not edit.\n// clang-format off\n"
SOURCE = inspect.getsource(schema)
PREFIXES = {"BuiltinOperator": "OP", "ActivationFunctionType": "ACTIVATION"}
# The converter gives these versions to LSTMs with int16 activations, which only TFLite Micro runs.
MICRO_VERSIONS = {"LSTM": 5, "UNIDIRECTIONAL_SEQUENCE_LSTM": 5}
MOST_VERSIONS = 32
SCALAR_SIZES = {
    "Bool": 1, "Int8": 1, "Uint8": 1, "Int16": 2, "Uint16": 2,
    "Int32": 4, "Uint32": 4, "Float32": 4, "Int64": 8, "Uint64": 8,
}  # fmt: skip


@dataclass(frozen=True)
class Field:
    name: str
    slot: int
    layout: str  # For the verifier: an initializer of midge_field_layout.
    scalar: str = "TYPE_NONE"
    default: int = 0
    item_type: str = "TYPE_NONE"


def upper_snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", name).upper()


def members(enum: type) -> dict[str, int]:
    return {name: value for name, value in vars(enum).items() if not name.startswith("_")}


def reference_layout(table: str, field: str) -> str:
    """What an offset field points at, from the accessor that follows it."""
    accessor = inspect.getsource(getattr(getattr(schema, table), field))
    vector = re.search(rf"def {table}Start{field}Vector\(.*\n.*StartVector\((\d+)", SOURCE)
    if "Union(" in accessor:
        unpacker = inspect.getsource(getattr(schema, table + "T")._UnPack)
        (union,) = re.findall(rf"(\w+)Creator\(.*\.{field}\(\)", unpacker)
        return f"{{MIDGE_LAYOUT_UNION, TFL_UNION_{upper_snake(union)}}}"
    if child := re.search(r"obj = (\w+)\(\)", accessor):
        return (
            f"{{MIDGE_LAYOUT_{'TABLES' if vector else 'TABLE'}, TFL_TABLE_{upper_snake(child[1])}}}"
        )
    if "String(" in accessor and not vector:
        return "{MIDGE_LAYOUT_STRING, 0}"
    if "String(" in accessor or not vector:
        raise ValueError(f"{table}.{field} has a type that this script does not know")
    return f"{{MIDGE_LAYOUT_VECTOR, {vector[1]}}}"


def item_type(table: str, field: str) -> str:
    """That of a vector of numbers, and otherwise STRING."""
    accessor = inspect.getsource(getattr(getattr(schema, table), field))
    found = re.search(r"Get\(flatbuffers.number_types.(\w+)Flags, a", accessor)
    return found[1].upper() if found else "STRING"


def read_fields(table: str) -> list[Field]:
    adder = rf"def {table}Add(\w+)\(builder.*\n\s*builder\.Prepend(\w+)Slot\((\d+), .*, (.+)\)"
    fields = []
    for name, kind, slot, text in re.findall(adder, SOURCE):
        if kind == "UOffsetTRelative":
            fields.append(
                Field(
                    name, int(slot), reference_layout(table, name), item_type=item_type(table, name)
                )
            )
            continue
        default = float(text)
        if not (default.is_integer() and -128 <= default <= 127):
            raise ValueError(f"the default of {table}.{name} does not fit in a midge_field")
        layout = f"{{MIDGE_LAYOUT_SCALAR, {SCALAR_SIZES[kind]}}}"
        fields.append(Field(name, int(slot), layout, kind.upper(), int(default)))
    return fields


def litert_has(code: int, version: int) -> bool:
    """LiteRT refuses a model that lists an operator in a version for which it has no kernel."""
    narrow = min(code, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
    opcode = schema.OperatorCodeT(deprecatedBuiltinCode=narrow, builtinCode=code, version=version)
    graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
    model = schema.ModelT(3, [opcode], [graph], buffers=[schema.BufferT()])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    try:
        Interpreter(
            model_content=bytes(builder.Output()),
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
    except ValueError:
        return False
    return True


def newest_version(name: str, code: int) -> int:
    known = (version for version in range(1, MOST_VERSIONS) if litert_has(code, version))
    return max([*known, MICRO_VERSIONS.get(name, 1)])


def c_enum(items: list[str]) -> str:
    return "enum {\n" + "".join(f"    {item},\n" for item in items) + "};\n"


def c_array(declaration: str, rows: list[str]) -> str:
    return f"{declaration} = {{\n" + "".join(f"    {row}\n" for row in rows) + "};\n"


def header(tables: dict[str, list[Field]], unions: list[str], enums: list[str]) -> str:
    parts = [
        BANNER,
        "#ifndef MIDGE_FORMAT_SCHEMA_H\n#define MIDGE_FORMAT_SCHEMA_H\n",
        '#include "format/flatbuffer.h"\n',
        "extern const midge_schema midge_tflite_schema;\n",
        "// The names of the builtin operators by code, each ended by a NUL, and then an empty one."
        "\nextern const char midge_tflite_operator_names[];\n",
        "// By code, the newest version for which LiteRT or TFLite Micro has a kernel."
        "\nextern const uint8_t midge_tflite_newest_versions[];\n",
        "// The fields of all the builtins' options, and then one without a name."
        "\nextern const midge_named_field midge_tflite_options[];\n",
    ]
    for enum in enums:
        prefix = PREFIXES.get(enum, upper_snake(enum))
        values = members(getattr(schema, enum)).items()
        parts.append(c_enum([f"TFL_{prefix}_{name.upper()} = {value}" for name, value in values]))
    parts.append(c_enum([f"TFL_UNION_{upper_snake(union)}" for union in unions]))
    parts.append(c_enum([f"TFL_TABLE_{upper_snake(table)}" for table in tables]))
    fields = [
        f"TFL_{upper_snake(table)}_{upper_snake(field.name)} = MIDGE_FIELD("
        f"TFL_TABLE_{upper_snake(table)}, {field.slot}, MIDGE_{field.scalar}, {field.default})"
        for table, table_fields in tables.items()
        for field in table_fields
    ]
    return "\n".join([*parts, c_enum(fields), "#endif\n"])


def source(tables: dict[str, list[Field]], unions: list[str]) -> str:
    layouts, table_starts = [], [0]
    for table, fields in tables.items():
        by_slot = {field.slot: field for field in fields}
        for slot in range(max(by_slot, default=-1) + 1):
            field = by_slot.get(slot, Field("(deprecated)", slot, "{MIDGE_LAYOUT_UNUSED, 0}"))
            layouts.append(f"{field.layout}, // {table}.{field.name}")
        table_starts.append(len(layouts))

    union_members, union_starts = [], [0]
    for union in unions:
        tags = members(getattr(schema, union))
        union_members += [
            f"TFL_TABLE_{upper_snake(name)}," for name in sorted(tags, key=tags.__getitem__)[1:]
        ]
        union_starts.append(len(union_members))

    options = [
        f'{{"{table}", "{upper_snake(field.name).lower()}", '
        f"TFL_{upper_snake(table)}_{upper_snake(field.name)}, MIDGE_{field.item_type}}},"
        for union in (schema.BuiltinOptions, schema.BuiltinOptions2)
        for table in members(union)
        for field in tables.get(table, [])
    ]

    codes = members(schema.BuiltinOperator)
    by_code = sorted(codes, key=codes.__getitem__)
    names = "".join(f'\n    "{name}\\0"' for name in by_code)
    versions = [f"{newest_version(name, codes[name])}, // {name}" for name in by_code]
    return "\n".join(
        [
            BANNER,
            '#include "format/schema.h"\n',
            c_array("static const midge_field_layout layouts[]", layouts),
            c_array("static const uint16_t table_starts[]", in_rows(table_starts)),
            c_array("static const uint8_t union_members[]", union_members),
            c_array("static const uint16_t union_starts[]", in_rows(union_starts)),
            "const midge_schema midge_tflite_schema = "
            "{layouts, table_starts, union_members, union_starts};\n",
            f"const char midge_tflite_operator_names[] ={names};\n",
            c_array("const uint8_t midge_tflite_newest_versions[]", versions),
            c_array("const midge_named_field midge_tflite_options[]", [*options, "{0},"]),
        ]
    )


def in_rows(numbers: list[int]) -> list[str]:
    return [" ".join(f"{n}," for n in numbers[i : i + 16]) for i in range(0, len(numbers), 16)]


def builtin_codes() -> str:
    """For programs that are written against TensorFlow Lite's headers."""
    codes = [
        f"kTfLiteBuiltin{''.join(map(str.capitalize, name.split('_')))} = {code},"
        for name, code in members(schema.BuiltinOperator).items()
    ]
    return (
        f"{BANNER}\n#ifndef TENSORFLOW_LITE_BUILTIN_OPS_H_\n"
        "#define TENSORFLOW_LITE_BUILTIN_OPS_H_\n\n"
        "typedef enum {\n    " + "\n    ".join(codes) + "\n} TfLiteBuiltinOperator;\n\n#endif\n"
    )


def builtin_operator_list() -> str:
    """The same codes, from which the C++ headers make an enum, names and functions."""
    codes = sorted(members(schema.BuiltinOperator).items(), key=lambda item: item[1])
    return BANNER + "\n" + "".join(f"MIDGE_BUILTIN({name}, {code})\n" for name, code in codes)


def generate() -> dict[str, str]:
    classes = re.findall(r"^class (\w+)\(object\)", SOURCE, re.MULTILINE)
    tables = {name: read_fields(name) for name in classes if hasattr(schema, name + "T")}
    unions = [name for name in classes if hasattr(schema, name + "Creator")]
    others = {*tables, *unions, *(table + "T" for table in tables)}
    enums = [name for name in classes if name not in others]
    return {
        "src/format/schema.h": header(tables, unions, enums),
        "src/format/schema.c": source(tables, unions),
        "compat/include/tensorflow/lite/builtin_ops.h": builtin_codes(),
        "compat/include/tensorflow/lite/schema/builtin_operators.def": builtin_operator_list(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only compare with what is there")
    check = parser.parse_args().check
    for name, text in generate().items():
        if not check:
            (ROOT / name).write_text(text)
        elif (ROOT / name).read_text() != text:
            print(f"{name} is out of date: run tools/generate_schema.py")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
