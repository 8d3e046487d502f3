"""The package's own listing of a space, against plain enumeration."""

import importlib
import itertools
import random

import pytest

NAMES = "abcd"
FORMS = [
    lambda text: text,
    lambda text: f"{{True: True}}.get({text})",
    lambda text: eval(f"lambda d, c, b, a: {text}"),
    lambda text: lambda p: eval(text, {}, p),
    lambda text: lambda p: eval(text, p.copy()),
    lambda text: lambda **p: eval(text, p),
]


@pytest.mark.parametrize("seed", range(5))
def test_every_form_of_restriction_gives_the_same_configs(wf, seed):
    search_space = importlib.import_module("warpfit._search_space")
    chance = random.Random(seed)
    for _ in range(30):
        values = {name: chance.sample(range(1, 9), chance.randint(1, 4)) for name in NAMES}
        texts = [
            "{} % {} {} {}".format(*chance.sample(NAMES, 2), chance.choice(["<", "!=", ">="]), k)
            for k in range(1, chance.randint(1, 4))
        ]
        every = (dict(zip(NAMES, row, strict=True)) for row in itertools.product(*values.values()))
        expected = [config for config in every if all(eval(text, {}, config) for text in texts)]
        space = search_space.SearchSpace(values, (), [chance.choice(FORMS)(text) for text in texts])
        assert list(space.configs()) == expected
        assert sorted(map(str, space.shuffled(chance))) == sorted(map(str, expected))
