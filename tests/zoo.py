"""The folder of tiny models, and its catalog, that most tests and the soak script share."""

import yaml

from tests import tiny

FIGURES = [
    "from $3,000 to $4,500; rated $$ to $$$\n\n",
    "Revenue (~$5.2B) and margin (~12%); 2*3*4; EPS <0.5 and >0.2\n\n",
    "**Bold** <img src='/leak.png' onerror='window.hacked=1'> ![chart](/leak.png)",
    "<script>window.hacked=1</script>\n\n```\n\tif a < b:\n```",
]
CITATIONS = [
    '"Revenue rose to $412.6 million in 2025"\n"Revenue fell by half"\n',
    "Calculation: (412.6 - 371.0) / 371.0 * 100\nCosts were $77 million.",
]


class Zoo:
    def __init__(self, root):
        self.root, self.catalog = root, root / "catalog.yaml"

    def build(self):
        root = self.root
        tiny.make_base(root / "one")
        tiny.make_base(root / "two", "qwen3", seed=1, tie_word_embeddings=True)
        for seed, (kind, settings) in enumerate(tiny.KINDS.items()):
            tiny.make_adapter(root / f"one-{kind}", root / "one", seed, **settings)
        tiny.make_adapter(root / "two-a", root / "two", seed=20)
        tiny.make_adapter(root / "one-wrong", tiny.make_model(hidden_size=128))
        tiny.make_reciter(root / "endless", ["tick ", "tock "], then="tick ")
        tiny.make_reciter(root / "figures", FIGURES)
        tiny.make_reciter(root / "citer", CITATIONS)
        tiny.make_reciter(root / "thinker", ["<think>", "Weigh it.", "</think>", "\n\nHold."])
        adapters = {kind: {"repo": f"one-{kind}"} for kind in (*tiny.KINDS, "wrong")}
        adapters["pending"] = {"repo": "./not-trained-yet"}
        adapters["mood"] = {
            "repo": "one-a",
            "title": "Mood",
            "description": "Labels a headline.",
            "system": "Mood?",
            "history": False,
            "labels": ["up", "down", "flat"],
            "examples": ["Acme soars"],
            "scores": [
                {"data": "Made up", "base": 30, "adapter": 80, "rows": 10, "by": "finswap"},
                {"data": "Hearsay", "adapter": 99},
            ],
        }
        bases = {
            "one": {"repo": "one", "title": "One", "examples": ["Hello"], "adapters": adapters},
            "two": {"repo": "two", "title": "Two", "adapters": {"a": {"repo": "two-a"}}},
            "endless": {"repo": "endless", "title": "Endless", "max_total_tokens": 32768},
            "figures": {"repo": "figures", "title": "Figures"},
            "thinker": {"repo": "thinker", "title": "Thinker"},
            "citer": {"repo": "citer", "title": "Citer"},
            "gone": {"repo": "./no-such-base"},
        }
        keys = {"default": ["gone", "one"], "presets": {"Concise": "Be brief."}, "bases": bases}
        self.catalog.write_text(yaml.safe_dump(keys, sort_keys=False))
        return self

    def folders(self, model):
        base, _, adapter = model.partition("/")
        return self.root / base, self.root / f"{base}-{adapter}" if adapter else None

    def expected(self, model, text, max_new_tokens, **settings):
        return tiny.oracle(*self.folders(model), text, max_new_tokens, **settings)
