"""The subcommands. Each returns its exit code."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import click

from patsel import __version__, api
from patsel.cli import completion, explaining, inputs, options, reproducers
from patsel.cli.exits import DONE, FAILED, UNDECIDED
from patsel.cli.terminal import check_output, emit, progress_bar, tell
from patsel.diagnostics import Span, render
from patsel.gc_pause import keep_until_exit
from patsel.report import entries, formats, verdicts
from patsel.rules.model import NEVER_MATCHES

_LISTED = 20


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="patsel")
def patsel() -> None:
    """Prove TableGen instruction-selection patterns, and compile them into a matcher.

    PATH is a .td file, or a directory of them, such as llvm/lib/Target/AMDGPU.

    \b
    Examples:
      patsel verify my-rules.td
      patsel select -e '(add i32:$x, 5)'
      patsel gen my-rules.td --lang cpp -o out
    """


patsel.add_command(completion.completion)


def _load(
    paths: Sequence[Path], given: dict[str, Any], hidden: str | None = None, selects: bool = False
) -> api.Patterns:
    """Prints the files' messages, except those that contain `hidden`."""
    patterns = api.load(
        *paths,
        include_dirs=given["include_dirs"],
        defines=given["defines"],
        meanings=given["meanings"],
        cache=not given["no_cache"],
        for_selection=selects,
        changed=given.get("changed"),
    )
    tell(*(text for text in patterns.messages if hidden is None or hidden not in text))
    return patterns


@contextlib.contextmanager
def _checks(given: dict[str, Any]) -> Iterator[api.Checks]:
    try:
        with progress_bar() as progress:
            yield api.Checks(
                verify=not given["no_verify"],
                require_proved=given["require_proved"],
                drop_refuted=given["drop_refuted"],
                timeout=given["timeout"],
                jobs=given["jobs"],
                progress=progress,
            )
    except api.Refused as refused:
        tell(verdicts.of_refusal(refused.verdicts))
        raise


def _warn(warnings: Sequence[tuple[str, Span]], what: str) -> None:
    for text, span in warnings[:_LISTED]:
        tell(render("warning", text, Span(span.file, span.line, span.column) if span.file else None))
    if len(warnings) > _LISTED:
        tell(render("warning", f"and {len(warnings) - _LISTED} more {what}", None))


def _warn_of_rules(outcome: api.Selected | api.Generated) -> None:
    _warn([(f"left out {rule.name}: {reason}", rule.span) for rule, reason in outcome.left_out], "left out")
    for what, found in (("dropped", outcome.dropped), ("used", outcome.unproved)):
        warnings = [(f"{what} {v.rule.name}, which is {v.status}: {v.reason}", v.rule.span) for v in found]
        _warn(warnings, f"{what}, and not proved; `patsel verify` lists them")


@patsel.command()
@options.paths
@options.formats(*formats.VERIFY)
@options.output
@options.mcpu(help="Prove for this processor alone.")
@options.scope
@click.option("-v", "--verbose", is_flag=True, help="Also print what doesn't set the exit code, and counts.")
@click.option("--no-hints", is_flag=True, help="Don't look for repairs of the refuted rules.")
@click.option(
    "--reproducers", metavar="DIR", type=options.PATH, help="Write a lit test for each refutation here."
)
@click.option("--llc", metavar="PATH", help="Say whether this llc selects each reproducer's rule.")
@click.option("--emit-smt", metavar="DIR", type=options.PATH, help="Write each obligation here, as SMT-LIB.")
@options.solving
@options.reading
def verify(paths: Sequence[Path], format: str, output: Path | None, only: Sequence[str], **given: Any) -> int:
    """Prove or refute every rule, and check that its code is legal.

    \b
    Examples:
      patsel verify my-rules.td
      patsel verify my-rules.td --only Bfi --mcpu gfx1100
      patsel verify llvm/lib/Target/AMDGPU --changed main
      patsel verify llvm/lib/Target/AMDGPU --format html -o report.html
    """
    check_output(output, *paths, *given["meanings"])
    reproducers.check(given["reproducers"], given["llc"])
    # Such a rule is reported as vacuous.
    patterns = _load(paths, given, None if given["verbose"] else f"warning: {NEVER_MATCHES}")
    passed = {name: given[name] for name in ("mcpu", "baseline", "changed", "timeout", "jobs", "emit_smt")}
    try:
        with progress_bar() as progress:
            found = patterns.verify(only=only, progress=progress, hints=not given["no_hints"], **passed)
    except api.Interrupted as stopped:
        # Don't overwrite a complete report with a partial one.
        place = output.with_name(f"{output.name}.partial") if output and output.is_file() else output
        emit(api.format_report(stopped.report, format, given["verbose"]), place)
        where = f"; they are in {place}" if place else ""
        tell(f"interrupted after {len(stopped.report.rules)} rules{where}")
        raise
    tell(*(render("warning", text, None) for text in found.warnings))
    emit(api.format_report(found, format, given["verbose"]), output)
    if given["changed"] == "HEAD" and not (found.rules or found.complex_patterns or found.findings):
        tell("note: no rule differs from HEAD's; if your patch is committed, name its base, such as HEAD^")
    if given["reproducers"]:
        reproducers.write(patterns, found, given)
    if found.failed:
        return FAILED
    if given["mcpu"] and found.counted and all(v.deliberate and not v.change for v in found.counted):
        return UNDECIDED  # No rule is for that processor, so nothing was proved.
    is_proved = all(verdict.acceptable for verdict in (*found.counted, *found.faults))
    if found.left_out and not given["baseline"]:
        return UNDECIDED
    return DONE if is_proved and not found.doubts else UNDECIDED


@patsel.command()
@inputs.dag
@click.option("-p", "paths", metavar="PATH", multiple=True, type=options.PATH, help="Rules [the library].")
@options.mcpu(help="The processor to select for.")
@click.option(
    "--wave-size",
    type=click.Choice(["32", "64"]),
    help="The lanes of a wave [the input's or the processor's].",
)
@click.option("--check", is_flag=True, help="Prove that the code as a whole refines the DAG.")
@explaining.option
@options.formats(*formats.SELECT)
@click.option("--show-encoding", is_flag=True, help="With --format asm, give each instruction's bytes.")
@options.output
@options.checking
@options.reading
def select(
    dag: Path | None, paths: Sequence[Path], mcpu: str | None, format: str, output: Path | None, **given: Any
) -> int:
    """Select instructions for a DAG.

    DAG is a file of JSON, of LLVM IR (.ll or .bc), or of the text that LLVM prints for a SelectionDAG.

    \b
    Examples:
      patsel select dag.json --mcpu gfx1100
      patsel select kernel.ll --block saxpy
      patsel select dag.json --explain t7
      patsel select -e '(add i32:$x, 5)' --uniform x
      llc crash.ll 2>&1 | patsel select - -p llvm/lib/Target/AMDGPU
    """
    from patsel.matcher import CannotSelect

    if given["show_encoding"] and format != "asm":
        raise click.UsageError("--show-encoding needs --format asm")
    dag, node = explaining.dag_path(dag, given), given["explain"]
    check_output(output, *inputs.files_of(dag, given), *paths, *given["meanings"])
    patterns = _load(paths, given, NEVER_MATCHES, selects=True)
    read = inputs.read(patterns, dag, given)
    machine: dict[str, Any] = {"mcpu": mcpu, "wave_size": given["wave_size"] and int(given["wave_size"])}
    try:
        with _checks(given) as checks:
            selected = patterns.select(read, checks=checks, check=given["check"], **machine)
    except api.PatselError as error:
        if isinstance(error, CannotSelect):  # One of these may be the rule that was meant for the node.
            tell(*(text for text in patterns.messages if NEVER_MATCHES in text))
        if node is not None and not isinstance(error, api.InputError | api.InternalError):
            without = [*error.without] if isinstance(error, CannotSelect) else []
            explained = patterns.explain(read, node, without=without, **machine)
            emit(explaining.with_explanations(explained, "", format))
        raise
    keep_until_exit(selected)
    _warn_of_rules(selected)
    without = [verdict.rule for verdict in selected.dropped]
    why = None if node is None else patterns.explain(read, node, without=without, **machine)
    if selected.checked:
        tell(verdicts.of_selection(selected.checked))
        if not selected.checked.acceptable:
            if why is not None:
                emit(explaining.with_explanations(why, "", format))
            return FAILED
    write = formats.writer(formats.SELECT, format)
    if format == "asm":
        keep_until_exit(assembly := patterns.assemble(selected))
        text = write(assembly, given["show_encoding"])
    elif format == "mir":
        text = write(patterns.machine_function(selected))
    else:
        text = write(selected.dag, selected.code)
    emit(text if why is None else explaining.with_explanations(why, text, format), output)
    return DONE


@patsel.command()
@options.paths
@click.option("--lang", type=click.Choice(["cpp", "python"]), required=True)
@click.option("-o", "output", metavar="DIR", type=options.PATH, required=True, help="Write the files here.")
@click.option("--namespace", metavar="NAME", default="patsel", show_default=True, help="The C++ namespace.")
@options.checking
@options.reading
def gen(
    paths: Sequence[Path], lang: Literal["cpp", "python"], output: Path, namespace: str, **given: Any
) -> int:
    """Write a stand-alone matcher.

    \b
    Examples:
      patsel gen my-rules.td --lang cpp -o out --namespace isel
      patsel gen my-rules.td --lang python -o out --require-proved
    """
    if output == Path("-"):
        raise click.UsageError("gen writes a directory, so -o can't be standard output")
    patterns = _load(paths, given, selects=True)
    with _checks(given) as checks:
        generated = patterns.generate(lang, output, namespace=namespace, checks=checks)
    _warn_of_rules(generated)
    tell(*(render("note", f"the host may supply the {callback}", None) for callback in generated.callbacks))
    return DONE


@patsel.command()
@options.paths
@options.formats("text", "json", "dot")
@click.option("--opcode", metavar="NODE", help="With --format dot, the tree for this node alone.")
@options.output
@options.reading
def rules(paths: Sequence[Path], format: str, opcode: str | None, output: Path | None, **given: Any) -> int:
    """List the matcher's entries in priority order, or draw its tree.

    \b
    Examples:
      patsel rules my-rules.td
      patsel rules my-rules.td --format dot --opcode add | dot -Tsvg > add.svg
    """
    if opcode is not None and format != "dot":
        raise click.UsageError("--opcode needs --format dot")
    check_output(output, *paths, *given["meanings"])
    if format == "dot":
        emit(_load(paths, given).decision_tree(opcode).dot(), output)
        return DONE
    rule_set = _load(paths, given).rule_set
    emit(entries.as_json(rule_set) if format == "json" else entries.as_text(rule_set), output)
    return DONE


@patsel.command()
@click.argument("file", type=options.PATH)
@click.option("--class", "of_class", metavar="NAME", help="Only the records of this class.")
@options.output
@options.reading
def records(file: Path, of_class: str | None, output: Path | None, **given: Any) -> int:
    """Print evaluated records, as llvm-tblgen --dump-json does.

    \b
    Examples:
      patsel records my-rules.td --class Pattern
      patsel records AMDGPU.td -I llvm/include -o records.json
    """
    check_output(output, file, *given["meanings"])
    found, messages = api.records(
        file,
        include_dirs=given["include_dirs"],
        defines=given["defines"],
        meanings=given["meanings"],
        of_class=of_class,
    )
    tell(*messages)
    emit(json.dumps(found) + "\n", output)
    return DONE


@patsel.command()
@options.paths
@options.formats(*formats.LINT)
@options.output
@options.mcpu(help="Lint for this processor alone, and list its gaps.")
@options.scope
@click.option(
    "--disable", metavar="NAME", multiple=True, shell_complete=completion.lints, help="Switch off this lint."
)
@options.reading
def lint(
    paths: Sequence[Path], format: str, output: Path | None, disable: Sequence[str], **given: Any
) -> int:
    """Find dead, shadowed and ambiguous rules, and gaps in coverage.

    \b
    Examples:
      patsel lint patterns/
      patsel lint llvm/lib/Target/AMDGPU --changed main
      patsel lint llvm/lib/Target/AMDGPU --mcpu gfx1100 --disable ambiguous
    """
    check_output(output, *paths, *given["meanings"])
    names = [name for listed in disable for name in listed.split(",")]
    # Such a rule is a finding, if it is in scope.
    patterns = _load(
        paths,
        given,
        f"warning: {NEVER_MATCHES}" if given["only"] or given["changed"] or given["baseline"] else None,
    )
    told = len(patterns.messages)
    found = patterns.lint(
        disable=names, **{name: given[name] for name in ("only", "mcpu", "baseline", "changed")}
    )
    tell(*patterns.messages[told:])
    emit(formats.writer(formats.LINT, format)(found), output)
    return FAILED if any(each.level == "error" and not each.known for each in found) else DONE
