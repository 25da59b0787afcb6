"""Follows the README from top to bottom."""

import re


def test_the_readme(shell, repository, tmp_path):
    shell.use_new_python()
    prefix = tmp_path / ".local"

    def run(line):
        if line.split("#")[0].strip() == "make test":  # CI has a stage for it.
            assert "make demo test\n" in (repository / ".ci/run").read_text()
            return ""
        is_in_checkout = line.startswith(("make", "pip"))
        printed = shell(
            line.replace("$HOME", str(tmp_path)), repository if is_in_checkout else None
        )
        if line.startswith("make install"):
            shell.use_prefix(prefix)
        return printed

    text = (repository / "README.md").read_text()
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert {language for language, _ in blocks} == {"sh", "console", "python", "c"}
    for language, code in blocks:
        if language == "sh":
            for line in code.splitlines():
                run(line)
        elif language == "console":
            for exchange in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                line, printed = exchange.split("\n", 1)
                assert run(line) == printed
        else:  # The block after it runs it.
            (tmp_path / {"python": "app.py", "c": "app.c"}[language]).write_text(code)
    assert "$ python app.py" in text
    assert "$ cc app.c" in text


def test_the_readme_lists_every_page_and_all_links_lead_somewhere(repository):
    text = (repository / "README.md").read_text()
    listed = set(re.findall(r"^\| \[[^]]*\]\(docs/([\w-]+\.md)\)", text, re.MULTILINE))
    assert listed == {page.name for page in (repository / "docs").glob("*.md")}
    for page in (*repository.glob("*.md"), *repository.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\(([^)#:]+)[)#]", prose):
            assert (page.parent / target).exists(), page
