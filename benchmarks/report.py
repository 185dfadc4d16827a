"""The rows of a Markdown table, printed as they are measured."""


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*titles: str) -> None:
    row(*titles)
    print("|" + "---|" * len(titles))
