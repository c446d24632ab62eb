"""What `import` means to one file of claims: what it would mean if the file ran alone.

Python keeps one module of each name for a whole process. A second file would so get the first
one's `defs`, and a second load the `defs` from before an edit, and the wrong claim would be judged.
"""

import builtins
import importlib
import linecache
import os
import sys
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from otcheck.claims import locations
from otcheck.claims.locations import is_helper, is_library, loaded_spec, places, top_level


@dataclass(eq=False)
class Imports:
    """A file's search path and helper modules, which are in force while it is `active`.

    A helper whose name is taken by a module that must stay, such as `statistics.py` beside the
    standard library's, is loaded under an alias. Only the user's code is led to it.
    """

    path: list[str]
    private: bool = True
    """Whether helpers are read afresh, and kept from the rest of the process.

    Under pytest they are not, since fixtures and other tests hold the same modules.
    """
    company: Collection[str] = ()
    """The entries of the path that are there only for the sake of other files."""
    modules: dict[str, ModuleType] = field(default_factory=dict)
    """The private helpers, as they were when it was last active."""
    _names: dict[str, str] = field(default_factory=dict)
    """For each top-level name that the user's code has imported, its key in `sys.modules`."""
    _helpers: set[str] = field(default_factory=set)
    """The keys among them that are private."""
    _aliases: dict[str, tuple[str | None, list[str] | None]] = field(default_factory=dict)
    """For each alias, its source file and, if it is a package, its folders."""
    _working_folder: str | None = None
    """Where the file went with `os.chdir`."""
    _outer: dict[str, ModuleType] = field(default_factory=dict)
    """While it is active, the modules that the process had before."""
    _outer_path: list[str] = field(default_factory=list)
    """Likewise, the path that it had."""

    @classmethod
    def of_script(cls, file: Path) -> "Imports":
        importlib.invalidate_caches()
        return cls([str(file.parent), *sys.path])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"modules": {}, "_outer": {}}

    @contextmanager
    def active(self) -> Iterator[None]:
        with _LOCK, _hooked(self), ExitStack() as undo:
            undo.enter_context(self._on_path())
            if self.private:
                undo.enter_context(self._with_own_modules())
                undo.enter_context(self._in_own_folder())
            yield

    def package_of(self, file: Path) -> str | None:
        """The name of the package that holds the file, which relative imports start from."""
        folders: list[Path] = []
        for folder in file.parents:
            if not (folder / "__init__.py").is_file():
                break
            folders.insert(0, folder)
        if not folders:
            return None
        top = folders[0]
        sys.path.append(str(top.parent))
        if places(PathFinder.find_spec(top.name)) == [str(top)] and "." not in top.name:
            name = self._key(top.name, str(file))
        else:
            name = self._alias("package", str(top / "__init__.py"), [str(top)])
        return ".".join([name, *(folder.name for folder in folders[1:])])

    def meant(self, name: str, importer: Mapping[str, Any]) -> str:
        """The module that an absolute import asks for, in code with the globals `importer`."""
        top, dot, rest = name.partition(".")
        if top in ("otcheck", "__main__") or locations.is_library_code(importer):
            return name
        return self._key(top, importer.get("__file__")) + dot + rest

    def meant_package(self, importer: Mapping[str, Any]) -> str | None:
        """An alias for a relative import to start from, if another package has taken the name."""
        package, file = importer.get("__package__"), importer.get("__file__")
        if self.private or not (package and file) or locations.is_library_code(importer):
            return None
        name, dot, rest = package.partition(".")
        top = os.path.realpath(Path(file).parents[package.count(".")])
        source, found = os.path.join(top, "__init__.py"), places(loaded_spec(name))
        if not found or top in found or not os.path.isfile(source):
            return None
        return self._alias(name, source, [top]) + dot + rest

    def keys_of(self, names: Iterable[str]) -> set[str]:
        """The keys in `sys.modules` of those among these top-level names that were imported."""
        return {self._names[name] for name in names if name in self._names}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """As a finder on `sys.meta_path`: aliases, and helpers from their source."""
        if name in self._aliases:
            spec = _spec_of_alias(name, *self._aliases[name])
        elif path is not None:
            is_ours = not is_library(loaded_spec(top_level(name)))
            spec = PathFinder.find_spec(name, path, target) if is_ours else None
        elif self.private and name not in self._helpers:
            # The file's folder comes first on the path, but must not hide one library from another.
            return self._library(name)
        else:
            spec = PathFinder.find_spec(name, None, target)
            if is_library(spec):
                return None
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return spec if name in self._aliases else None
        spec.loader = _SourceLoader(name, spec.loader.path)
        return spec

    def _key(self, name: str, importer: str | None) -> str:
        """Settles what a top-level name means, and makes room for it in `sys.modules`."""
        if name in self._names:
            return self._names[name]
        loaded = loaded_spec(name)
        is_put_by_hand = name in sys.modules and not places(loaded)
        if is_put_by_hand or name in sys.builtin_module_names or _is_frozen(name):
            return name
        spec = self._found(name)
        if spec and importer and spec.origin == importer and self._library(name):
            # A file that is named after the library which it imports does not mean itself.
            return name
        if spec and not is_library(spec) and self._is_taken(name, spec):
            folders = spec.submodule_search_locations
            key = self._alias(name, spec.origin, None if folders is None else list(folders))
        else:
            key = name
            if self.private and (is_helper(name) or not (loaded or is_library(spec))):
                self._adopt(name)
        if spec:
            self._names[name] = key
        return key

    def _library(self, name: str) -> ModuleSpec | None:
        """The library that a top-level name means to the rest of the process, if it means one."""
        spec = PathFinder.find_spec(name, self._outer_path)
        return spec if spec and spec.has_location and is_library(spec) else None

    def _found(self, name: str) -> ModuleSpec | None:
        """A folder without `__init__.py` would give way to a module anywhere on the path."""
        alone = PathFinder.find_spec(name, [x for x in sys.path if x not in self.company])
        return alone if alone and not alone.has_location else PathFinder.find_spec(name)

    def _is_taken(self, name: str, spec: ModuleSpec) -> bool:
        """Whether another module than that of `spec` must keep the name."""
        if name not in sys.modules:
            if self.private:
                return self._library(name) is not None
            return places(spec) != places(PathFinder.find_spec(name))
        if self.private and is_helper(name):
            return False
        if not spec.has_location and is_library(loaded_spec(name)):
            return False  # A folder without `__init__.py` hides no library.
        # A namespace package takes in each new folder of the path, but keeps the modules it has.
        return places(spec) != places(loaded_spec(name)) or not _members_are_found(name, spec)

    def _alias(self, name: str, file: str | None, folders: list[str] | None) -> str:
        alias = f"{name}_{zlib.crc32(os.fsencode(repr((file, folders)))):08x}"
        self._aliases[alias] = file, folders
        self._names[alias] = alias
        if self.private:
            self._adopt(alias)
        return alias

    def _adopt(self, name: str) -> None:
        """Makes a name private, and sets aside what the process had under it."""
        self._helpers.add(name)
        for member in locations.members(name):
            if sys.modules[member] is self._outer.get(member):
                del sys.modules[member]

    @contextmanager
    def _on_path(self) -> Iterator[None]:
        outer = self._outer_path = sys.path[:]
        sys.path[:] = self.path + [entry for entry in outer if entry not in self.path]
        try:
            yield
        finally:
            self.path, sys.path[:] = sys.path[:], outer

    @contextmanager
    def _with_own_modules(self) -> Iterator[None]:
        self._outer = dict(sys.modules)
        for name in locations.members(*self._helpers):
            del sys.modules[name]
        sys.modules.update(self.modules)
        try:
            yield
        finally:
            self._helpers -= {x for x in self._helpers if x in sys.modules and not is_helper(x)}
            self.modules = {x: sys.modules.pop(x) for x in locations.members(*self._helpers)}
            outer, self._outer = self._outer, {}
            sys.modules.update({x: outer[x] for x in outer if top_level(x) in self._helpers})

    @contextmanager
    def _in_own_folder(self) -> Iterator[None]:
        outer = os.getcwd()
        if self._working_folder:
            os.chdir(self._working_folder)
        try:
            yield
        finally:
            self._working_folder = None if os.getcwd() == outer else os.getcwd()
            if self._working_folder:
                os.chdir(outer)


def within(imports: Imports | None) -> AbstractContextManager[None]:
    """None stands for the process's own imports."""
    return imports.active() if imports else nullcontext()


class _SourceLoader(SourceFileLoader):
    """Reads no bytecode, which misses an edit within a second that keeps the file's length."""

    def get_code(self, name: str) -> CodeType:
        linecache.cache.pop(self.path, None)
        return self.source_to_code(self.get_data(self.path), self.path)


def _is_frozen(name: str) -> bool:
    return FrozenImporter.find_spec(name) is not None


def _spec_of_alias(alias: str, file: str | None, folders: list[str] | None) -> ModuleSpec | None:
    if file:
        return spec_from_file_location(alias, file, submodule_search_locations=folders)
    spec = ModuleSpec(alias, None, is_package=True)
    spec.submodule_search_locations = folders
    return spec


def _members_are_found(name: str, spec: ModuleSpec) -> bool:
    """Whether each loaded module of a namespace package lies in the first folder that has one."""
    if spec.has_location:
        return True
    folders = places(spec)
    files = (getattr(sys.modules[member], "__file__", None) for member in locations.members(name))
    for file in (Path(file).resolve() for file in files if file):
        ways = [file.relative_to(folder) for folder in folders if file.is_relative_to(folder)]
        found = (Path(folder, way) for way in ways for folder in folders)
        if next(filter(Path.exists, found), None) != file:
            return False
    return True


_LOCK = threading.RLock()
_ACTIVE: list[Imports] = []
"""The innermost is last: a file may itself verify another."""


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return _ACTIVE[-1].find_spec(name, path, target) if _ACTIVE else None


@contextmanager
def _hooked(imports: Imports) -> Iterator[None]:
    with ExitStack() as undo:
        if not _ACTIVE:
            undo.enter_context(_imports_redirected())
        _ACTIVE.append(imports)
        undo.callback(_ACTIVE.pop)
        yield


@contextmanager
def _imports_redirected() -> Iterator[None]:
    """A finder alone would not do: it is never asked for a name that is in `sys.modules`."""
    import_statement, import_module = builtins.__import__, importlib.import_module

    def meant(name: str, importer: Mapping[str, Any]) -> str:
        is_absolute = name and not name.startswith(".")
        return _ACTIVE[-1].meant(name, importer) if _ACTIVE and is_absolute else name

    def by_statement(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if not level:
            name = meant(name, globals or sys._getframe(1).f_globals)
        elif _ACTIVE and globals and (package := _ACTIVE[-1].meant_package(globals)):
            globals = {"__package__": package}
        return import_statement(name, globals, locals, fromlist, level)

    def by_name(name: str, package: str | None = None) -> ModuleType:
        return import_module(meant(name, sys._getframe(1).f_globals), package)

    builtins.__import__, importlib.import_module = by_statement, by_name
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
    try:
        yield
    finally:
        sys.meta_path.remove(_Finder)
        builtins.__import__, importlib.import_module = import_statement, import_module
