from patsel import api

patterns = api.load("examples/wrong-bfe.td")
for verdict in patterns.verify().rules:
    if verdict.status is api.Status.REFUTED:
        print(verdict.rule.name, verdict.counterexample.inputs)

code = api.load().select("examples/sha256-round.json").code
print(code.json_text())

files = api.load("examples/toy.td").generate("python").files
