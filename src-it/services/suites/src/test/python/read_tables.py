"""Reads tables with PyIceberg, each into <table>.csv. Arguments: a REST catalog's URI, tables."""

import sys

from pyiceberg.catalog.rest import RestCatalog


def main(uri: str, tables: list[str]) -> None:
    catalog = RestCatalog("rest", uri=uri)
    for name in tables:
        rows = catalog.load_table(name).scan().to_arrow().to_pylist()
        with open(f"{name}.csv", "w", encoding="utf-8") as out:
            out.writelines(f"{row['id']},{row['data']}\n" for row in rows)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
