"""Reads a YAML file as people save it, and remembers the line of every key."""

from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from engine.core.encoding import decode_text
from engine.core.errors import SettingsError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with each alias written out
CHARACTERS_PER_VALUE = 100  # a longer text counts as several values
Place = tuple[str | int, ...]


class YamlFile:
    """`data` holds each scalar as the text that was written, so `1.10` and `No` stay as they are.

    Only the values under a key named in `typed` get YAML's own numbers and booleans.
    """

    def __init__(self, path: Path, typed: tuple[str, ...] = ()) -> None:
        self._path, self._typed = path, typed
        self._lines: dict[Place, int] = {(): 1}
        try:
            if path.stat().st_size > MAX_BYTES:
                raise SettingsError(f"{path} is over the limit of 1 MB.")
            text = decode_text(path.read_bytes())
            self._loader = yaml.SafeLoader(text)
            root = self._loader.get_single_node()
            if root and _count_values(root, {}) > MAX_VALUES:
                limit = f"{MAX_VALUES:,} values, with its aliases written out"
                raise SettingsError(f"{path} is over the limit of {limit}.")
            self.data = self._convert(root, ()) if root else {}
        except OSError as error:
            raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
        except (UnicodeError, yaml.reader.ReaderError):
            raise SettingsError(f"{path} is not plain text; save it as UTF-8.") from None
        except RecursionError:
            raise SettingsError(f"{path} has an alias that refers to itself.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
            if "\xa0" in "".join(text.split("\n")[max(0, line - 2) : line]):
                hint = " Replace the no-break spaces there with plain ones."
            raise SettingsError(f"{path}, line {line}: {error.problem}.{hint}") from None

    def fault(self, place: Place, problem: str) -> SettingsError:
        """An error that names the file, the line and the key."""
        known = next(place[:n] for n in range(len(place), -1, -1) if place[:n] in self._lines)
        key = f", key '{'.'.join(map(str, place))}'" if place else ""
        return SettingsError(f"{self._path}, line {self._lines[known]}{key}: {problem}.")

    def _convert(self, node: yaml.Node, place: Place) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._lines[*place, index] = item.start_mark.line + 1
            return [self._convert(item, (*place, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.MappingNode)
        merged, own = {}, {}
        for key_node, value_node in node.value:
            key = str(key_node.value)
            if key == "<<" and isinstance(value_node, yaml.MappingNode):
                merged = self._convert(value_node, place)
                continue
            self._lines[*place, key] = key_node.start_mark.line + 1
            if key in own:
                raise self.fault((*place, key), "appears twice")
            if key in self._typed:
                own[key] = self._loader.construct_object(value_node, deep=True)
            else:
                own[key] = self._convert(value_node, (*place, key))
        return merged | own


def _count_values(node: yaml.Node, counted: dict[yaml.Node, int]) -> int:
    """An alias is its anchor's node again, so this takes no longer however often it is used."""
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value) // CHARACTERS_PER_VALUE
    if node not in counted:
        children = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        counted[node] = 1 + sum(_count_values(child, counted) for child in children)
    return counted[node]
