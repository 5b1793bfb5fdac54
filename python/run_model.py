"""Runs one Python model for wh, which gives it a job as JSON on standard input.

wh has the warehouse open, in a transaction, so the model gets a scratch database with copies of the tables that it
reads. Its rows go back as a Parquet file. The outcome is written as JSON, since the model may print what it likes.
"""

from __future__ import annotations

import json
import re
import sys
import traceback
import types
from typing import Any

NO_DUCKDB = 3


class Config:
    """dbt.config. wh has read the settings that it is called with already."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def get(self, key: str, default: Any = None) -> Any:
        return self._settings.get(key, default)

    def meta_get(self, key: str, default: Any = None) -> Any:
        return self._settings["meta"].get(key, default)


class This:
    """dbt.this, which prints as the name of the model's own table."""

    def __init__(self, database: str, schema: str, identifier: str, name: str) -> None:
        self.database, self.schema, self.identifier = database, schema, identifier
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __call__(self) -> This:
        return self


class Dbt:
    """The first argument of a model."""

    def __init__(self, job: dict[str, Any], session: Any) -> None:
        self._inputs, self._session = job["inputs"], session
        self.config = Config(job["config"])
        self.this = This(**job["this"])
        self.is_incremental = job["is_incremental"]
        self.run_date = job["run_date"]

    def ref(self, *names: str, v: int | str | None = None, version: int | str | None = None) -> Any:
        version = v if version is None else version
        return self._read("ref", *names, *([] if version is None else [f"v{version}"]))

    def source(self, source_name: str, table_name: str) -> Any:
        return self._read("source", source_name, table_name)

    def _read(self, *key: str) -> Any:
        name = self._inputs.get(".".join(key))
        if name is None:
            raise LookupError(f"wh didn't see this {key[0]} in the file. Write it as dbt.{key[0]}(...), with literal names.")
        return self._session.sql(f"select * from {name}")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def run(job: dict[str, Any], duckdb: types.ModuleType) -> dict[str, Any]:
    session = duckdb.connect(job["database"], config=job["config_options"])
    for statement in job["setup"]:
        session.execute(statement)

    module = sys.modules["wh_model"] = types.ModuleType("wh_model")
    module.__file__ = job["path"]
    exec(compile(job["code"], job["path"], "exec", dont_inherit=True), module.__dict__)
    if not callable(getattr(module, "model", None)):
        raise TypeError("The file must define a function model(dbt, session).")
    rows = module.model(Dbt(job, session), session)
    if rows is None:
        raise TypeError("model() must return its rows: a DuckDB relation, a data frame or an Arrow table.")

    # A stream of batches may still be reading from the model's session, so it is written through another.
    writer = session if isinstance(rows, duckdb.DuckDBPyRelation) else session.cursor()
    writer.register("_wh_rows", rows)
    described = writer.execute("describe select * from _wh_rows").fetchall()
    columns = [{"name": name, "type": kind} for name, kind, *_ in described]
    items = [
        f"cast({quoted(column['name'])} as varchar) as c{index}"
        if re.search(job["as_text"], column["type"])
        else f"{quoted(column['name'])} as c{index}"
        for index, column in enumerate(columns)
    ]
    writer.execute(f"copy (select {', '.join(items)} from _wh_rows) to {job['rows_file']} (format parquet)")
    return {"columns": columns}


def failure(error: BaseException, path: str) -> dict[str, Any]:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    if isinstance(error, SyntaxError) and error.filename == path:
        return {"error": f"SyntaxError: {error.msg}", "lines": [error.lineno]}
    return {"error": f"{type(error).__name__}: {error}", "lines": lines}


def main() -> None:
    try:
        import duckdb
    except ImportError:
        sys.exit(NO_DUCKDB)
    job = json.loads(sys.stdin.buffer.read())
    try:
        outcome = run(job, duckdb)
    except (Exception, SystemExit) as error:
        outcome = failure(error, job["path"])
    with open(job["outcome_file"], "w", encoding="utf-8") as file:
        json.dump(outcome, file)


main()
