"""Printing results as Markdown tables."""


def print_row(*cells: str) -> None:
    print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)


def print_header(text_columns: int, *cells: str) -> None:
    print_row(*cells)
    print("|---" * text_columns + "|--:" * (len(cells) - text_columns) + "|")


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:#.4g}".removesuffix(".")
