"""Printing results as Markdown tables."""

from collections.abc import Mapping


def print_row(*cells: str) -> None:
    print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)


def print_header(text_columns: int, *cells: str) -> None:
    print_row(*cells)
    print("|---" * text_columns + "|--:" * (len(cells) - text_columns) + "|")


def print_failures(failures: Mapping[str, Exception], model_count: int) -> None:
    if failures:
        print(f"\nThe figures leave out {len(failures)} of {model_count} models:\n")
        print(*(f"- `{name}`: {error}" for name, error in failures.items()), sep="\n")


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:#.4g}".removesuffix(".")
