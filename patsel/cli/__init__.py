"""The `patsel` command: arguments and exit codes.

Every import is inside a guard, so that neither Ctrl-C nor a broken installation gives a traceback.
"""

import sys


def run(arguments: list[str]) -> int:
    from patsel.cli import exits, interrupts

    try:
        from patsel.cli.dispatch import dispatch

        return dispatch(arguments)
    except KeyboardInterrupt:
        return exits.INTERRUPTED
    except (Exception, SystemExit) as error:
        return exits.INTERRUPTED if interrupts.was_seen() else exits.report_fault(error)


def main() -> None:
    try:
        import gc

        from patsel.cli import exits, interrupts
        from patsel.gc_pause import spare_first_loads

        interrupts.watch()
        # Rules, terms and DAG nodes are long-lived, so collecting at the default rate would be wasted work.
        gc.set_threshold(*(5_000_000, 50) if sys.argv[1:2] == ["select"] else (5_000, 200, 20))
        spare_first_loads()
        code = run(sys.argv[1:])
        exits.drop_unwritten()
        interrupts.ignore()
        gc.freeze()  # Skip the collection at exit.
    except KeyboardInterrupt:
        code = 130  # `exits` may not be loaded yet.
    sys.exit(code)
