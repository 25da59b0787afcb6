"""From a node's keywords to the schema's options table."""

from collections.abc import Mapping
from typing import Any

from ai_edge_litert import schema_py_generated as schema

# Operators whose table is not named after them.
_OPERATORS_OF_TABLE = {
    "Pool2DOptions": "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
    "ReducerOptions": "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL",
    "L2NormOptions": "L2_NORMALIZATION",
    "SequenceRNNOptions": "UNIDIRECTIONAL_SEQUENCE_RNN",
    "Conv3DOptions": "CONV_3D_TRANSPOSE",
    "MaximumMinimumOptions": "MAXIMUM MINIMUM",
    "RandomOptions": "RANDOM_STANDARD_NORMAL RANDOM_UNIFORM MULTINOMIAL",
}

_ENUMS = (
    schema.ActivationFunctionType,
    schema.CombinerType,
    schema.FullyConnectedOptionsWeightsFormat,
    schema.LSHProjectionType,
    schema.LSTMKernelType,
    schema.MirrorPadMode,
    schema.Padding,
    schema.ReduceWindowFunction,
    schema.RngAlgorithm,
    schema.TensorType,
)

_TEXT_FIELDS = {"name", "container", "sharedName", "callTargetName", "backendConfig"}


def squash(name: str) -> str:
    """What every spelling of a name has in common: CONV_2D, Conv2D and conv_2d are one."""
    return "".join(filter(str.isalnum, name)).lower()


_TABLES = {
    squash(table).removesuffix("options"): table
    for table in (*vars(schema.BuiltinOptions), *vars(schema.BuiltinOptions2))
    if table.endswith("Options")
} | {squash(name): table for table, names in _OPERATORS_OF_TABLE.items() for name in names.split()}

_ENUMERATORS = {
    name: value for enum in _ENUMS for name, value in vars(enum).items() if name.isupper()
}


def table_of(operator: str) -> str:
    return _TABLES[squash(operator)]


def set_options(operator: Any, table: str, values: Mapping[str, Any]) -> None:
    """Puts the table into whichever of the operator's two unions has it."""
    options = getattr(schema, f"{table}T")()
    fields = {squash(field): field for field in vars(options)}
    for keyword, value in values.items():
        assert squash(keyword) in fields, f"{table} has {list(fields.values())}, not {keyword}"
        field = fields[squash(keyword)]
        is_enumerator = isinstance(value, str) and field not in _TEXT_FIELDS
        setattr(options, field, _ENUMERATORS[value.upper()] if is_enumerator else value)

    if hasattr(schema.BuiltinOptions, table):
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
        operator.builtinOptions = options
    else:
        operator.builtinOptions2Type = getattr(schema.BuiltinOptions2, table)
        operator.builtinOptions2 = options
