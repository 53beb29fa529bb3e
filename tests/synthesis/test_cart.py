import numpy as np
import pandas as pd

from forewarn.synthesis.cart import CartGenerator
from forewarn.synthesis.disclosure import is_copy
from forewarn.synthesis.fidelity import correlations_kept


def test_correlations_survive(past):
    synthetic, _ = CartGenerator(random_state=0).fit(*past).sample(3000)
    assert correlations_kept(past[0], synthetic)[1] > 0.9


def test_a_column_finds_its_partner_among_many_earlier_ones():
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(200, 30))).add_prefix("quiz ")
    students["passed"] = np.where(students["quiz 3"] > 0, "yes", "no")
    generator = CartGenerator(max_predictors=2, random_state=0)
    synthetic, _ = generator.fit(students, np.arange(200) % 2).sample(500)
    assert ((synthetic["quiz 3"] > 0) == (synthetic["passed"] == "yes")).all()


def test_blanks_follow_the_columns_that_explain_them():
    attended = np.arange(200.0) % 10
    students = pd.DataFrame({"attended": attended, "quiz": np.where(attended < 3, np.nan, 70.0)})
    synthetic, _ = CartGenerator(random_state=0).fit(students, np.zeros(200)).sample(500)
    assert (synthetic["quiz"].isna() == (synthetic["attended"] < 3)).all()


def test_float32_inside_synthpop_hides_no_copy():
    students = pd.DataFrame({"share": np.linspace(0.1, 0.9, 50), "large": 2.0**24 + 1})
    synthetic, _ = CartGenerator(random_state=0).fit(students, np.arange(50) % 2).sample(100)
    assert is_copy(synthetic, students).all()


def test_larger_leaves_copy_fewer_students(past):
    students, bands = past[0][["homework", "quizzes", "midterm"]], past[1]
    few, many = (
        is_copy(CartGenerator(leaf, random_state=0).fit(students, bands).sample(2000)[0], students)
        for leaf in (30, 2)
    )
    assert few.mean() < many.mean() / 2
