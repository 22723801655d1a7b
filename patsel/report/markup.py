"""Renders the HTML templates. Every value is escaped, except the SVG of a picture."""

from typing import Any

import jinja2
from markupsafe import Markup

from patsel.report import graphs, svg
from patsel.report.escape import printable


def _visible(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("patsel.report"),
    autoescape=True,
    finalize=_visible,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["svg"] = lambda picture: Markup(svg.draw(picture))
_TEMPLATES.globals["sides"] = graphs.sides
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def part(name: str, *arguments: object) -> str:
    """Renders one macro of `parts.html.jinja`."""
    return str(getattr(_TEMPLATES.get_template("parts.html.jinja").module, name)(*arguments))
