"""The processors that the files define, each with what its features set."""

from patsel.rules import fields
from patsel.tablegen import Record, Records


def read_processors(records: Records) -> dict[str, dict[str, str]]:
    return {fields.text(each, "Name"): _settings(each) for each in records.derived("Processor")}


def _settings(processor: Record) -> dict[str, str]:
    features: dict[Record, None] = {}
    waiting = list(fields.records(processor, "Features", "SubtargetFeature"))
    while waiting:
        if (feature := waiting.pop()) not in features:
            features[feature] = None
            waiting += fields.records(feature, "Implies", "SubtargetFeature")
    settings: dict[str, str] = {}
    for feature in features:
        field = fields.text(feature, "FieldName" if feature.has("FieldName") else "Attribute")
        value = fields.text(feature, "Value")
        # Where two features set one number, LLVM keeps the greater.
        settings[field] = max(value, settings.get(field, ""), key=lambda text: (len(text), text))
    return settings
