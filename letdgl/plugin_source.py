"""The part of a user's file on which one plug-in depends, so that only an edit of that part counts."""

import ast
import linecache

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


def source_of(file: str, name: str) -> str:
    """Gives the statements of a file or a notebook's cell that `name` needs, without comments and docstrings.

    It gives them all for a name that the file does not define, such as a lambda's.
    """
    linecache.checkcache(file)
    module = ast.parse("".join(linecache.getlines(file)))
    for node in ast.walk(module):
        if isinstance(node, (ast.Module, *_DEFINITIONS)) and ast.get_docstring(node) is not None:
            del node.body[0]
    needed: list[ast.stmt] = [
        each for each in module.body if isinstance(each, _DEFINITIONS) and each.name == name
    ]
    for statement in needed:  # the list grows as it is read
        used = _names(statement) - {name, "letdgl"}
        needed += [each for each in module.body if each not in needed and used & _shaped_by(each)]
    lines = (_without_unused(each, needed) for each in module.body if each in needed or not needed)
    return "\n".join(map(ast.unparse, lines))


def _shaped_by(statement: ast.stmt) -> set[str]:
    """Gives the names that a statement defines or, as `jieba.add_word(…)` does, may change."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, _IMPORTS):
        return set(map(_bound_name, statement.names))
    if isinstance(statement, ast.Assign):
        return set().union(*map(_names, statement.targets))
    if isinstance(statement, ast.If) and "__name__" in _names(statement.test):
        return set()
    return _names(statement)


def _without_unused(statement: ast.stmt, needed: list[ast.stmt]) -> ast.stmt:
    """Importing one more name for another plug-in is no edit of this one."""
    if needed and isinstance(statement, _IMPORTS):
        used = set().union(*map(_names, needed))
        statement.names = [each for each in statement.names if _bound_name(each) in used]
    return statement


def _bound_name(alias: ast.alias) -> str:
    return (alias.asname or alias.name).partition(".")[0]


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
