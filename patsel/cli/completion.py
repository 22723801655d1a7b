"""Completion of commands, options and their values in bash, zsh and fish."""

import contextlib
from typing import TYPE_CHECKING

import click

from patsel import api
from patsel.cli.exits import DONE
from patsel.cli.terminal import emit

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

VARIABLE = "_PATSEL_COMPLETE"  # A shell's script sets it when it asks for completions.


def answer(root: click.Command, instruction: str) -> int:
    from click.shell_completion import shell_complete

    # click reads the shell's own variables without checking them.
    with contextlib.suppress(KeyError, ValueError):
        if shell_complete(root, {}, "patsel", VARIABLE, instruction) == 0:
            return DONE
    raise api.InputError(f"{VARIABLE} is for the script of `patsel completion` to set")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print the script that gives a shell completion.

    \b
    Examples:
      eval "$(patsel completion bash)"    # in ~/.bashrc
      eval "$(patsel completion zsh)"     # in ~/.zshrc, after compinit
      patsel completion fish > ~/.config/fish/completions/patsel.fish
    """
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script is not None
    emit(script(context.find_root().command, {}, "patsel", VARIABLE).source() + "\n")
    return DONE


def directories(context: click.Context, option: click.Parameter, start: str) -> list["CompletionItem"]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(start, type="dir")]


def processors(context: click.Context, option: click.Parameter, start: str) -> list[str]:
    """The library's processors. Not those of the user's own files, which may take seconds to read."""
    with contextlib.suppress(api.PatselError):
        return [name for name in api.load().processors if name.startswith(start)]
    return []


def lints(context: click.Context, option: click.Parameter, start: str) -> list[str]:
    from patsel.lint import LINTS

    return [name for name in LINTS if name.startswith(start)]
